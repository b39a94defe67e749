/* The C library through a generated header, as C99: every type, every misuse, and two objects in one program.
 * It is given the path of tests/embedding/script.bt. */

#include <stdio.h>
#include <stdlib.h>

#include "script.h"

#define EXPECT(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n%s\n%s\n", __LINE__, #condition, heard, ramus_error_message()), exit(1)))
#define OK(call) EXPECT((call) == RAMUS_OK)
#define FAILS(call, status, words) EXPECT((call) == RAMUS_ERROR_##status && strstr(ramus_error_message(), words))
#define HEAR(...) sprintf(heard + strlen(heard), __VA_ARGS__)
#define HEARD(text) (EXPECT(strcmp(heard, text) == 0), heard[0] = 0)

static const ramus_duration FRAME = 100000000;
static char heard[4096];
static ramus_task last;
static ramus_answer answer = RAMUS_WAITING;

/* `user` is the crowd, so that the callback can try to misuse it. */
static ramus_answer job(void *user, ramus_call *call, const char *what, int32_t *seen) {
    HEAR("start %s;", what);
    last = call->task;
    *seen += 1;
    if (user) {
        FAILS(ramus_crowd_tick(user, NULL, FRAME), BUSY, "in use");
        FAILS(script_set_seen(user, call->agent, 0), BUSY, "ramus_call");
        FAILS(ramus_crowd_free(user), BUSY, "in use");
        FAILS(ramus_call_set(call, call->agent, "seen", ramus_bool_value(true)), WRONG_TYPE, "`seen` has the type `int`");
        OK(script_later_set_seen(call, call->agent, 40));
    }
    return answer;
}

static ramus_answer job_abort(void *user, ramus_call *call, const char *what, int32_t *seen) {
    (void)user, (void)call;
    HEAR("abort %s %d;", what, *seen);
    return RAMUS_FAILURE;
}

static ramus_answer job_message(void *user, ramus_call *call, script_message message, const char *what, int32_t *seen) {
    (void)user, (void)call, (void)what, (void)seen;
    return message == SCRIPT_MESSAGE_WAKE ? RAMUS_SUCCESS : RAMUS_UNCHANGED;
}

static ramus_answer yield(void *user, ramus_call *call, int32_t number, script_optional_enum_mood mood, ramus_duration time) {
    (void)user, (void)call;
    HEAR("yield %d %d %d;", number, mood.some && mood.value == SCRIPT_MOOD_U5B89_U9759, (int)(time / FRAME));
    return RAMUS_SUCCESS;
}

static void sense(void *user, ramus_call *call, float range, int32_t *seen) {
    (void)user, (void)call, (void)range, (void)seen;
}

static float distance(void *user, ramus_call *call, ramus_entity to) {
    (void)user, (void)call;
    return (float)to / 2;
}

static const char *class(void *user, ramus_call *call, const char *word, script_optional_vec3 spot) {
    (void)user, (void)call;
    return spot.some && spot.value.y == 2 ? word : "\xff";
}

static void log_line(void *user, ramus_call *call, const char *line) {
    (void)user, (void)call;
    HEAR("%s;", line);
}

static void visit(void *user, const ramus_node *node) {
    (void)user;
    HEAR("%s %s %s;", node->index, node->name, node->label);
}

static bool read_text(void *user, const char *path, const char **bytes, size_t *length) {
    *bytes = user;
    *length = strlen(user);
    return strcmp(path, "main.bt") == 0;
}

static script_host host;

static void values_cross(const ramus_program *program) {
    ramus_crowd *crowd;
    ramus_agent agent;
    script_optional_entity target = {true, 9};
    script_optional_vec3 spot = {true, {1, 2, 3}};
    script_enum_mood mood;
    const char *word;
    OK(script_crowd_main(program, &host, 0, &crowd));
    OK(script_spawn_main(crowd, 1, FRAME, &agent));
    OK(ramus_crowd_tick(crowd, crowd, FRAME));
    OK(script_set_target(crowd, agent, target));
    OK(script_set_spot(crowd, agent, spot));
    OK(script_set_mood(crowd, agent, SCRIPT_MOOD_U5B89_U9759));
    OK(script_set_struct(crowd, agent, "无名"));
    for (int frame = 0; frame < 3; frame++) OK(ramus_crowd_tick(crowd, NULL, FRAME));
    HEARD("start rest;abort rest 40;4.5 无名 40;yield 3 1 20;");
    OK(script_get_mood(crowd, agent, &mood));
    OK(script_get_struct(crowd, agent, &word));
    EXPECT(mood == SCRIPT_MOOD_U5B89_U9759 && strcmp(word, "无名") == 0);
    OK(ramus_crowd_active_path(crowd, agent, visit, NULL));
    HEARD("0 selector ;5 sequence chase;8 wait_for ;");

    spot.some = false;
    OK(script_set_spot(crowd, agent, spot));
    OK(script_send(crowd, agent, SCRIPT_MESSAGE_LOOP));
    OK(ramus_crowd_tick(crowd, NULL, FRAME));
    FAILS(ramus_crowd_tick(crowd, NULL, FRAME), UTF8, "not UTF-8");
    HEARD("4.5  40;");
    OK(ramus_crowd_free(crowd));
}

