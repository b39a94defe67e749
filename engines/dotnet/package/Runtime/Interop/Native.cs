#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Ramus.Interop
{
    /// <summary>The functions of ramus.h that the package calls, under their own names. A <c>bool</c> is a byte.</summary>
    internal static unsafe partial class Native
    {
#if (UNITY_IOS || UNITY_TVOS) && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "ramus_capi";
#endif
        private const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* ramus_error_message();

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* ramus_version();

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_compile(byte* path, uint flags, ramus_reader? read, void* user, IntPtr* program);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_program_from_object(void* symbol, IntPtr* program);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ramus_program_free(IntPtr program);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_debugger_listen(ushort port, IntPtr* debugger);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* ramus_debugger_address(IntPtr debugger);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte ramus_debugger_is_paused(DebuggerHandle debugger);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ramus_debugger_free(IntPtr debugger);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_call_give(ramus_call* call, ramus_value value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_call_write(ramus_call* call, nuint index, ramus_value value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_call_set(ramus_call* call, ramus_agent agent, byte* key, ramus_value value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_call_send_with(
            ramus_call* call, ramus_agent agent, byte* message, ramus_value* args, nuint arg_count);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_call_finish(ramus_call* call, ramus_task task, ramus_answer result);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_call_stop(ramus_call* call, ramus_agent agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_call_restart(ramus_call* call, ramus_agent agent, byte reset);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_call_remove(ramus_call* call, ramus_agent agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_new(
            ProgramHandle program, byte* tree, ramus_binding* bindings, nuint binding_count, ulong seed, IntPtr* crowd);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_free(IntPtr crowd);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_tick(CrowdHandle crowd, void* user, long dt);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_reload(CrowdHandle crowd, void* user, ProgramHandle program, ramus_carried* carried);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_spawn(
            CrowdHandle crowd, ulong entity, ramus_argument* arguments, nuint argument_count, ramus_agent* agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_stop(CrowdHandle crowd, ramus_agent agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_restart(CrowdHandle crowd, ramus_agent agent, byte reset);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_remove(CrowdHandle crowd, void* user, ramus_agent agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_pause(CrowdHandle crowd, ramus_agent agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_resume(CrowdHandle crowd, ramus_agent agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_result(CrowdHandle crowd, ramus_agent agent, ramus_answer* result);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_send_with(
            CrowdHandle crowd, ramus_agent agent, byte* message, ramus_value* args, nuint arg_count);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_finish(CrowdHandle crowd, ramus_task task, ramus_answer result);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_new(IntPtr* population);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_free(IntPtr population);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_add(PopulationHandle population, CrowdHandle crowd);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_crowd_of(PopulationHandle population, ramus_agent agent, nuint* index);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_tick(PopulationHandle population, void* user, long dt);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_reload(
            PopulationHandle population, void* user, IntPtr* programs, nuint program_count, ramus_carried* carried);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_squad_add(PopulationHandle population, ramus_squad* squad);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_squad_remove(PopulationHandle population, ramus_squad squad);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_squad_join(PopulationHandle population, ramus_agent agent, ramus_squad squad);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_squad_leave(PopulationHandle population, ramus_agent agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_squad_of(PopulationHandle population, ramus_agent agent, ramus_squad* squad);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_squad_members(
            PopulationHandle population, ramus_squad squad, ramus_agent* agents, nuint capacity, nuint* count);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_find_key(CrowdHandle crowd, byte* name, ramus_key* key);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_get_key(CrowdHandle crowd, ramus_agent agent, ramus_key key, ramus_value* value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_set_key(CrowdHandle crowd, ramus_agent agent, ramus_key key, ramus_value value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_squad_get_key(
            PopulationHandle population, ramus_squad squad, ramus_key key, ramus_value* value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_squad_set_key(
            PopulationHandle population, ramus_squad squad, ramus_key key, ramus_value value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_tick_in_batches(
            CrowdHandle crowd, void* user, long dt, nuint most, ramus_scheduler scheduler);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_tick_in_batches(
            PopulationHandle population, void* user, long dt, nuint most, ramus_scheduler scheduler);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_batch_tick(void* batches, nuint index, void* user);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_frame_read(ramus_frame* frame, nuint index, ramus_packed* value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_frame_write(ramus_frame* frame, uint which, ramus_packed* values);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_bind_direct(CrowdHandle crowd, ramus_direct_hook* hooks, nuint hook_count);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_mail(CrowdHandle crowd, ramus_mail_visitor visit, void* user);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_mail(PopulationHandle population, ramus_mail_visitor visit, void* user);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_lost_messages(CrowdHandle crowd, ulong* count);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_lost_messages(PopulationHandle population, ulong* count);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_snapshot(CrowdHandle crowd, ramus_bytes* bytes);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_restore(CrowdHandle crowd, byte* data, nuint length, ramus_carried* carried);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_snapshot(PopulationHandle population, ramus_bytes* bytes);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_restore(
            PopulationHandle population, byte* data, nuint length, ramus_carried* carried);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_snapshot_agent(CrowdHandle crowd, ramus_agent agent, ramus_bytes* bytes);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_restore_agent(
            CrowdHandle crowd, byte* data, nuint length, ramus_agent* agent, ramus_carried* carried);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_forget(CrowdHandle crowd, ramus_agent agent);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ramus_bytes_free(ramus_bytes bytes);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_active_path(
            CrowdHandle crowd, ramus_agent agent, ramus_node_visitor visit, void* user);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_trace(CrowdHandle crowd, ramus_agent agent, byte on);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_take_events(CrowdHandle crowd, ramus_event_visitor visit, void* user);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_take_events(PopulationHandle population, ramus_event_visitor visit, void* user);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_take_recording(CrowdHandle crowd, ramus_bytes* bytes);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_take_recording(PopulationHandle population, ramus_bytes* bytes);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_ring_new(nuint capacity, IntPtr* ring);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ramus_ring_free(IntPtr ring);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_take_to_ring(CrowdHandle crowd, RingHandle ring);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_population_take_to_ring(PopulationHandle population, RingHandle ring);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_ring_save(RingHandle ring, ramus_bytes* bytes);

        [DllImport(Library, CallingConvention = C)]
        public static extern ramus_status ramus_crowd_is_faulted(CrowdHandle crowd, ramus_agent agent, byte* faulted);
    }
}
