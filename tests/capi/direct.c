/* Direct hooks, key handles and the ring, as C99. It is given the path of herd.bt, and a number of rounds. */

#include <stdio.h>
#include <stdlib.h>

#include "herd.h"

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n%s\n", __LINE__, #condition, ramus_error_message()), exit(1)))
#define OK(call) EXPECT((call) == RAMUS_OK)
#define FAILS(call, status, words) EXPECT((call) == RAMUS_ERROR_##status && strstr(ramus_error_message(), words))
#define HEAR(user, ...) sprintf(((diary *)user)->text + strlen(((diary *)user)->text), __VA_ARGS__)

static const ramus_duration FRAME = 100000000;
static enum { NOTHING, ANSWER, OUT, RESULT } spoil;

typedef struct diary {
    char text[1 << 15];
    int direct_calls;
} diary;

static void hear_call(void *user, const ramus_call *call) {
    ((diary *)user)->direct_calls += call->args == NULL;
    HEAR(user, "\n%d %u.%u %d %ld %ld %u.%u.%u %d %d: ", call->hook, call->agent.slot, call->agent.generation, (int)call->entity,
         (long)call->now, (long)call->dt, call->task.agent.slot, call->task.agent.generation, call->task.run, call->aborting, (int)call->state);
}

static ramus_answer roam(void *user, ramus_call *call, float pace, herd_optional_vec3 to, herd_enum_gait *gait,
                         herd_optional_enum_gait *whim, herd_optional_vec3 *spot, int32_t *steps) {
    hear_call(user, call);
    HEAR(user, "%g %d %g %d %d %d %g %d", pace, to.some, to.value.z, *gait, whim->some, whim->value, spot->value.z, *steps);
    *steps -= 1;
    *gait = (herd_enum_gait)(spoil == OUT ? 3 : -*steps % 3);
    *whim = (herd_optional_enum_gait){*steps % 2 != 0, HERD_GAIT_GALLOP};
    *spot = (herd_optional_vec3){*steps % 4 != 0, {1, 2, (float)*steps}};
    if (*steps == -7) OK(herd_later_set_scared(call, call->agent, true));
    if (*steps == -2) OK(ramus_call_write(call, 5, ramus_int_value(50)));
    return spoil == ANSWER ? (ramus_answer)77 : ++call->state % 3 == 0 ? RAMUS_SUCCESS : RAMUS_RUNNING;
}

static ramus_answer call_out(void *user, ramus_call *call, const char *word) {
    HEAR(user, "\n%s", word);
    OK(herd_later_set_scared(call, call->agent, false));
    return RAMUS_WAITING;
}

static void feel(void *user, ramus_call *call, bool keen, float *thirst, ramus_duration *rest, herd_optional_entity *other, int32_t *grass) {
    hear_call(user, call);
    HEAR(user, "%d %g %ld %d %d %d", keen, *thirst, (long)*rest, other->some, (int)other->value, *grass);
    *thirst += 0.5f, *rest -= FRAME, *grass += 1;
    *other = (herd_optional_entity){!other->some, call->entity};
}

static herd_optional_enum_gait next(void *user, ramus_call *call, herd_enum_gait gait, ramus_duration after) {
    hear_call(user, call);
    HEAR(user, "%d %ld", gait, (long)after);
    return (herd_optional_enum_gait){true, spoil == RESULT ? (herd_enum_gait)3 : HERD_GAIT_TROT};
}

static void log_line(void *user, ramus_call *call, const char *line) {
    (void)call;
    HEAR(user, "\n%s", line);
}

static void hear_event(void *user, const ramus_event *event) { HEAR(user, "\n%s", event->text); }

static const herd_host host = {.log = log_line, .roam = roam, .roam_tick = roam, .roam_abort = roam, .call = call_out,
                               .feel = feel, .feel_enter = feel, .feel_exit = feel, .next = next};
HERD_DIRECT_HOOKS(bind_direct, host);

static void play(const ramus_program *program, bool direct, diary *heard) {
    ramus_crowd *crowd;
    ramus_agent first, second;
    OK(herd_crowd_goat(program, &host, 0, &crowd));
    if (direct) OK(bind_direct(crowd));
    OK(herd_spawn_goat(crowd, 11, &first));
    OK(ramus_crowd_trace(crowd, first, true));
    for (int frame = 0; frame < 16; frame++) {
        if (frame == 2) OK(herd_spawn_goat(crowd, 12, &second));
        if (frame == 5) OK(ramus_crowd_reload(crowd, heard, program, NULL));
        if (frame == 14) OK(ramus_crowd_pause(crowd, second));
        OK(ramus_crowd_tick(crowd, heard, FRAME));
        OK(ramus_crowd_take_events(crowd, hear_event, heard));
    }
    OK(ramus_crowd_remove(crowd, heard, second));
    OK(ramus_crowd_free(crowd));
}