static void misuse_is_refused(const ramus_program *program) {
    ramus_crowd *crowd;
    ramus_agent agent, other;
    ramus_value value = ramus_none_value();
    script_host lacking = host;
    lacking.job = NULL;
    FAILS(script_crowd_main(program, &lacking, 0, &crowd), MISMATCH, "`extern task Job(what: name, out seen: int)`, which the game lacks");
    FAILS(script_crowd_main(NULL, &host, 0, &crowd), NULL, "`program` is NULL");
    FAILS(script_crowd_main(program, NULL, 0, &crowd), NULL, "`bindings` is NULL");
    FAILS(ramus_crowd_new(program, "Mian", NULL, 0, 0, &crowd), UNKNOWN_NAME, "Mian");
    OK(script_crowd_main(program, &host, 0, &crowd));
    OK(script_spawn_main(crowd, 1, FRAME, &agent));

    FAILS(ramus_crowd_tick(NULL, NULL, FRAME), NULL, "`crowd`");
    FAILS(ramus_crowd_tick(crowd, NULL, -1), RANGE, "negative");
    FAILS(script_spawn_main(crowd, 1, FRAME, NULL), NULL, "`agent`");
    FAILS(script_get_seen(crowd, agent, NULL), NULL, "`value`");
    FAILS(script_set_struct(crowd, agent, NULL), NULL, "`text`");
    FAILS(script_set_struct(crowd, agent, "\xc3"), UTF8, "`text`");
    FAILS(script_set_mood(crowd, agent, (script_enum_mood)9), WRONG_TYPE, "`mood`");
    FAILS(ramus_crowd_get(crowd, agent, "seen: float", &value), WRONG_TYPE, "not `float`");
    FAILS(ramus_crowd_set(crowd, agent, "seen", value), WRONG_TYPE, "cannot hold none");
    FAILS(ramus_crowd_send(crowd, agent, "\xff"), UTF8, "`message`");
    FAILS(ramus_crowd_take_events(crowd, NULL, NULL), NULL, "`visit`");
    FAILS(ramus_call_stop(NULL, agent), NULL, "`call`");
    value.kind = (ramus_kind)77;
    FAILS(ramus_crowd_set(crowd, agent, "seen", value), RANGE, "77");

    OK(ramus_crowd_tick(crowd, NULL, FRAME));
    FAILS(ramus_crowd_finish(crowd, last, RAMUS_RUNNING), RANGE, "`result`");
    OK(ramus_crowd_finish(crowd, last, RAMUS_SUCCESS));
    FAILS(ramus_crowd_finish(crowd, last, RAMUS_SUCCESS), STALE_TASK, "over");
    OK(ramus_crowd_remove(crowd, NULL, agent));
    OK(script_spawn_main(crowd, 2, FRAME, &other));
    FAILS(ramus_crowd_pause(crowd, agent), STALE_AGENT, "removed");
    answer = (ramus_answer)77;
    FAILS(ramus_crowd_tick(crowd, NULL, FRAME), RANGE, "`Job` has failed");
    answer = RAMUS_WAITING;
    HEARD("start rest;start rest;");

    bool faulted;
    OK(script_spawn_main(crowd, 3, FRAME, &agent));
    OK(ramus_crowd_remove(crowd, NULL, other));
    heard[0] = 0;
    answer = RAMUS_FAULT;
    FAILS(ramus_crowd_tick(crowd, NULL, FRAME), FAULTED, "RAMUS_FAULT");
    answer = RAMUS_WAITING;
    OK(ramus_crowd_is_faulted(crowd, agent, &faulted));
    EXPECT(faulted);
    FAILS(script_set_seen(crowd, agent, 0), FAULTED, "inspected or removed");
    OK(ramus_crowd_tick(crowd, NULL, FRAME));
    OK(ramus_crowd_remove(crowd, NULL, agent));
    HEARD("start rest;");
    OK(ramus_crowd_free(crowd));
    OK(ramus_crowd_free(NULL));
}

