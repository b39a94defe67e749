/* A population of two trees, on each engine and from objects: squads, mail, traces, saves, reloads and misuse.
 * It is given the path of band.bt, a file for a recording, and a number of further rounds, which must allocate nothing. */

#include <stdio.h>
#include <stdlib.h>

#include "band.h"

#define EXPECT(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n%s\n%s\n", __LINE__, #condition, heard, ramus_error_message()), exit(1)))
#define OK(call) EXPECT((call) == RAMUS_OK)
#define FAILS(call, status, words) EXPECT((call) == RAMUS_ERROR_##status && strstr(ramus_error_message(), words))
#define HEAR(...) snprintf(heard + strlen(heard), sizeof heard - strlen(heard), __VA_ARGS__)
#define PLAYS(frames, words) (tick(&game, frames), EXPECT(strcmp(heard, words) == 0))

enum { HEADQUARTERS = 500, FRAME = 100000000 };

typedef struct {
    ramus_population *population;
    ramus_crowd *captains, *soldiers;
    ramus_agent captain, first, second, stranger;
    ramus_squad squad;
    ramus_task attack;
    bool has_intruded;
} Game;

static char heard[1024];

static bool same(ramus_agent a, ramus_agent b) { return a.slot == b.slot && a.generation == b.generation; }

static ramus_entity headquarters(void *user, ramus_call *call) {
    (void)user, (void)call;
    return HEADQUARTERS;
}

/* The first time, it tries to use the population that is calling it. */
static ramus_answer watch(void *user, ramus_call *call) {
    Game *game = user;
    (void)call;
    if (!game || game->has_intruded) return RAMUS_WAITING;
    game->has_intruded = true;
    FAILS(ramus_population_tick(game->population, NULL, 0), BUSY, "population is in use");
    FAILS(ramus_crowd_stop(game->soldiers, game->first), BUSY, "population is in use");
    FAILS(ramus_population_free(game->population), BUSY, "in use");
    return RAMUS_WAITING;
}

static ramus_answer attack(void *user, ramus_call *call, ramus_entity target) {
    Game *game = user;
    game->attack = call->task;
    HEAR("%d attacks %d;", (int)call->entity, (int)target);
    return RAMUS_WAITING;
}

/* Its request is for an agent of the other crowd. */
static ramus_answer attack_abort(void *user, ramus_call *call, ramus_entity target) {
    Game *game = user;
    (void)target;
    HEAR("%d gives up;", (int)call->entity);
    OK(band_later_set_heard(call, game->captain, 77));
    return RAMUS_FAILURE;
}

/* Each crowd has callbacks of its own. */
static const band_host captains_host = {.headquarters = headquarters, .watch = watch};
static const band_host soldiers_host = {.attack = attack, .attack_abort = attack_abort};

static void read_mail(void *user, const ramus_mail *mail) {
    band_struct_report report;
    (void)user;
    EXPECT(mail->to == HEADQUARTERS && !band_mail_help(mail, NULL));
    if (band_mail_report(mail, &report)) HEAR("%d reports %s;", (int)report.by, report.tags.items[0]);
    else HEAR("%s(%d) from %d;", mail->message, (int)mail->arg_count, (int)mail->from);
}

static void tick(Game *game, int frames) {
    heard[0] = 0;
    while (frames--) {
        OK(ramus_population_tick(game->population, game, FRAME));
        OK(ramus_population_mail(game->population, read_mail, NULL));
    }
}

static void threaten(Game *game, bool threatened) {
    band_optional_entity threat = {false, 9};
    threat.some = threatened;
    OK(band_set_threat(game->captains, game->captain, threat));
}

static Game empty(ramus_program *const programs[2]) {
    Game game = {0};
    OK(ramus_population_new(&game.population));
    OK(band_crowd_captain(programs[0], &captains_host, 0, &game.captains));
    OK(band_crowd_soldier(programs[1], &soldiers_host, 0, &game.soldiers));
    OK(ramus_population_add(game.population, game.captains));
    OK(ramus_population_add(game.population, game.soldiers));
    return game;
}

/* A captain and two soldiers in a squad, and a soldier outside it. */
static Game begin(ramus_program *const programs[2]) {
    Game game = empty(programs);
    OK(band_spawn_captain(game.captains, 1, &game.captain));
    OK(band_spawn_soldier(game.soldiers, 2, 0, &game.first));
    OK(band_spawn_soldier(game.soldiers, 3, 0, &game.second));
    OK(band_spawn_soldier(game.soldiers, 4, 0, &game.stranger));
    OK(ramus_squad_add(game.population, &game.squad));
    OK(ramus_squad_join(game.population, game.captain, game.squad));
    OK(ramus_squad_join(game.population, game.first, game.squad));
    OK(ramus_squad_join(game.population, game.second, game.squad));
    PLAYS(1, "");
    return game;
}