static void direct_hooks_hear_what_callbacks_do(const ramus_program *program) {
    diary called = {"", 0}, direct = {"", 0};
    play(program, false, &called);
    play(program, true, &direct);
    EXPECT(called.direct_calls == 0 && direct.direct_calls > 40 && strstr(called.text, "help") && strstr(called.text, "Trot"));
    EXPECT(strcmp(called.text, direct.text) == 0);
}

/* As a binding for another language would write one. */
static ramus_answer by_hand(const ramus_frame *frame) {
    ramus_packed values[6];
    int32_t steps;
    OK(ramus_frame_read(frame, 5, &values[5]));
    memcpy(&steps, values[5].bytes, 4);
    steps += 100;
    memcpy(values[5].bytes, &steps, 4);
    OK(ramus_frame_write(frame, 1 << 5, values));
    if (frame->user) FAILS(ramus_frame_write(frame, 1, values), RANGE, "no `out` parameter at 0");
    return RAMUS_UNCHANGED;
}

static void misuse_is_refused(const ramus_program *program) {
    const char *declared = "task Roam(pace: float, to: vec3?, out gait: Gait, out whim: Gait?, out spot: vec3?, out steps: int)";
    diary heard = {"", 0};
    ramus_crowd *crowd;
    ramus_agent agent;
    int32_t steps;
    OK(herd_crowd_goat(program, &host, 0, &crowd));
#define BIND(declaration, hook) ramus_crowd_bind_direct(crowd, &(ramus_direct_hook){declaration, RAMUS_HOOK_##hook, by_hand}, 1)
    FAILS(BIND("Roam", START), WRONG_TYPE, "needs its extern's types");
    FAILS(BIND("task Rome()", START), UNKNOWN_NAME, "`Rome`");
    FAILS(BIND("task Roam()", START), MISMATCH, "expects `task Roam()`");
    FAILS(BIND("task Call(word: name)", START), WRONG_TYPE, "a `name` is not packed");
    FAILS(BIND(declared, MESSAGE), RANGE, "cannot be 3");
    FAILS(ramus_frame_write(NULL, 0, NULL), NULL, "`frame`");
    OK(bind_direct(crowd));
    OK(herd_spawn_goat(crowd, 1, &agent));
    spoil = OUT;
    FAILS(ramus_crowd_tick(crowd, &heard, FRAME), WRONG_TYPE, "`gait`");
    spoil = RESULT;
    ramus_status status = RAMUS_OK;
    for (int frame = 0; frame < 4 && status == RAMUS_OK; frame++) status = ramus_crowd_tick(crowd, &heard, FRAME);
    FAILS(status, WRONG_TYPE, "`next`");
    OK(ramus_crowd_tick(crowd, &heard, FRAME)); /* The pass ends. */
    spoil = ANSWER;
    FAILS(ramus_crowd_tick(crowd, &heard, FRAME), RANGE, "`Roam` has failed");
    spoil = NOTHING;
    OK(ramus_crowd_free(crowd));

    OK(herd_crowd_sheep(program, &host, 0, &crowd));
    OK(BIND(declared, START));
    OK(herd_spawn_sheep(crowd, 1, &agent));
    OK(ramus_crowd_tick(crowd, NULL, FRAME));
    OK(ramus_crowd_tick(crowd, NULL, FRAME));
    OK(herd_get_steps(crowd, agent, &steps));
    EXPECT(steps == 100);
    OK(herd_spawn_sheep(crowd, 2, &agent));
    FAILS(ramus_crowd_tick(crowd, &heard, FRAME), RANGE, "no `out` parameter");
    OK(ramus_crowd_free(crowd));
}

static bool read_text(void *user, const char *path, const char **bytes, size_t *length) {
    (void)path;
    *bytes = user, *length = strlen(user);
    return true;
}

