/* A game that was written for release 0.1. It has every hook and every type, calls every function of ramus.h, and
 * prints what it hears. It is given the path of script.bt, and is linked with an object of the tree Errand. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "script.h"

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, ramus_error_message()), exit(1)))
#define OK(call) EXPECT((call) == RAMUS_OK)
#define FAILS(call, status) EXPECT((call) == RAMUS_ERROR_##status)
#define HEAR(...) (printf("%d %d ", (int)call->entity, (int)(call->now / FRAME)), printf(__VA_ARGS__), puts(""))

static const ramus_duration FRAME = 100000000;
static ramus_task last;

static ramus_answer job(void *user, ramus_call *call, const char *what, int32_t *seen) {
    HEAR("job %s %d", what, (*seen)++);
    FAILS(ramus_crowd_tick(user, NULL, FRAME), BUSY);
    last = call->task;
    return RAMUS_RUNNING;
}

static ramus_answer job_tick(void *user, ramus_call *call, const char *what, int32_t *seen) {
    HEAR("job_tick %s %d %d", what, (int)call->state, call->aborting);
    return ++call->state < 2 ? RAMUS_RUNNING : RAMUS_WAITING;
}

static ramus_answer job_abort(void *user, ramus_call *call, const char *what, int32_t *seen) {
    HEAR("job_abort %s %d", what, call->aborting);
    return RAMUS_FAILURE;
}

static ramus_answer job_message(void *user, ramus_call *call, script_message message, const char *what, int32_t *seen) {
    HEAR("job_message %s %s", what, call->text);
    return message == SCRIPT_MESSAGE_WAKE ? RAMUS_SUCCESS : RAMUS_UNCHANGED;
}

static ramus_answer yield(void *user, ramus_call *call, int32_t number, script_optional_enum_mood mood, ramus_duration time) {
    HEAR("yield %d %d %d", number, mood.some ? (int)mood.value : -1, (int)(time / FRAME));
    OK(script_later_send(call, call->agent, SCRIPT_MESSAGE_LOOP));
    return RAMUS_SUCCESS;
}

static void sense_enter(void *user, ramus_call *call, float range, int32_t *seen) {
    HEAR("sense_enter %g", range);
}

static void sense(void *user, ramus_call *call, float range, int32_t *seen) {
    HEAR("sense %d %g %d", (int)(call->dt / FRAME), range, *seen);
}

static void sense_exit(void *user, ramus_call *call, float range, int32_t *seen) {
    HEAR("sense_exit %g", range);
}

static float distance(void *user, ramus_call *call, ramus_entity to) {
    OK(script_later_set_seen(call, call->agent, 40));
    return (float)to / 2;
}

static const char *class(void *user, ramus_call *call, const char *word, script_optional_vec3 spot) {
    return spot.some && spot.value.y == 2 ? word : "elsewhere";
}

static ramus_answer pack(void *user, ramus_call *call, bool a, int32_t b, float c, ramus_duration d, ramus_vec3 e,
                         const char *f, ramus_entity g, script_enum_mood h, script_optional_bool *flag,
                         script_optional_int *count, script_optional_float *size, script_optional_duration *time,
                         script_optional_vec3 *place, script_optional_name *word, script_optional_entity *who,
                         script_optional_enum_mood *temper) {
    flag->some = count->some = size->some = time->some = place->some = word->some = who->some = temper->some = true;
    flag->value = a, count->value = b, size->value = c, time->value = d;
    place->value = e, word->value = f, who->value = g, temper->value = h;
    return RAMUS_SUCCESS;
}

static script_optional_vec3 middle(void *user, ramus_call *call, script_optional_bool a, script_optional_int b,
                                   script_optional_float c, script_optional_duration d, script_optional_vec3 e,
                                   script_optional_name f, script_optional_entity g, script_optional_enum_mood h) {
    HEAR("middle has %d of %d", a.some + b.some + c.some + d.some + e.some + f.some + g.some + h.some, (int)call->arg_count);
    if (a.some) HEAR("%d %d %g %" PRId64 " %g %s %" PRIu64 " %d", a.value, b.value, c.value, d.value, e.value.z, f.value, g.value, h.value);
    return e;
}

static void log_line(void *user, ramus_call *call, const char *line) {
    HEAR("log %s", line);
}

static const script_host host = {
    .log = log_line, .job = job, .job_tick = job_tick, .job_abort = job_abort, .job_message = job_message,
    .yield = yield, .sense_enter = sense_enter, .sense = sense, .sense_exit = sense_exit, .u8ddd_u79bb = distance,
    .class_2 = class, .pack = pack, .middle = middle,
};

static void play(ramus_crowd *crowd, int frames) {
    while (frames--) OK(ramus_crowd_tick(crowd, crowd, FRAME));
}

static void show_node(void *user, const ramus_node *node) {
    printf("node %s %s '%s' %d %d\n", node->index, node->name, node->label, strstr(node->file, "script.bt") != NULL, (int)node->line);
}

static void show_event(void *user, const ramus_event *event) {
    EXPECT(strstr(event->text, event->reason));
    if (strcmp(event->kind, "start") != 0) return;
    printf("start %d %d %d ", (int)event->agent.slot, (int)event->tick, (int)(event->time / FRAME));
    show_node(user, event->node);
}

static void guard(const ramus_program *program) {
    ramus_crowd *crowd;
    ramus_agent agent, moved;
    ramus_bytes bytes;
    ramus_carried carried;
    ramus_value value;
    script_enum_mood mood;
    OK(script_crowd_main(program, &host, 7, &crowd));
    OK(script_spawn_main(crowd, 1, 5 * FRAME, &agent));
    OK(ramus_crowd_trace(crowd, agent, true));
    play(crowd, 3);
    OK(ramus_crowd_take_events(crowd, show_event, NULL));
    OK(script_send(crowd, agent, SCRIPT_MESSAGE_LOOP));
    OK(script_send(crowd, agent, SCRIPT_MESSAGE_WAKE));
    play(crowd, 3);
    OK(ramus_crowd_take_recording(crowd, &bytes));
    EXPECT(bytes.data[0] == '{' && bytes.data[bytes.length - 1] == '\n');
    ramus_bytes_free(bytes);
    OK(ramus_crowd_finish(crowd, last, RAMUS_SUCCESS));
    FAILS(ramus_crowd_finish(crowd, last, RAMUS_SUCCESS), STALE_TASK);
    OK(ramus_crowd_pause(crowd, agent));
    play(crowd, 2);
    OK(ramus_crowd_resume(crowd, agent));
    play(crowd, 2);

    OK(script_set_target(crowd, agent, (script_optional_entity){true, 9}));
    OK(script_set_spot(crowd, agent, (script_optional_vec3){true, {1, 2, 3}}));
    OK(script_set_mood(crowd, agent, SCRIPT_MOOD_U5B89_U9759));
    OK(script_set_struct(crowd, agent, "无名"));
    play(crowd, 4);
    OK(ramus_crowd_active_path(crowd, agent, show_node, NULL));
    OK(script_get_mood(crowd, agent, &mood));
    EXPECT(mood == SCRIPT_MOOD_U5B89_U9759);
    FAILS(ramus_crowd_get(crowd, agent, "seen: float", &value), WRONG_TYPE);
    FAILS(ramus_crowd_get(crowd, agent, "unseen", &value), UNKNOWN_NAME);
    FAILS(ramus_crowd_get(crowd, agent, "\xff", &value), UTF8);
    FAILS(ramus_crowd_get(crowd, agent, NULL, &value), NULL);
    FAILS(ramus_crowd_tick(crowd, NULL, -1), RANGE);

    OK(ramus_crowd_snapshot(crowd, &bytes));
    FAILS(ramus_crowd_restore(crowd, bytes.data, bytes.length - 1, NULL), SNAPSHOT);
    OK(ramus_crowd_restore(crowd, bytes.data, bytes.length, &carried));
    EXPECT(!carried.restarted && carried.dropped_keys == 0 && carried.summary);
    ramus_bytes_free(bytes);
    OK(ramus_crowd_snapshot_agent(crowd, agent, &bytes));
    OK(ramus_crowd_forget(crowd, agent));
    OK(ramus_crowd_restore_agent(crowd, bytes.data, bytes.length, &moved, NULL));
    ramus_bytes_free(bytes);
    FAILS(ramus_crowd_stop(crowd, agent), STALE_AGENT);
    OK(ramus_crowd_reload(crowd, crowd, program, NULL));
    OK(script_set_alarm(crowd, (ramus_agent){0, 0}, true));
    play(crowd, 1);
    OK(ramus_crowd_remove(crowd, crowd, moved));
    OK(ramus_crowd_free(crowd));
}

static void kinds(const ramus_program *program) {
    ramus_crowd *crowd;
    ramus_agent agent;
    ramus_answer result;
    OK(script_crowd_kinds(program, &host, 0, &crowd));
    OK(script_spawn_kinds(crowd, 3, true, -7, 2.5f, FRAME, (ramus_vec3){1, -2, 0.5f}, "word", UINT64_MAX, SCRIPT_MOOD_TYPE, &agent));
    play(crowd, 5);
    OK(ramus_crowd_result(crowd, agent, &result));
    EXPECT(result == RAMUS_SUCCESS);
    OK(ramus_crowd_free(crowd));
}

/* Without the script's header. Each agent ends its task in another way. */
static ramus_answer any_job(void *user, ramus_call *call) {
    HEAR("%s %d %s", (const char *)call->data, (int)call->hook, call->args[0].as.text);
    if (call->hook != RAMUS_HOOK_START) return RAMUS_UNCHANGED;
    if (call->entity == 4) OK(ramus_call_finish(call, call->task, RAMUS_SUCCESS));
    if (call->entity == 5) OK(ramus_call_stop(call, call->agent));
    if (call->entity == 6) OK(ramus_call_remove(call, call->agent));
    return RAMUS_WAITING;
}