static void saves_and_reloads(const ramus_program *compiled, const ramus_program *linked) {
    ramus_crowd *from, *to;
    ramus_agent agent, moved;
    ramus_bytes bytes;
    ramus_carried carried;
    ramus_program *other;
    OK(script_crowd_main(compiled, &host, 0, &from));
    OK(script_crowd_main(linked, &host, 0, &to));
    OK(script_spawn_main(from, 1, FRAME, &agent));
    OK(ramus_crowd_tick(from, NULL, FRAME));
    OK(ramus_crowd_snapshot(from, &bytes));
    FAILS(ramus_crowd_restore(to, bytes.data, bytes.length - 1, NULL), SNAPSHOT, "cut short");
    OK(ramus_crowd_restore(to, bytes.data, bytes.length, &carried));
    EXPECT(!carried.restarted && carried.dropped_keys == 0);
    OK(ramus_crowd_finish(to, last, RAMUS_SUCCESS));
    bytes.data[0] = 99;
    FAILS(ramus_crowd_restore(to, bytes.data, bytes.length, NULL), SNAPSHOT, "newer");
    ramus_bytes_free(bytes);

    OK(ramus_crowd_snapshot_agent(from, agent, &bytes));
    OK(ramus_crowd_forget(from, agent));
    OK(ramus_crowd_restore_agent(to, bytes.data, bytes.length, &moved, NULL));
    ramus_bytes_free(bytes);
    OK(ramus_crowd_reload(to, NULL, compiled, &carried));
    last.agent = moved;
    OK(ramus_crowd_finish(to, last, RAMUS_SUCCESS));
    HEARD("start rest;");

    OK(ramus_compile("main.bt", 0, read_text, "blackboard B { seen: float } tree Main uses B { idle() }", &other));
    FAILS(ramus_crowd_reload(to, NULL, other, NULL), MISMATCH, "the script has `key seen: float`, but the game expects `key seen: int`");
    OK(ramus_crowd_free(from));
    OK(ramus_crowd_free(to));

    OK(ramus_crowd_new(other, "Main", NULL, 0, 0, &to));
    ramus_program_free(other);
    OK(ramus_compile("main.bt", RAMUS_INTERPRET, read_text, "tree Main { wait(1s) }", &other));
    OK(ramus_crowd_reload(to, NULL, other, &carried));
    EXPECT(carried.restarted && strstr(carried.summary, "`seen: float`"));
    ramus_program_free(other);
    OK(ramus_crowd_free(to));
}

static void objects_link_side_by_side(void) {
    static const char old[64] = "ramus 0.0.1 (00000000)                                         ";
    ramus_program *program;
    ramus_crowd *crowd;
    ramus_agent agent;
    ramus_answer result;
    ramus_bytes bytes;
    FAILS(ramus_program_from_object((const ramus_object *)old, &program), ENGINE, "built by ramus 0.0.1");
    OK(ramus_program_from_object(&script_object_errand, &program));
    OK(script_crowd_errand(program, &host, 0, &crowd));
    OK(script_spawn_errand(crowd, 1, "well", 0, &agent));
    OK(ramus_crowd_trace(crowd, agent, true));
    OK(ramus_crowd_tick(crowd, NULL, FRAME));
    OK(ramus_crowd_take_recording(crowd, &bytes));
    EXPECT(bytes.data[0] == '{' && bytes.data[bytes.length - 1] == '\n');
    bytes.data[bytes.length - 1] = 0;
    EXPECT(strstr((char *)bytes.data, "\"Errand\"") && strstr((char *)bytes.data, "\"start\""));
    ramus_bytes_free(bytes);
    OK(script_send(crowd, agent, SCRIPT_MESSAGE_WAKE));
    OK(ramus_crowd_tick(crowd, NULL, FRAME));
    OK(ramus_crowd_result(crowd, agent, &result));
    EXPECT(result == RAMUS_SUCCESS);
    HEARD("start well;");
    OK(ramus_crowd_free(crowd));
    ramus_program_free(program);
}

int main(int argc, char **argv) {
    ramus_program *programs[3];
    host.job = job, host.job_abort = job_abort, host.job_message = job_message, host.yield = yield, host.sense = sense;
    host.u8ddd_u79bb = distance, host.class_2 = class, host.log = log_line;

    FAILS(ramus_compile("main.bt", 0, read_text, "tree Main { wait(2) }", programs), SCRIPT, "a time needs a unit");
    FAILS(ramus_compile("missing.bt", 0, NULL, NULL, programs), SCRIPT, "cannot read missing.bt");
    FAILS(ramus_compile(NULL, 0, NULL, NULL, programs), NULL, "`path`");
    OK(ramus_compile(argv[argc - 1], 0, NULL, NULL, &programs[0]));
    OK(ramus_compile(argv[argc - 1], RAMUS_INTERPRET, NULL, NULL, &programs[1]));
    OK(ramus_program_from_object(&script_object_main, &programs[2]));
    for (int index = 0; index < 3; index++) {
        values_cross(programs[index]);
        misuse_is_refused(programs[index]);
    }
    saves_and_reloads(programs[0], programs[2]);
    objects_link_side_by_side();
    for (int index = 0; index < 3; index++) ramus_program_free(programs[index]);
    return 0;
}