static void keys_outlast_reloads(void) {
    ramus_program *before, *after;
    ramus_crowd *crowd, *other;
    ramus_agent agent;
    ramus_key a, b, c;
    ramus_value value;
    OK(ramus_compile("a.bt", 0, read_text, "blackboard B { a: int, b: int, c: int } tree Main uses B { idle() }", &before));
    OK(ramus_compile("a.bt", 0, read_text, "blackboard B { b: float, z: int, a: int } tree Main uses B { idle() }", &after));
    OK(ramus_crowd_new(before, "Main", NULL, 0, 0, &crowd));
    OK(ramus_crowd_new(before, "Main", NULL, 0, 0, &other));
    OK(ramus_crowd_spawn(crowd, 1, NULL, 0, &agent));
    FAILS(ramus_crowd_find_key(crowd, "d", &a), UNKNOWN_NAME, "`d`");
    FAILS(ramus_crowd_find_key(crowd, "a: bool", &a), WRONG_TYPE, "not `bool`");
    OK(ramus_crowd_find_key(other, "a", &a));
    FAILS(ramus_crowd_get_key(crowd, agent, a, &value), UNKNOWN_NAME, "this crowd");
    OK(ramus_crowd_find_key(crowd, "a", &a));
    OK(ramus_crowd_find_key(crowd, "b: int", &b));
    OK(ramus_crowd_find_key(crowd, "c", &c));
    FAILS(ramus_crowd_set_key(crowd, agent, a, ramus_bool_value(true)), WRONG_TYPE, "`a`");
    OK(ramus_crowd_set_key(crowd, agent, a, ramus_int_value(7)));
    OK(ramus_crowd_reload(crowd, NULL, after, NULL));
    OK(ramus_crowd_get_key(crowd, agent, a, &value));
    EXPECT(value.as.integer == 7);
    FAILS(ramus_crowd_get_key(crowd, agent, b, &value), WRONG_TYPE, "not `int`");
    FAILS(ramus_crowd_get_key(crowd, agent, c, &value), UNKNOWN_NAME, "`c`");
    OK(ramus_crowd_free(crowd));
    OK(ramus_crowd_free(other));
    ramus_program_free(before), ramus_program_free(after);
}

static void tick_first_batch(void *user, const ramus_batches *batches, size_t count) {
    EXPECT(count == 1);
    OK(ramus_batch_tick(batches, 0, user));
}

static void rounds_allocate_nothing(const ramus_program *program, int rounds) {
    diary heard;
    ramus_crowd *crowd;
    ramus_agent agent;
    ramus_key grass;
    ramus_value value;
    OK(herd_crowd_sheep(program, &host, 0, &crowd));
    OK(bind_direct(crowd));
    OK(herd_spawn_sheep(crowd, 1, &agent));
    OK(ramus_crowd_find_key(crowd, "grass: int", &grass));
    for (int round = 0; round < rounds; round++) {
        heard.text[0] = 0, heard.direct_calls = 0;
        OK(ramus_crowd_set_key(crowd, agent, grass, ramus_int_value(round)));
        OK(ramus_crowd_tick_in_batches(crowd, &heard, FRAME, 2, tick_first_batch));
        OK(ramus_crowd_get_key(crowd, agent, grass, &value));
        EXPECT(value.as.integer == round);
        FAILS(ramus_crowd_finish(crowd, ((ramus_task){agent, 99}), RAMUS_SUCCESS), STALE_TASK, "over");
    }
    OK(ramus_crowd_free(crowd));
}

static void a_ring_keeps_the_last_events(const ramus_program *program) {
    diary heard = {"", 0};
    ramus_crowd *crowd;
    ramus_agent agent;
    ramus_ring *ring;
    ramus_bytes bytes;
    OK(ramus_ring_new(3, &ring));
    OK(herd_crowd_goat(program, &host, 0, &crowd));
    OK(herd_spawn_goat(crowd, 1, &agent));
    OK(ramus_crowd_trace(crowd, agent, true));
    OK(ramus_crowd_tick(crowd, &heard, FRAME));
    FAILS(ramus_crowd_take_to_ring(crowd, NULL), NULL, "`ring`");
    OK(ramus_crowd_take_to_ring(crowd, ring));
    OK(ramus_ring_save(ring, &bytes));
    bytes.data[bytes.length - 1] = 0;
    EXPECT(strstr((char *)bytes.data, "\"dropped\":") && !strstr((char *)bytes.data, "\"dropped\":0") && strstr((char *)bytes.data, "\"Goat\""));
    ramus_bytes_free(bytes);
    ramus_ring_free(ring);
    OK(ramus_crowd_free(crowd));
}

int main(int argc, char **argv) {
    ramus_program *programs[3];
    int parts[3];
    EXPECT(argc == 3 && sscanf(ramus_version(), "%d.%d.%d", parts, parts + 1, parts + 2) == 3);
    OK(ramus_program_from_object(&herd_object_goat, &programs[0]));
    OK(ramus_compile(argv[1], 0, NULL, NULL, &programs[1]));
    OK(ramus_compile(argv[1], RAMUS_INTERPRET, NULL, NULL, &programs[2]));
    for (int index = 0; index < 3; index++) direct_hooks_hear_what_callbacks_do(programs[index]);
    misuse_is_refused(programs[1]);
    keys_outlast_reloads();
    a_ring_keeps_the_last_events(programs[0]);
    rounds_allocate_nothing(programs[1], atoi(argv[2]));
    for (int index = 0; index < 3; index++) ramus_program_free(programs[index]);
    return 0;
}
