/* Messages with arguments, and restarts, on each engine and from an object.
 * It is given the path of tests/embedding/post.bt, and a number of further rounds, which must allocate nothing. */

#include <stdio.h>
#include <stdlib.h>

#include "post.h"

#define EXPECT(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n%s\n%s\n", __LINE__, #condition, heard, ramus_error_message()), exit(1)))
#define OK(call) EXPECT((call) == RAMUS_OK)
#define FAILS(call, status, words) EXPECT((call) == RAMUS_ERROR_##status && strstr(ramus_error_message(), words))
#define HEAR(...) snprintf(heard + strlen(heard), sizeof heard - strlen(heard), __VA_ARGS__)
#define PLAYS(frames, words) (tick(crowd, frames), EXPECT(strcmp(heard, words) == 0))

enum { ANSWER = 100, RESTART = 101 };

static char heard[1024];

static post_struct_struck blow(int32_t damage) {
    post_struct_struck struck = {9, 0, {true, POST_ARM_BLADE}, {1, {"left"}}};
    struck.damage = damage;
    return struck;
}

static ramus_answer start(void *user, ramus_call *call) {
    (void)user;
    EXPECT(call->message_arg_count == 0 && !post_read_note(call, NULL));
    HEAR("listens;");
    return RAMUS_WAITING;
}

static ramus_answer offered(void *user, ramus_call *call, post_message message) {
    post_struct_struck struck;
    post_struct_note note;
    (void)user;
    EXPECT(post_read_struck(call, &struck) == (message == POST_MESSAGE_STRUCK));
    if (message == POST_MESSAGE_STRUCK) {
        EXPECT(call->message_arg_count == 4 && call->message_args[1].as.integer == struck.damage);
        HEAR("%d by %d %s;", (int)struck.damage, (int)struck.by, struck.marks.count ? struck.marks.items[0] : "-");
    } else if (post_read_note(call, &note)) {
        if (note.number == ANSWER) OK(post_later_send_struck(call, call->agent, blow(30)));
        if (note.number == RESTART) OK(ramus_call_restart(call, call->agent, true));
    } else if (message == POST_MESSAGE_WAKE) {
        FAILS(post_later_send(call, call->agent, POST_MESSAGE_NOTE), WRONG_TYPE, "without arguments");
        HEAR("wakes with %d;", (int)call->message_arg_count);
    }
    return RAMUS_UNCHANGED;
}

static void log_line(void *user, ramus_call *call, const char *line) {
    (void)user, (void)call;
    HEAR("%s;", line);
}

static void count_lost(void *user, const ramus_event *event) { *(int *)user += strcmp(event->kind, "lost") == 0; }

static void tick(ramus_crowd *crowd, int frames) {
    heard[0] = 0;
    while (frames--) OK(ramus_crowd_tick(crowd, NULL, 1000));
}

static const post_host host = {.log = log_line, .listen = start, .listen_message = offered};

static void play(ramus_program *program, int rounds) {
    post_struct_note answer = {ANSWER}, restart = {RESTART};
    post_struct_flood flood = {{70, {0}}};
    ramus_value by = ramus_entity_value(8);
    ramus_crowd *crowd;
    ramus_agent agent, nobody = {7, 7};
    int32_t passes;
    uint64_t lost;
    int traced = 0;
    OK(post_crowd_sentry(program, &host, 0, &crowd));
    OK(post_spawn_sentry(crowd, 1, 2, &agent));
    PLAYS(1, "listens;");
    OK(post_send_struck(crowd, agent, blow(5)));
    OK(post_send(crowd, agent, POST_MESSAGE_WAKE));
    OK(ramus_crowd_send_with(crowd, agent, "Struck", &by, 1));
    PLAYS(1, "5 by 9 left;wakes with 0;1 by 8 -;");

    for (int round = 0; round < rounds; round++) {
        OK(post_send_note(crowd, agent, answer));
        PLAYS(4, "30 by 9 left;staggers entity(9);listens;");
        OK(post_send_note(crowd, agent, restart));
        PLAYS(3, "listens;");
        OK(ramus_crowd_restart(crowd, agent, false));
        PLAYS(2, "listens;");
    }
    OK(post_get_passes(crowd, agent, &passes));
    EXPECT(passes == 4);

    FAILS(post_send(crowd, agent, POST_MESSAGE_STRUCK), WRONG_TYPE, "without arguments");
    FAILS(ramus_crowd_send_with(crowd, agent, "Note", &by, 1), WRONG_TYPE, "`Note.number`");
    FAILS(ramus_crowd_send_with(crowd, agent, "Note", NULL, 1), NULL, "NULL");
    FAILS(ramus_crowd_send_with(crowd, agent, "Wake", &by, 1), WRONG_TYPE, "has no parameters");
    FAILS(ramus_crowd_restart(crowd, nobody, false), STALE_AGENT, "");
    FAILS(ramus_crowd_lost_messages(crowd, NULL), NULL, "`count`");
    PLAYS(1, "");

    OK(ramus_crowd_trace(crowd, agent, true));
    for (int i = 0; i < 4; i++) OK(post_send_flood(crowd, agent, flood));
    PLAYS(2, "");
    OK(ramus_crowd_lost_messages(crowd, &lost));
    OK(ramus_crowd_take_events(crowd, count_lost, &traced));
    EXPECT(lost == 24 && traced == 24);
    OK(ramus_crowd_free(crowd));
    ramus_program_free(program);
}

/* What a header says that was written before `Note` gained its parameter. */
static void stale(const ramus_program *program) {
    const ramus_binding bindings[] = {{"Listen", post_call_listen, &host}, {"message Note", NULL, NULL}};
    ramus_crowd *crowd;
    FAILS(ramus_crowd_new(program, "Sentry", bindings, 2, 0, &crowd), MISMATCH, "`message Note(number: int)`");
}

int main(int argc, char **argv) {
    ramus_program *programs[3];
    OK(ramus_compile(argv[1], 0, NULL, NULL, &programs[0]));
    OK(ramus_compile(argv[1], RAMUS_INTERPRET, NULL, NULL, &programs[1]));
    OK(ramus_program_from_object(&post_object_sentry, &programs[2]));
    stale(programs[0]);
    for (int index = 0; index < 3; index++) play(programs[index], atoi(argv[argc - 1]));
    return 0;
}