static void end(Game game) {
    OK(ramus_crowd_free(game.captains));
    OK(ramus_population_free(game.population));
    OK(ramus_crowd_free(game.soldiers));
}

static int32_t tokens(const Game *game) {
    int32_t count;
    OK(band_squad_get_tokens(game->population, game->squad, &count));
    return count;
}

static void squads(ramus_program *const programs[2]) {
    Game game = begin(programs);
    band_optional_struct_plan plan = {true, {{1, 2, 3}, {1, {"ridge"}}}}, seen;
    ramus_agent members[2];
    ramus_squad found, other;
    ramus_value value;
    size_t count;
    int32_t number;
    OK(ramus_squad_members(game.population, game.squad, NULL, 0, &count));
    EXPECT(count == 3);
    OK(ramus_squad_members(game.population, game.squad, members, 2, &count));
    EXPECT(count == 3 && same(members[0], game.captain) && same(members[1], game.first));
    OK(ramus_population_crowd_of(game.population, game.first, &count));
    EXPECT(count == 1);
    OK(ramus_squad_of(game.population, game.first, &found));
    EXPECT(memcmp(&found, &game.squad, sizeof found) == 0);

    /* A write to the squad reaches its members, one through a member reaches the squad, and neither the stranger. */
    OK(band_squad_set_plan(game.population, game.squad, plan));
    OK(band_get_plan(game.soldiers, game.second, &seen));
    EXPECT(seen.some && seen.value.at.z == 3 && strcmp(seen.value.tags.items[0], "ridge") == 0);
    OK(band_squad_get_plan(game.population, game.squad, &seen));
    EXPECT(seen.some && strcmp(seen.value.tags.items[0], "ridge") == 0);
    OK(band_set_tokens(game.captains, game.captain, 5));
    OK(band_get_tokens(game.soldiers, game.first, &number));
    EXPECT(number == 5 && tokens(&game) == 5);
    OK(band_get_tokens(game.soldiers, game.stranger, &number));
    EXPECT(number == 1);

    OK(ramus_squad_leave(game.population, game.first));
    OK(ramus_squad_of(game.population, game.first, &found));
    FAILS(ramus_squad_join(game.population, game.first, found), STALE_SQUAD, "");
    threaten(&game, true);
    PLAYS(2, "1 reports north;Done(0) from 1;3 attacks 9;");

    FAILS(ramus_squad_get(game.population, game.squad, "tokens: bool", &value), WRONG_TYPE, "`int`");
    FAILS(ramus_squad_get(game.population, game.squad, "nothing", &value), UNKNOWN_NAME, "`nothing`");
    FAILS(ramus_squad_set(game.population, game.squad, "tokens", ramus_bool_value(true)), WRONG_TYPE, "`tokens`");
    OK(ramus_squad_add(game.population, &other));
    OK(ramus_squad_remove(game.population, other));
    FAILS(ramus_squad_join(game.population, game.first, other), STALE_SQUAD, "");
    FAILS(ramus_squad_members(game.population, other, NULL, 0, &count), STALE_SQUAD, "");
    end(game);
}

static void fights(ramus_program *const programs[2], int rounds) {
    Game game = begin(programs);
    int32_t number;
    uint64_t lost;
    for (int round = 0; round < rounds; round++) {
        threaten(&game, true);
        PLAYS(2, "1 reports north;Done(0) from 1;2 attacks 9;");
        threaten(&game, false);
        PLAYS(12, "");
        OK(ramus_crowd_finish(game.soldiers, game.attack, RAMUS_SUCCESS));
        PLAYS(2, "");
    }
    EXPECT(game.has_intruded && tokens(&game) == 1);

    /* One that is removed gives its token back. */
    threaten(&game, true);
    PLAYS(2, "1 reports north;Done(0) from 1;2 attacks 9;");
    FAILS(ramus_crowd_remove(game.captains, &game, game.first), STALE_AGENT, "");
    OK(ramus_crowd_remove(game.soldiers, &game, game.first));
    OK(band_get_heard(game.captains, game.captain, &number));
    EXPECT(number == 77 && tokens(&game) == 1);
    PLAYS(1, "3 attacks 9;");
    OK(ramus_population_lost_messages(game.population, &lost));
    EXPECT(lost == 0);
    end(game);
}

