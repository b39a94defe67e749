#nullable enable
using System;
using System.Runtime.InteropServices;

// Some fields are written only by the library, and all names are C's.
#pragma warning disable CS0649, CA1712

namespace Ramus.Interop
{
    /// <summary>The types of ramus.h. Each is blittable, so no marshaller copies one.</summary>
    internal static unsafe partial class Native
    {
        public const int RAMUS_INTERPRET = 1;
        public const int RAMUS_MOCKS = 2;

        [UnmanagedFunctionPointer(C)]
        public delegate ramus_answer ramus_callback(void* user, ramus_call* call);

        [UnmanagedFunctionPointer(C)]
        public delegate ramus_answer ramus_direct(ramus_frame* frame);

        [UnmanagedFunctionPointer(C)]
        public delegate byte ramus_reader(void* user, byte* path, byte** bytes, nuint* length);

        [UnmanagedFunctionPointer(C)]
        public delegate void ramus_mail_visitor(void* user, ramus_mail* mail);

        [UnmanagedFunctionPointer(C)]
        public delegate void ramus_node_visitor(void* user, ramus_node* node);

        [UnmanagedFunctionPointer(C)]
        public delegate void ramus_event_visitor(void* user, ramus_event* raw);

        [UnmanagedFunctionPointer(C)]
        public delegate void ramus_scheduler(void* user, void* batches, nuint count);

        public enum ramus_kind
        {
            RAMUS_KIND_NONE = 0,
            RAMUS_KIND_BOOL = 1,
            RAMUS_KIND_INT = 2,
            RAMUS_KIND_FLOAT = 3,
            RAMUS_KIND_DURATION = 4,
            RAMUS_KIND_VEC3 = 5,
            RAMUS_KIND_NAME = 6,
            RAMUS_KIND_ENTITY = 7,
            RAMUS_KIND_VARIANT = 8,
            RAMUS_KIND_STRUCT = 9,
            RAMUS_KIND_LIST = 10,
        }

        public enum ramus_status
        {
            RAMUS_OK = 0,
            RAMUS_ERROR_NULL = 1,
            RAMUS_ERROR_UTF8 = 2,
            RAMUS_ERROR_RANGE = 3,
            RAMUS_ERROR_BUSY = 4,
            RAMUS_ERROR_SCRIPT = 5,
            RAMUS_ERROR_STALE_AGENT = 6,
            RAMUS_ERROR_STALE_TASK = 7,
            RAMUS_ERROR_UNKNOWN_NAME = 8,
            RAMUS_ERROR_WRONG_TYPE = 9,
            RAMUS_ERROR_MISMATCH = 10,
            RAMUS_ERROR_ENGINE = 11,
            RAMUS_ERROR_SNAPSHOT = 12,
            RAMUS_ERROR_INTERNAL = 13,
            RAMUS_ERROR_TOO_MANY = 14,
            RAMUS_ERROR_POPULATION = 15,
            RAMUS_ERROR_STALE_SQUAD = 16,
            RAMUS_ERROR_FAULTED = 17,
            RAMUS_ERROR_DEBUGGER = 18,
        }

        public enum ramus_hook
        {
            RAMUS_HOOK_START = 0,
            RAMUS_HOOK_TICK = 1,
            RAMUS_HOOK_ABORT = 2,
            RAMUS_HOOK_MESSAGE = 3,
            RAMUS_HOOK_ENTER = 4,
            RAMUS_HOOK_EXIT = 5,
            RAMUS_HOOK_CALL = 6,
        }

        public enum ramus_answer
        {
            RAMUS_UNCHANGED = 0,
            RAMUS_SUCCESS = 1,
            RAMUS_FAILURE = 2,
            RAMUS_RUNNING = 3,
            RAMUS_WAITING = 4,
            RAMUS_FAULT = 5,
        }

        public struct ramus_vec3
        {
            public float x;
            public float y;
            public float z;
        }

        public struct ramus_parts
        {
            public ramus_value* values;
            public nuint count;
        }

        [StructLayout(LayoutKind.Explicit)]
        public struct ramus_payload
        {
            [FieldOffset(0)] public byte boolean;
            [FieldOffset(0)] public int integer;
            [FieldOffset(0)] public float real;
            [FieldOffset(0)] public long duration;
            [FieldOffset(0)] public ramus_vec3 vec3;
            [FieldOffset(0)] public byte* text;
            [FieldOffset(0)] public ulong entity;
            [FieldOffset(0)] public ramus_parts parts;
        }

        public struct ramus_value
        {
            public ramus_kind kind;
            public ramus_payload @as;
        }

        public struct ramus_agent
        {
            public uint slot;
            public uint generation;
        }

        public struct ramus_task
        {
            public ramus_agent agent;
            public uint run;
        }

        public struct ramus_call
        {
            public ramus_hook hook;
            public ramus_agent agent;
            public ulong entity;
            public long now;
            public long dt;
            public ramus_task task;
            public byte aborting;
            public ulong state;
            public byte* text;
            public ramus_value* args;
            public nuint arg_count;
            public void* data;
            public void* context;
            public ramus_value* message_args;
            public nuint message_arg_count;
        }

        public struct ramus_binding
        {
            public byte* declaration;
            public IntPtr callback;
            public void* data;
        }

        public struct ramus_carried
        {
            public byte restarted;
            public nuint dropped_keys;
            public byte* summary;
        }

        public struct ramus_argument
        {
            public byte* name;
            public ramus_value value;
        }

        public struct ramus_squad
        {
            public uint number;
            public uint generation;
        }

        public struct ramus_key
        {
            public uint crowd;
            public uint number;
        }

        public struct ramus_packed
        {
            public fixed byte bytes[16];
        }

        public struct ramus_frame
        {
            public void* user;
            public void* data;
            public byte* bytes;
            public uint* arg_at;
            public byte** block;
            public nuint block_size;
            public uint* key_at;
            public nuint key_count;
            public uint* slot;
            public uint* generations;
            public long clock;
            public long dt;
            public uint entity_at;
            public uint birth_at;
            public uint state_at;
            public uint run_at;
            public uint aborting_at;
            public uint aborting_mask;
            public uint elapsed_at;
            public ramus_packed* result;
            public void* context;
        }

        public struct ramus_direct_hook
        {
            public byte* declaration;
            public ramus_hook hook;
            public IntPtr function;
        }

        public struct ramus_mail
        {
            public ulong from;
            public ulong to;
            public byte* message;
            public ramus_value* args;
            public nuint arg_count;
        }

        public struct ramus_bytes
        {
            public byte* data;
            public nuint length;
        }

        public struct ramus_node
        {
            public byte* index;
            public byte* name;
            public byte* label;
            public byte* file;
            public uint line;
        }

        public struct ramus_event
        {
            public ramus_agent agent;
            public ulong tick;
            public long time;
            public byte* kind;
            public ramus_node* node;
            public byte* reason;
            public byte* text;
        }
    }
}