static void errands(const ramus_program *program) {
    const ramus_binding bindings[] = {{"Job", any_job, "any_job"}, {"key alarm: bool", NULL, NULL}};
    const ramus_argument arguments[] = {{"goal", ramus_name_value("well")}};
    ramus_crowd *crowd;
    ramus_agent agents[4];
    ramus_answer result;
    FAILS(ramus_crowd_new(program, "Errand", NULL, 0, 0, &crowd), MISMATCH);
    OK(ramus_crowd_new(program, "Errand", bindings, 2, 0, &crowd));
    for (int index = 0; index < 4; index++) OK(ramus_crowd_spawn(crowd, 4 + index, arguments, 1, &agents[index]));
    play(crowd, 1);
    OK(ramus_crowd_stop(crowd, agents[3]));
    play(crowd, 1);
    for (int index = 0; index < 4; index++) printf("result %d\n", ramus_crowd_result(crowd, agents[index], &result) ? -1 : (int)result);
    OK(ramus_crowd_free(crowd));
}

static bool read_text(void *user, const char *path, const char **bytes, size_t *length) {
    *bytes = user;
    *length = strlen(user);
    return true;
}

int main(int argc, char **argv) {
    const uint32_t flags[] = {0, RAMUS_INTERPRET | RAMUS_MOCKS};
    ramus_program *program;
    FAILS(ramus_compile("main.bt", 0, read_text, "tree Main { wait(2) }", &program), SCRIPT);
    for (int index = 0; index < 2; index++) {
        OK(ramus_compile(argv[argc - 1], flags[index], NULL, NULL, &program));
        guard(program);
        kinds(program);
        ramus_program_free(program);
    }
    OK(ramus_program_from_object(&script_object_errand, &program));
    errands(program);
    ramus_program_free(program);
    return 0;
}