/* The save is made while a message is on its way, and is opened by a game of the other programs. */
static void saves(ramus_program *const programs[2], ramus_program *const others[2]) {
    Game old = begin(programs), game = old, loaded = empty(others);
    ramus_bytes bytes;
    ramus_carried carried;
    threaten(&game, true);
    PLAYS(1, "1 reports north;Done(0) from 1;");
    OK(ramus_population_snapshot(game.population, &bytes));
    game.population = loaded.population, game.captains = loaded.captains, game.soldiers = loaded.soldiers;
    FAILS(ramus_population_restore(game.population, bytes.data, bytes.length / 2, NULL), SNAPSHOT, "");
    OK(ramus_population_restore(game.population, bytes.data, bytes.length, &carried));
    EXPECT(!carried.restarted && strstr(carried.summary, "Captain: ") && strstr(carried.summary, "Soldier: "));
    PLAYS(1, "2 attacks 9;");
    EXPECT(tokens(&game) == 0);
    ramus_bytes_free(bytes);
    end(old);
    end(game);
}

static void hear_start(void *user, const ramus_event *event) {
    Game *game = user;
    if (strcmp(event->kind, "start") == 0 && same(event->agent, game->first)) HEAR("%s(%s);", event->node->name, event->reason);
}

static void traces(ramus_program *const programs[2], const char *path) {
    Game game = begin(programs);
    FILE *file = fopen(path, "wb");
    ramus_bytes bytes;
    OK(ramus_crowd_trace(game.captains, game.captain, true));
    OK(ramus_crowd_trace(game.soldiers, game.first, true));
    threaten(&game, true);
    for (int frame = 0; frame < 2; frame++) {
        tick(&game, 1);
        OK(ramus_population_take_recording(game.population, &bytes));
        EXPECT(file && bytes.length > 0 && fwrite(bytes.data, 1, bytes.length, file) == bytes.length);
        ramus_bytes_free(bytes);
    }
    fclose(file);
    OK(ramus_crowd_finish(game.soldiers, game.attack, RAMUS_SUCCESS));
    OK(ramus_crowd_pause(game.soldiers, game.second));
    OK(band_send_help(game.soldiers, game.first, (band_struct_help){8, 1}));
    tick(&game, 3);
    heard[0] = 0;
    OK(ramus_population_take_events(game.population, hear_start, &game));
    EXPECT(strstr(heard, "Attack(target: entity(8));"));
    end(game);
}

static char script[4096];

static bool read_script(void *user, const char *path, const char **bytes, size_t *length) {
    (void)user, (void)path;
    *bytes = script, *length = strlen(script);
    return true;
}

/* band.bt, with some words replaced by as many others. */
static ramus_program *edited(const char *path, const char *old, const char *with) {
    FILE *file = fopen(path, "rb");
    ramus_program *program;
    script[fread(script, 1, sizeof script - 1, file)] = 0;
    fclose(file);
    memcpy(strstr(script, old), with, strlen(with));
    OK(ramus_compile("band.bt", 0, read_script, NULL, &program));
    return program;
}

static void reloads(ramus_program *const programs[2], ramus_program *const objects[2], const char *path) {
    Game game = begin(programs);
    ramus_program *changed = edited(path, "keep: 1s", "keep: 2s");
    ramus_program *unfit = edited(path, "heard: int", "heard:int?");
    ramus_carried carried;
    threaten(&game, true);
    PLAYS(2, "1 reports north;Done(0) from 1;2 attacks 9;");
    PLAYS(12, "");
    FAILS(ramus_population_reload(game.population, &game, &unfit, 1, NULL), MISMATCH, "heard");
    EXPECT(heard[0] == 0 && tokens(&game) == 0);
    OK(ramus_population_reload(game.population, &game, &changed, 1, &carried));
    EXPECT(carried.restarted && strcmp(heard, "2 gives up;") == 0 && tokens(&game) == 1);
    threaten(&game, false);
    PLAYS(1, "");
    threaten(&game, true);
    PLAYS(2, "1 reports north;Done(0) from 1;2 attacks 9;");

    /* Each object has one tree. */
    FAILS(ramus_population_reload(game.population, &game, objects, 1, NULL), UNKNOWN_NAME, "`Soldier`");
    FAILS(ramus_population_reload(game.population, &game, NULL, 2, NULL), NULL, "`programs`");
    heard[0] = 0;
    OK(ramus_population_reload(game.population, &game, objects, 2, &carried));
    EXPECT(carried.restarted && strcmp(heard, "2 gives up;") == 0);
    OK(ramus_population_reload(game.population, &game, objects, 2, &carried));
    EXPECT(!carried.restarted);
    ramus_program_free(changed);
    ramus_program_free(unfit);
    end(game);
}

