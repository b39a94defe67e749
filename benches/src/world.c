/* world.rs in C, and the workloads on Ramus through generated headers. */

#include <stdio.h>
#include <stdlib.h>

#include "churn.h"
#include "guard.h"
#include "mixed.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct body {
    uint32_t random, checksum, starts;
} body;

/* The handles of sleeping tasks, by the frame in which the game finishes them. */
typedef struct bucket {
    ramus_task *tasks;
    size_t count, capacity;
} bucket;

typedef struct world {
    ramus_crowd *crowd;
    body *bodies;
    bucket ring[64];
    size_t frame;
} world;

static void check(bool ok) {
    if (!ok) fprintf(stderr, "the C game has failed: %s\n", ramus_error_message()), abort();
}

static inline body *body_of(void *user, const ramus_call *call) { return &((world *)user)->bodies[call->entity]; }

static inline uint32_t draw(body *self) {
    self->random ^= self->random << 13;
    self->random ^= self->random >> 17;
    return self->random ^= self->random << 5;
}

static inline void fold(body *self, int32_t id) { self->checksum = self->checksum * 31 + (uint32_t)id; }

static inline body *start(void *user, const ramus_call *call, int32_t id) {
    body *self = body_of(user, call);
    self->starts++;
    fold(self, id);
    return self;
}

static inline uint32_t latent_frames(void *user, const ramus_call *call, int32_t id) { return 5 + draw(start(user, call, id)) % 56; }

static inline void perceive(void *user, ramus_call *call, int32_t *health, int32_t *distance, bool *visible) {
    body *self = body_of(user, call);
    if (draw(self) % 4 != 0) return;
    uint32_t bits = draw(self);
    *health = bits & 127, *distance = bits >> 7 & 255, *visible = (bits >> 15 & 3) == 0;
}

static inline ramus_answer instant(void *user, ramus_call *call, int32_t id) {
    start(user, call, id);
    return RAMUS_SUCCESS;
}

static inline ramus_answer give_up(void *user, ramus_call *call, int32_t id) {
    fold(body_of(user, call), -id);
    return RAMUS_FAILURE;
}

/* Each counts down in steps of its own size, so that the optimiser cannot merge their hooks. */
#define LATENT(name, step) \
    static inline ramus_answer name(void *user, ramus_call *call, int32_t id) { \
        call->state = (uint64_t)latent_frames(user, call, id) * step; \
        return RAMUS_RUNNING; \
    } \
    static inline ramus_answer name##_tick(void *user, ramus_call *call, int32_t id) { \
        return (call->state -= step) == 0 ? RAMUS_SUCCESS : RAMUS_RUNNING; \
    }
LATENT(walk, 1)
LATENT(turn, 2)
LATENT(climb, 3)
LATENT(work, 4)

static inline ramus_answer doze(void *user, ramus_call *call, int32_t id) {
    world *game = user;
    bucket *due = &game->ring[(game->frame + latent_frames(user, call, id) - 1) % 64];
    if (due->count == due->capacity) check((due->tasks = realloc(due->tasks, (due->capacity = due->capacity * 2 + 64) * sizeof *due->tasks)));
    due->tasks[due->count++] = call->task;
    return RAMUS_WAITING;
}

static inline ramus_answer act(void *user, ramus_call *call, int32_t id, int32_t *a, int32_t *b, int32_t *c, int32_t *d) {
    int32_t *keys[] = {a, b, c, d};
    uint32_t bits = draw(start(user, call, id));
    *keys[bits % 4] = bits >> 2 & 63;
    return RAMUS_SUCCESS;
}

#define HOOKS(name) .name = name, .name##_tick = name##_tick, .name##_abort = give_up
static const guard_host polling = {.perceive = perceive, .instant = instant, .latent = walk, .latent_tick = walk_tick, .latent_abort = give_up};
static const guard_host sleeping = {.perceive = perceive, .instant = instant, .latent = doze, .latent_abort = give_up};
static const mixed_host mixing = {.perceive = perceive, .instant = instant, HOOKS(walk), HOOKS(turn), HOOKS(climb), HOOKS(work)};
static const churn_host acting = {.act = act};
GUARD_DIRECT_HOOKS(bind_polling, polling);
GUARD_DIRECT_HOOKS(bind_sleeping, sleeping);
MIXED_DIRECT_HOOKS(bind_mixing, mixing);
CHURN_DIRECT_HOOKS(bind_acting, acting);

static bool read_script(void *script, const char *path, const char **bytes, size_t *length) {
    *bytes = script, *length = strlen(script);
    return true;
}

world *world_new(const char *workload, char *script, body *bodies) {
    ramus_program *program;
    world *game = calloc(1, sizeof *game);
    check(game && !ramus_compile("tree.bt", 0, read_script, script, &program));
    ramus_crowd **crowd = &game->crowd;
    if (!strcmp(workload, "guard-poll")) check(!guard_crowd_main(program, &polling, 0, crowd) && !bind_polling(*crowd));
    else if (!strcmp(workload, "guard-sleep")) check(!guard_crowd_main(program, &sleeping, 0, crowd) && !bind_sleeping(*crowd));
    else if (!strcmp(workload, "guard-mixed")) check(!mixed_crowd_main(program, &mixing, 0, crowd) && !bind_mixing(*crowd));
    else check(!churn_crowd_main(program, &acting, 0, crowd) && !bind_acting(*crowd));
    ramus_program_free(program);
    game->bodies = bodies;
    return game;
}

void world_spawn(world *game, size_t count) {
    ramus_agent agent;
    for (size_t number = 0; number < count; number++) check(!ramus_crowd_spawn(game->crowd, number, NULL, 0, &agent));
}

void world_frame(world *game, ramus_duration dt) {
    bucket *due = &game->ring[++game->frame % 64];
    /* The handle of a task that was aborted is refused. */
    for (size_t index = 0; index < due->count; index++) ramus_crowd_finish(game->crowd, due->tasks[index], RAMUS_SUCCESS);
    due->count = 0;
    check(!ramus_crowd_tick(game->crowd, game, dt));
}

void world_free(world *game) {
    for (size_t index = 0; index < 64; index++) free(game->ring[index].tasks);
    check(!ramus_crowd_free(game->crowd));
    free(game);
}