static void misuse(ramus_program *const programs[2]) {
    Game game = begin(programs);
    ramus_crowd *lone;
    ramus_agent agent;
    ramus_bytes bytes;
    FAILS(ramus_crowd_tick(game.soldiers, NULL, FRAME), POPULATION, "ramus_population_tick");
    FAILS(ramus_crowd_reload(game.soldiers, NULL, programs[1], NULL), POPULATION, "ramus_population_reload");
    FAILS(ramus_crowd_snapshot(game.soldiers, &bytes), POPULATION, "ramus_population_snapshot");
    FAILS(ramus_crowd_restore(game.soldiers, NULL, 0, NULL), POPULATION, "ramus_population_restore");
    FAILS(ramus_population_add(game.population, game.soldiers), POPULATION, "already");
    FAILS(ramus_crowd_stop(game.captains, game.first), STALE_AGENT, "");
    FAILS(ramus_population_new(NULL), NULL, "`population`");
    FAILS(ramus_population_add(game.population, NULL), NULL, "`crowd`");
    FAILS(ramus_population_tick(NULL, NULL, FRAME), NULL, "`population`");
    FAILS(ramus_population_tick(game.population, NULL, -1), RANGE, "`dt`");
    FAILS(ramus_population_mail(game.population, NULL, NULL), NULL, "`visit`");
    FAILS(ramus_squad_add(game.population, NULL), NULL, "`squad`");
    FAILS(ramus_squad_members(game.population, game.squad, NULL, 1, &bytes.length), NULL, "`agents`");
    OK(ramus_population_free(NULL));

    /* A crowd that is refused stays whole, and has mail of its own. */
    OK(band_crowd_captain(programs[0], &captains_host, 0, &lone));
    OK(band_spawn_captain(lone, 7, &agent));
    FAILS(ramus_population_add(game.population, lone), MISMATCH, "has had agents");
    OK(band_set_threat(lone, agent, (band_optional_entity){true, 9}));
    OK(ramus_crowd_tick(lone, NULL, FRAME));
    OK(ramus_crowd_mail(lone, read_mail, NULL));
    EXPECT(strcmp(heard, "7 reports north;Done(0) from 7;") == 0);
    OK(ramus_crowd_free(lone));

    /* Agents outlive their crowd's handle, and a handle outlives its population. */
    threaten(&game, true);
    OK(ramus_crowd_free(game.captains));
    PLAYS(2, "1 reports north;Done(0) from 1;2 attacks 9;");
    OK(ramus_population_free(game.population));
    FAILS(ramus_crowd_stop(game.soldiers, game.first), POPULATION, "freed");
    OK(ramus_crowd_free(game.soldiers));
}

static void debuggers(void) {
    ramus_debugger *debugger;
    OK(ramus_debugger_listen(0, &debugger));
    EXPECT(strncmp(ramus_debugger_address(debugger), "127.0.0.1:", 10) == 0);
    EXPECT(!ramus_debugger_is_paused(debugger) && !ramus_debugger_is_paused(NULL));
    ramus_debugger_free(debugger);
}

int main(int argc, char **argv) {
    ramus_program *programs[3][2];
    for (int tree = 0; tree < 2; tree++) {
        OK(ramus_compile(argv[1], 0, NULL, NULL, &programs[0][tree]));
        OK(ramus_compile(argv[1], RAMUS_INTERPRET, NULL, NULL, &programs[1][tree]));
        OK(ramus_program_from_object(tree ? &band_object_soldier : &band_object_captain, &programs[2][tree]));
    }
    for (int index = 0; index < 3; index++) {
        squads(programs[index]);
        fights(programs[index], atoi(argv[argc - 1]));
        saves(programs[index], programs[(index + 1) % 3]);
        traces(programs[index], argv[2]);
        misuse(programs[index]);
    }
    reloads(programs[0], programs[2], argv[1]);
    debuggers();
    for (int index = 0; index < 6; index++) ramus_program_free(programs[index / 2][index % 2]);
    return 0;
}
