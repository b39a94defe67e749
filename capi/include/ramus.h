/* Ramus for games in C and C++. This file is generated from the library's source.
 *
 * A function that can fail returns a ramus_status, and then writes none of its results; ramus_error_message says
 * why. A pointer must not be NULL unless its function says so. Text is UTF-8 and ends with a NUL.
 *
 * What a function is given is borrowed for that call alone, unless it says otherwise. What it gives to the caller to
 * own, it says how to free. A program may be used on many threads at once, and a crowd or a population on one at
 * a time. A callback must return: it may neither throw nor longjmp. */

#ifndef RAMUS_H
#define RAMUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For the parts of a direct hook in a generated header. */
#if defined(__GNUC__)
#define RAMUS_INLINE static inline __attribute__((always_inline))
#elif defined(_MSC_VER)
#define RAMUS_INLINE static __forceinline
#else
#define RAMUS_INLINE static inline
#endif

/**
 * A flag for compiling: run in the interpreter, for platforms that refuse executable memory.
 */
#define RAMUS_INTERPRET 1

/**
 * A flag for compiling: let the script's top-level mocks stand in for the game.
 */
#define RAMUS_MOCKS 2

typedef enum ramus_kind {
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
} ramus_kind;

/**
 * How a call went. Later releases may add to these.
 */
typedef enum ramus_status {
    RAMUS_OK = 0,
    /**
     * A pointer is NULL.
     */
    RAMUS_ERROR_NULL = 1,
    /**
     * Text is not UTF-8.
     */
    RAMUS_ERROR_UTF8 = 2,
    /**
     * A number is out of range, or is no constant of its enum.
     */
    RAMUS_ERROR_RANGE = 3,
    /**
     * The crowd or its population is in use: it is ticking, or another thread is in one of its functions.
     */
    RAMUS_ERROR_BUSY = 4,
    /**
     * The script has errors or cannot be read. The message holds the diagnostics.
     */
    RAMUS_ERROR_SCRIPT = 5,
    /**
     * The agent has been removed.
     */
    RAMUS_ERROR_STALE_AGENT = 6,
    /**
     * The run of the task is over.
     */
    RAMUS_ERROR_STALE_TASK = 7,
    /**
     * The script has no tree, key or message of that name.
     */
    RAMUS_ERROR_UNKNOWN_NAME = 8,
    /**
     * A value is not of the type that the script declares, or a needed one is missing.
     */
    RAMUS_ERROR_WRONG_TYPE = 9,
    /**
     * The script does not fit the game's bindings, or the agents that it is to take on.
     */
    RAMUS_ERROR_MISMATCH = 10,
    /**
     * The engine cannot run here, or an object was built for another runtime.
     */
    RAMUS_ERROR_ENGINE = 11,
    /**
     * A snapshot is cut short, damaged, or from a newer release.
     */
    RAMUS_ERROR_SNAPSHOT = 12,
    /**
     * A fault in Ramus itself. An agent that it befell can only be inspected or removed.
     */
    RAMUS_ERROR_INTERNAL = 13,
    /**
     * There are more values than a list can hold, or more crowds than a population can.
     */
    RAMUS_ERROR_TOO_MANY = 14,
    /**
     * The crowd is in a population, and this can only be done to the whole; or its population has been freed.
     */
    RAMUS_ERROR_POPULATION = 15,
    /**
     * The squad has been removed.
     */
    RAMUS_ERROR_STALE_SQUAD = 16,
    /**
     * A hook has answered RAMUS_FAULT: in this call, which was completed, or earlier for the agent that it names.
     */
    RAMUS_ERROR_FAULTED = 17,
    /**
     * The debugger cannot listen: its port is taken, or the library was built without it.
     */
    RAMUS_ERROR_DEBUGGER = 18,
} ramus_status;

/**
 * Why the game is being called.
 */
typedef enum ramus_hook {
    /**
     * A task starts.
     */
    RAMUS_HOOK_START = 0,
    /**
     * A task or a service ticks.
     */
    RAMUS_HOOK_TICK = 1,
    /**
     * A task is aborted.
     */
    RAMUS_HOOK_ABORT = 2,
    /**
     * A task is offered a message.
     */
    RAMUS_HOOK_MESSAGE = 3,
    /**
     * A service starts.
     */
    RAMUS_HOOK_ENTER = 4,
    /**
     * A service stops.
     */
    RAMUS_HOOK_EXIT = 5,
    /**
     * A function is called, or a line is logged.
     */
    RAMUS_HOOK_CALL = 6,
} ramus_hook;

/**
 * What a task's callback answers. From an abort, RAMUS_RUNNING and RAMUS_WAITING mean that it takes time.
 */
typedef enum ramus_answer {
    /**
     * A message leaves the task as it is, an abort is complete, and after a start or a tick the task waits. It is
     * also the answer for all that is no task.
     */
    RAMUS_UNCHANGED = 0,
    RAMUS_SUCCESS = 1,
    RAMUS_FAILURE = 2,
    /**
     * The task goes on, and wants a tick in every frame.
     */
    RAMUS_RUNNING = 3,
    /**
     * The task goes on without ticks. It costs nothing until the game finishes it through its handle.
     */
    RAMUS_WAITING = 4,
    /**
     * From any hook, as when it has caught an exception: the agent stops at once, gives back its tokens, and can only be
     * inspected or removed. The others go on, and the function that ran the hook then returns RAMUS_ERROR_FAULTED.
     */
    RAMUS_FAULT = 5,
} ramus_answer;

/**
 * The batches of one crowd in one tick. Any number of threads may use it at once, until the scheduler returns.
 */
typedef struct ramus_batches ramus_batches;

/**
 * The library's own side of a call.
 */
typedef struct ramus_context ramus_context;

/**
 * All agents of one tree. Its own callbacks cannot use it (RAMUS_ERROR_BUSY); they have the ramus_call functions.
 */
typedef struct ramus_crowd ramus_crowd;

/**
 * Lets `ramus attach` look into every crowd and population of this process, for as long as it lives.
 */
typedef struct ramus_debugger ramus_debugger;

/**
 * The symbol that an object file exports.
 */
typedef struct ramus_object ramus_object;

/**
 * The crowds of several trees, with their squads and mail. While it or one of its crowds is in use, all are.
 */
typedef struct ramus_population ramus_population;

/**
 * A script without errors, with all that it imports.
 */
typedef struct ramus_program ramus_program;

/**
 * Keeps the last events of traced agents, to be saved as a recording when something has gone wrong.
 */
typedef struct ramus_ring ramus_ring;

/**
 * In nanoseconds.
 */
typedef int64_t ramus_duration;

typedef struct ramus_vec3 {
    float x;
    float y;
    float z;
} ramus_vec3;

/**
 * The game's own handle for something in its world. Ramus only stores and compares it.
 */
typedef uint64_t ramus_entity;

/**
 * The fields of a struct, in the order of its declaration, or the elements of a list.
 */
typedef struct ramus_parts {
    const struct ramus_value *values;
    size_t count;
} ramus_parts;

typedef union ramus_payload {
    bool boolean;
    int32_t integer;
    float real;
    ramus_duration duration;
    struct ramus_vec3 vec3;
    /**
     * Of a name or a variant. Text that comes from a crowd belongs to it, and lasts until the crowd is freed.
     */
    const char *text;
    ramus_entity entity;
    /**
     * Of a struct or a list.
     */
    struct ramus_parts parts;
} ramus_payload;

/**
 * A value of any of the language's types. An optional that holds something is that value itself.
 */
typedef struct ramus_value {
    enum ramus_kind kind;
    union ramus_payload as;
} ramus_value;

/**
 * Finds the bytes of a script, or returns false if there is none at `path`. They are copied before it is called again.
 */
typedef bool (*ramus_reader)(void *user, const char *path, const char **bytes, size_t *length);

/**
 * Names an agent of one crowd, or of one population. Once the agent is removed its id is refused. All zeros is no agent.
 */
typedef struct ramus_agent {
    /**
     * A small number that no other living agent of the crowd has, fit to index the game's own arrays.
     */
    uint32_t slot;
    uint32_t generation;
} ramus_agent;

/**
 * Names one run of one task, so that the game can finish it later. It is refused once that run is over.
 */
typedef struct ramus_task {
    struct ramus_agent agent;
    uint32_t run;
} ramus_task;

/**
 * One call to the game. It and all that it points to last until the callback returns. Only the library makes one,
 * so later releases may add members at its end.
 */
typedef struct ramus_call {
    enum ramus_hook hook;
    struct ramus_agent agent;
    /**
     * The script's `self`.
     */
    ramus_entity entity;
    /**
     * The agent's clock.
     */
    ramus_duration now;
    /**
     * The length of this tick; for a service, how long it has run since its last.
     */
    ramus_duration dt;
    /**
     * For a task: the handle with which the game can finish this run.
     */
    struct ramus_task task;
    /**
     * For a task: whether it has been aborted and is winding down.
     */
    bool aborting;
    /**
     * For a task: 64 bits that the callback may change. They start as zero for each run, and are saved in snapshots.
     */
    uint64_t state;
    /**
     * The message that is offered or the line that is logged; otherwise empty.
     */
    const char *text;
    /**
     * One for each parameter. An `out` parameter gives its key's value.
     */
    const struct ramus_value *args;
    size_t arg_count;
    /**
     * That of the callback's binding.
     */
    const void *data;
    const struct ramus_context *context;
    /**
     * One for each parameter of the message that is offered; otherwise none.
     */
    const struct ramus_value *message_args;
    size_t message_arg_count;
} ramus_call;

/**
 * Room for one packed value. A `bool` is 1 byte; an `int`, a `float` and the number of an enum's variant are 4; a
 * `duration` and an `entity` 8; and a `vec3` 12. An optional has a byte before its value, which is 0 for `none`.
 */
typedef struct ramus_packed {
    uint8_t bytes[16];
} ramus_packed;

/**
 * One call to a direct hook. It says where things are, so that a hook pays only for what it reads. None of them is
 * aligned: use memcpy. It lasts until the hook returns. Only the library makes one, so later releases may add members
 * at its end.
 */
typedef struct ramus_frame {
    /**
     * What the function that runs the hook was given.
     */
    void *user;
    /**
     * That of the extern's binding.
     */
    const void *data;
    /**
     * The call's own bytes.
     */
    uint8_t *bytes;
    /**
     * For each parameter, where in `bytes` its packed argument is. That of an `out` parameter is the number of its
     * key, a uint16_t.
     */
    const uint32_t *arg_at;
    /**
     * `*block` is the agent's memory, to be read only.
     */
    const uint8_t *const *block;
    size_t block_size;
    /**
     * For each key, where in `*block` its packed value is. If the key's number or its value is out of bounds, as
     * for a `shared` key, use ramus_frame_read.
     */
    const uint32_t *key_at;
    size_t key_count;
    /**
     * The agent is `{*slot, generations[*slot]}`.
     */
    const uint32_t *slot;
    const uint32_t *generations;
    /**
     * The agent's clock is this, less the ramus_duration at `birth_at`.
     */
    ramus_duration clock;
    /**
     * The length of this tick.
     */
    ramus_duration dt;
    /**
     * In `*block`: the agent's ramus_entity.
     */
    uint32_t entity_at;
    /**
     * In `*block`.
     */
    uint32_t birth_at;
    /**
     * In `bytes`, for a task: the uint64_t that the hook may change, as `state` of a ramus_call.
     */
    uint32_t state_at;
    /**
     * In `bytes`, for a task: the uint32_t that is `run` of its ramus_task.
     */
    uint32_t run_at;
    /**
     * In `bytes`, for a task: a byte that has a bit of `aborting_mask` set if it is winding down.
     */
    uint32_t aborting_at;
    uint32_t aborting_mask;
    /**
     * In `bytes`, for a service: the ramus_duration that it has run since its last tick.
     */
    uint32_t elapsed_at;
    /**
     * Where a function leaves its result. It starts as zeros.
     */
    struct ramus_packed *result;
    /**
     * The ramus_call functions, but for ramus_call_give, take any ramus_call that has this as its `context`.
     */
    const struct ramus_context *context;
} ramus_frame;

/**
 * Serves every hook of one extern. `user` is what the function that runs it was given.
 */
typedef enum ramus_answer (*ramus_callback)(void *user, struct ramus_call *call);

/**
 * One thing that the game offers a script, or expects of it. `ramus build --emit c` writes these for you.
 */
typedef struct ramus_binding {
    /**
     * With a callback: `log`; an extern's name; or, to have its types checked, `task MoveTo(goal: entity)`.
     * Without one: `key target: entity?`, `parameter home: vec3`, `message Arrived`, `message Hit(by: entity)`,
     * `enum Mood { Calm, Angry }` or `struct Contact { who: entity, threat: float }`.
     */
    const char *declaration;
    ramus_callback callback;
    /**
     * Handed to the callback as `call->data`. It may be NULL.
     */
    const void *data;
} ramus_binding;

/**
 * What became of the agents in a reload or a restore. For a population it sums up its crowds, and the summary has a
 * line for each.
 */
typedef struct ramus_carried {
    /**
     * Whether the tree has changed, so that running tasks and timers were dropped and a new pass begins.
     */
    bool restarted;
    /**
     * How many keys lost their values.
     */
    size_t dropped_keys;
    /**
     * The same in a sentence that names them. The crowd or the population owns it until its next reload or restore.
     */
    const char *summary;
} ramus_carried;

/**
 * Serves one hook of one extern. It answers as a ramus_callback does.
 */
typedef enum ramus_answer (*ramus_direct)(const struct ramus_frame *frame);

/**
 * A function that takes over one hook of an extern from its callback.
 */
typedef struct ramus_direct_hook {
    /**
     * With its types: `task MoveTo(goal: entity)`. None may be a `name`, a struct or a list.
     */
    const char *declaration;
    /**
     * Any that such an extern has, but for RAMUS_HOOK_MESSAGE.
     */
    enum ramus_hook hook;
    /**
     * NULL gives the hook back to the callback.
     */
    ramus_direct function;
} ramus_direct_hook;

/**
 * An argument for a parameter of the tree.
 */
typedef struct ramus_argument {
    const char *name;
    struct ramus_value value;
} ramus_argument;

/**
 * Names a squad of one population. Once the squad is removed its id is refused. All zeros is no squad.
 */
typedef struct ramus_squad {
    /**
     * A small number that no other squad of the population has now, fit to index the game's own arrays.
     */
    uint32_t number;
    uint32_t generation;
} ramus_squad;

/**
 * Names a key of one crowd, also after a reload. All zeros is no key.
 */
typedef struct ramus_key {
    uint32_t crowd;
    uint32_t number;
} ramus_key;

/**
 * Has ramus_batch_tick called for each index below `count`, on any threads, and returns when all those calls have.
 * Batches that it leaves out then tick on its own thread, with its `user`.
 */
typedef void (*ramus_scheduler)(void *user, const struct ramus_batches *batches, size_t count);

/**
 * A message that a script has sent to an entity that is no agent. It and all that it points to last until the visitor
 * returns. Later releases may add members.
 */
typedef struct ramus_mail {
    /**
     * The sender's `self`.
     */
    ramus_entity from;
    ramus_entity to;
    /**
     * The message's name.
     */
    const char *message;
    /**
     * One for each of its parameters.
     */
    const struct ramus_value *args;
    size_t arg_count;
} ramus_mail;

/**
 * Reads one message. The crowd or the population is in use meanwhile.
 */
typedef void (*ramus_mail_visitor)(void *user, const struct ramus_mail *mail);

/**
 * Bytes that the library allocated.
 */
typedef struct ramus_bytes {
    uint8_t *data;
    size_t length;
} ramus_bytes;

/**
 * A node or a service of a tree. It and its text last until the visitor returns. Later releases may add members.
 */
typedef struct ramus_node {
    /**
     * Its execution index, such as `4` or `12/3`.
     */
    const char *index;
    /**
     * `selector`, `wait`, or the name of a task, a service or a called tree.
     */
    const char *name;
    /**
     * Empty if it has none.
     */
    const char *label;
    const char *file;
    uint32_t line;
} ramus_node;

/**
 * Something that a traced agent did. It and its text last until the visitor returns. Later releases may add members.
 */
typedef struct ramus_event {
    struct ramus_agent agent;
    /**
     * The crowd's tick, from 1.
     */
    uint64_t tick;
    /**
     * The crowd's clock.
     */
    ramus_duration time;
    /**
     * `start`, `finish`, `abort`, `write`, `choose`, `hold`, `send`, `lost` and so on, as in `ramus run --format json`.
     */
    const char *kind;
    /**
     * What it happened to, or NULL.
     */
    const struct ramus_node *node;
    /**
     * Why, in words for people. For an abort they name the observer, the key and its writer.
     */
    const char *reason;
    /**
     * All of it as one line of `ramus run`.
     */
    const char *text;
} ramus_event;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Why the last call on this thread that failed did so. The library owns the text until the next such call.
 */
const char *ramus_error_message(void);

struct ramus_value ramus_none_value(void);

struct ramus_value ramus_bool_value(bool boolean);

struct ramus_value ramus_int_value(int32_t integer);

struct ramus_value ramus_float_value(float real);

struct ramus_value ramus_duration_value(ramus_duration duration);

struct ramus_value ramus_vec3_value(struct ramus_vec3 vec3);

/**
 * The value borrows the text.
 */
struct ramus_value ramus_name_value(const char *text);

struct ramus_value ramus_entity_value(ramus_entity entity);

/**
 * A variant of an enum, by its name alone. The value borrows the text.
 */
struct ramus_value ramus_variant_value(const char *text);

/**
 * A struct, from its fields in the order of its declaration. Those left off the end take their defaults. The value
 * borrows the fields.
 */
struct ramus_value ramus_struct_value(const struct ramus_value *values, size_t count);

/**
 * A list. The value borrows the elements; with none, `values` may be NULL.
 */
struct ramus_value ramus_list_value(const struct ramus_value *values, size_t count);

/**
 * The library's version, such as `0.1.0`. The text lasts for ever.
 */
const char *ramus_version(void);

/**
 * Compiles a script and what it imports. `read` finds them, or is NULL for the file system. `flags` may be 0.
 *
 * The caller owns `*program`, and frees it with ramus_program_free.
 */
enum ramus_status ramus_compile(const char *path,
                                uint32_t flags,
                                ramus_reader read,
                                void *user,
                                struct ramus_program **program);

/**
 * The program of an object file, which must stay loaded. One that was built for another runtime is refused.
 *
 * The caller owns `*program`, and frees it with ramus_program_free.
 */
enum ramus_status ramus_program_from_object(const struct ramus_object *object, struct ramus_program **program);

/**
 * Frees a program, or does nothing for NULL. Crowds that were made from it go on.
 */
void ramus_program_free(struct ramus_program *program);

/**
 * Gives a function's result. Without this it is zero, false or `none`. A value that is refused also fails the tick.
 */
enum ramus_status ramus_call_give(const struct ramus_call *call, struct ramus_value value);

/**
 * Writes the key of the `out` parameter at `index` at once. A value that is refused also fails the tick.
 */
enum ramus_status ramus_call_write(const struct ramus_call *call, size_t index, struct ramus_value value);

/**
 * Sets a key of any agent of this crowd, or of its population, when the tick ends. This request and those that follow
 * here are dropped if their agent or task is gone by then.
 */
enum ramus_status ramus_call_set(const struct ramus_call *call,
                                 struct ramus_agent agent,
                                 const char *key,
                                 struct ramus_value value);

/**
 * Sends a message when the tick ends.
 */
enum ramus_status ramus_call_send(const struct ramus_call *call, struct ramus_agent agent, const char *message);

/**
 * Sends a message when the tick ends, with arguments as for ramus_crowd_send_with.
 */
enum ramus_status ramus_call_send_with(const struct ramus_call *call,
                                       struct ramus_agent agent,
                                       const char *message,
                                       const struct ramus_value *args,
                                       size_t arg_count);

/**
 * Finishes a task with RAMUS_SUCCESS or RAMUS_FAILURE when the tick ends.
 */
enum ramus_status ramus_call_finish(const struct ramus_call *call, struct ramus_task task, enum ramus_answer result);

/**
 * Begins to stop an agent when the tick ends.
 */
enum ramus_status ramus_call_stop(const struct ramus_call *call, struct ramus_agent agent);

/**
 * Begins to restart an agent when the tick ends, as ramus_crowd_restart does.
 */
enum ramus_status ramus_call_restart(const struct ramus_call *call, struct ramus_agent agent, bool reset);

/**
 * Removes an agent when the tick ends. It may be the call's own.
 */
enum ramus_status ramus_call_remove(const struct ramus_call *call, struct ramus_agent agent);

/**
 * Reads the key of the `out` parameter at `index`. A call that is refused also fails the tick.
 */
enum ramus_status ramus_frame_read(const struct ramus_frame *frame, size_t index, struct ramus_packed *value);

/**
 * Writes keys at once: for each bit `1 << index` of `which`, `values[index]` to that of the `out` parameter at `index`.
 * A value that is refused is left out, and also fails the tick.
 */
enum ramus_status ramus_frame_write(const struct ramus_frame *frame, uint32_t which, const struct ramus_packed *values);

/**
 * Makes an empty crowd of a tree. Every extern that the tree calls needs a binding; a script that does not fit is
 * refused, with every mismatch. The bindings are copied, but their `data` must outlive the crowd.
 *
 * The caller owns `*crowd`, and frees it with ramus_crowd_free.
 */
enum ramus_status ramus_crowd_new(const struct ramus_program *program,
                                  const char *tree,
                                  const struct ramus_binding *bindings,
                                  size_t binding_count,
                                  uint64_t seed,
                                  struct ramus_crowd **crowd);

/**
 * Frees a crowd and its agents without calling the game, or does nothing for NULL. If it is in a population,
 * its agents go on there.
 */
enum ramus_status ramus_crowd_free(struct ramus_crowd *crowd);

/**
 * Advances the clock and ticks every agent that has something to do. `user` is handed to the callbacks, and may be
 * NULL. If a callback's answer or value is refused, the tick is completed and then returns that error.
 */
enum ramus_status ramus_crowd_tick(struct ramus_crowd *crowd, void *user, ramus_duration dt);

/**
 * Swaps in the tree of the same name from another program. If the tree has not changed, agents go on. Otherwise
 * each aborts its tasks and stops its services, keeps the keys whose name and type are the same, and begins a new
 * pass. A program that does not fit the crowd's bindings changes nothing. `carried` may be NULL.
 */
enum ramus_status ramus_crowd_reload(struct ramus_crowd *crowd,
                                     void *user,
                                     const struct ramus_program *program,
                                     struct ramus_carried *carried);

/**
 * Gives a crowd direct hooks, which read their arguments where they lie and so cost far less than callbacks. Each
 * takes the place of any earlier one for its hook, and lasts through reloads. An error changes nothing.
 */
enum ramus_status ramus_crowd_bind_direct(struct ramus_crowd *crowd,
                                          const struct ramus_direct_hook *hooks,
                                          size_t hook_count);

/**
 * Adds an agent, which starts in the next tick. Every parameter without a default needs an argument; with none,
 * `arguments` may be NULL.
 */
enum ramus_status ramus_crowd_spawn(struct ramus_crowd *crowd,
                                    ramus_entity entity,
                                    const struct ramus_argument *arguments,
                                    size_t argument_count,
                                    struct ramus_agent *agent);

/**
 * Begins to stop an agent: its tasks are aborted, slow aborts are awaited, and its result is failure.
 */
enum ramus_status ramus_crowd_stop(struct ramus_crowd *crowd, struct ramus_agent agent);

/**
 * Begins to stop an agent, which then gives no result but starts again; one that has ended starts again at once.
 * With `reset` its keys, variables, cooldowns and `resume` places get their first values, but for `extern` and
 * `shared` keys and the tree's arguments.
 */
enum ramus_status ramus_crowd_restart(struct ramus_crowd *crowd, struct ramus_agent agent, bool reset);

/**
 * Aborts an agent's tasks and stops its services at once, and frees its slot. `user` is handed to the callbacks.
 */
enum ramus_status ramus_crowd_remove(struct ramus_crowd *crowd, void *user, struct ramus_agent agent);

/**
 * Stops an agent's clock. Writes, messages and finished tasks wait until it is resumed.
 */
enum ramus_status ramus_crowd_pause(struct ramus_crowd *crowd, struct ramus_agent agent);

/**
 * Lets a paused agent go on from where it was.
 */
enum ramus_status ramus_crowd_resume(struct ramus_crowd *crowd, struct ramus_agent agent);

/**
 * RAMUS_RUNNING, until the agent's `@run_once` tree has ended or it has stopped.
 */
enum ramus_status ramus_crowd_result(struct ramus_crowd *crowd, struct ramus_agent agent, enum ramus_answer *result);

/**
 * Whether a hook has answered RAMUS_FAULT for the agent. It is false for one that has been removed.
 */
enum ramus_status ramus_crowd_is_faulted(struct ramus_crowd *crowd, struct ramus_agent agent, bool *faulted);

/**
 * Reads a key or a parameter of the tree. `key` is its name or, to have its type checked, `target: entity?`.
 * For a `shared` key, `agent` may be all zeros. Text in the value belongs to the crowd. So do the parts of a
 * struct or a list, which last until this function is next called for that crowd.
 */
enum ramus_status ramus_crowd_get(struct ramus_crowd *crowd,
                                  struct ramus_agent agent,
                                  const char *key,
                                  struct ramus_value *value);

/**
 * Writes a key or a parameter of the tree. For a `shared` key, `agent` may be all zeros.
 */
enum ramus_status ramus_crowd_set(struct ramus_crowd *crowd,
                                  struct ramus_agent agent,
                                  const char *key,
                                  struct ramus_value value);

/**
 * Sends a message without parameters. At the start of the agent's next tick it reaches each `@on` for it, and the
 * running services and tasks that handle it.
 */
enum ramus_status ramus_crowd_send(struct ramus_crowd *crowd, struct ramus_agent agent, const char *message);

/**
 * Sends a message with arguments, in the order of its parameters. Those left off the end take their defaults, but a
 * message that has parameters needs at least one.
 */
enum ramus_status ramus_crowd_send_with(struct ramus_crowd *crowd,
                                        struct ramus_agent agent,
                                        const char *message,
                                        const struct ramus_value *args,
                                        size_t arg_count);

/**
 * Finishes a running task with RAMUS_SUCCESS or RAMUS_FAILURE, or completes its abort.
 */
enum ramus_status ramus_crowd_finish(struct ramus_crowd *crowd, struct ramus_task task, enum ramus_answer result);

/**
 * Makes a population without crowds.
 *
 * The caller owns `*population`, and frees it with ramus_population_free.
 */
enum ramus_status ramus_population_new(struct ramus_population **population);

/**
 * Frees a population and all its agents without calling the game, or does nothing for NULL. Its crowds must be freed
 * too, before or after; once it is gone they refuse all else.
 */
enum ramus_status ramus_population_free(struct ramus_population *population);

/**
 * Adds a crowd that has had no agents. Crowds tick in the order in which they are added, and there can be 256.
 *
 * The crowd keeps its bindings, and the functions for its agents go on working. It is ticked, reloaded, saved and
 * restored, and its events are taken, only with the whole population. The caller still frees it.
 */
enum ramus_status ramus_population_add(struct ramus_population *population, struct ramus_crowd *crowd);

/**
 * Which crowd an agent is in: 0 for the first that was added, and so on.
 */
enum ramus_status ramus_population_crowd_of(struct ramus_population *population,
                                            struct ramus_agent agent,
                                            size_t *index);

/**
 * Ticks each crowd in turn, as ramus_crowd_tick does. Then it posts what scripts have sent, and does what callbacks
 * have asked for.
 */
enum ramus_status ramus_population_tick(struct ramus_population *population, void *user, ramus_duration dt);

/**
 * Reloads every crowd as ramus_crowd_reload does, from the first of the programs that has its tree. One program is
 * enough unless the trees are in several scripts or object files. Squads keep their members and their keys. If any
 * crowd cannot be reloaded, none is. `carried` may be NULL.
 */
enum ramus_status ramus_population_reload(struct ramus_population *population,
                                          void *user,
                                          struct ramus_program *const *programs,
                                          size_t program_count,
                                          struct ramus_carried *carried);

/**
 * Makes a squad: a new set of values for the `shared` keys.
 */
enum ramus_status ramus_squad_add(struct ramus_population *population, struct ramus_squad *squad);

/**
 * Ends a squad. Its members leave it.
 */
enum ramus_status ramus_squad_remove(struct ramus_population *population, struct ramus_squad squad);

/**
 * Moves an agent into a squad. Its observers notice the keys that differ there, and its tokens move with it.
 *
 * Shared keys of one name are one key, so a tree that gives one another type than the squad's other trees is refused.
 * The first tree to join gives a key its default.
 */
enum ramus_status ramus_squad_join(struct ramus_population *population,
                                   struct ramus_agent agent,
                                   struct ramus_squad squad);

/**
 * Moves an agent back into its crowd's own squad, where it was spawned.
 */
enum ramus_status ramus_squad_leave(struct ramus_population *population, struct ramus_agent agent);

/**
 * The squad that an agent has joined, or all zeros if it is in its crowd's own.
 */
enum ramus_status ramus_squad_of(struct ramus_population *population,
                                 struct ramus_agent agent,
                                 struct ramus_squad *squad);

/**
 * Counts the agents of a squad, and writes up to `capacity` of them to `agents`, in the order in which they tick. With
 * a capacity of 0, `agents` may be NULL.
 */
enum ramus_status ramus_squad_members(struct ramus_population *population,
                                      struct ramus_squad squad,
                                      struct ramus_agent *agents,
                                      size_t capacity,
                                      size_t *count);

/**
 * Reads a `shared` key of a squad. `key` is its name or, to have its type checked, `tokens: int`. Text in the value
 * belongs to the population. So do the parts of a struct or a list, which last until this function is next called for it.
 */
enum ramus_status ramus_squad_get(struct ramus_population *population,
                                  struct ramus_squad squad,
                                  const char *key,
                                  struct ramus_value *value);

/**
 * Writes a `shared` key of a squad, also of one that has no members yet.
 */
enum ramus_status ramus_squad_set(struct ramus_population *population,
                                  struct ramus_squad squad,
                                  const char *key,
                                  struct ramus_value value);

/**
 * Looks up a key or a parameter of the tree, for the functions that end in `_key`. `name` may have a type, as in
 * `target: entity?`, to have it checked. After a reload that takes the key away or changes that type, they refuse it.
 */
enum ramus_status ramus_crowd_find_key(struct ramus_crowd *crowd, const char *name, struct ramus_key *key);

/**
 * As ramus_crowd_get. The parts of a value last until either is next called for that crowd.
 */
enum ramus_status ramus_crowd_get_key(struct ramus_crowd *crowd,
                                      struct ramus_agent agent,
                                      struct ramus_key key,
                                      struct ramus_value *value);

/**
 * As ramus_crowd_set.
 */
enum ramus_status ramus_crowd_set_key(struct ramus_crowd *crowd,
                                      struct ramus_agent agent,
                                      struct ramus_key key,
                                      struct ramus_value value);

/**
 * As ramus_squad_get, with a key that was found in any crowd of the population. The parts of a value last until either
 * is next called for it.
 */
enum ramus_status ramus_squad_get_key(struct ramus_population *population,
                                      struct ramus_squad squad,
                                      struct ramus_key key,
                                      struct ramus_value *value);

/**
 * As ramus_squad_set, with such a key.
 */
enum ramus_status ramus_squad_set_key(struct ramus_population *population,
                                      struct ramus_squad squad,
                                      struct ramus_key key,
                                      struct ramus_value value);

/**
 * As ramus_crowd_tick, with the same events, in up to `most` batches. A tree that writes a shared key has one batch,
 * unless a population gives it more squads. `scheduler` is called once, unless the crowd has never had an agent.
 */
enum ramus_status ramus_crowd_tick_in_batches(struct ramus_crowd *crowd,
                                              void *user,
                                              ramus_duration dt,
                                              size_t most,
                                              ramus_scheduler scheduler);

/**
 * The same for a population: `scheduler` is called for each crowd in turn.
 */
enum ramus_status ramus_population_tick_in_batches(struct ramus_population *population,
                                                   void *user,
                                                   ramus_duration dt,
                                                   size_t most,
                                                   ramus_scheduler scheduler);

/**
 * Ticks the agents of one batch on this thread, and hands `user` to their callbacks. If an answer or a value of theirs
 * is refused, it is the whole tick that returns the error.
 */
enum ramus_status ramus_batch_tick(const struct ramus_batches *batches, size_t index, void *user);

/**
 * Visits what the crowd's scripts sent in the last tick to entities that are no agents, in order. It is gone after the
 * next tick. `user` is handed to `visit`.
 */
enum ramus_status ramus_crowd_mail(struct ramus_crowd *crowd, ramus_mail_visitor visit, void *user);

/**
 * As ramus_crowd_mail, for all crowds of a population.
 */
enum ramus_status ramus_population_mail(struct ramus_population *population, ramus_mail_visitor visit, void *user);

/**
 * How many messages the crowd's scripts have sent that were lost, as when 256 already waited for one agent.
 */
enum ramus_status ramus_crowd_lost_messages(struct ramus_crowd *crowd, uint64_t *count);

/**
 * As ramus_crowd_lost_messages, for all crowds of a population.
 */
enum ramus_status ramus_population_lost_messages(struct ramus_population *population, uint64_t *count);

/**
 * Saves the whole crowd. The bytes open on every engine and platform, and in every later release.
 *
 * The caller owns `*bytes`, and frees them with ramus_bytes_free.
 */
enum ramus_status ramus_crowd_snapshot(struct ramus_crowd *crowd, struct ramus_bytes *bytes);

/**
 * Replaces all agents with those of a snapshot, without calling the game. If the tree is the same, the ids and task
 * handles that the game saved with it are valid. An error leaves the crowd as it was. `carried` may be NULL.
 */
enum ramus_status ramus_crowd_restore(struct ramus_crowd *crowd,
                                      const uint8_t *data,
                                      size_t length,
                                      struct ramus_carried *carried);

/**
 * Saves all crowds of a population, with its squads and the messages on their way.
 *
 * The caller owns `*bytes`, and frees them with ramus_bytes_free.
 */
enum ramus_status ramus_population_snapshot(struct ramus_population *population, struct ramus_bytes *bytes);

/**
 * As ramus_crowd_restore, for a population that has crowds of the same trees in the same order. The ids of the squads
 * that were saved are valid too.
 */
enum ramus_status ramus_population_restore(struct ramus_population *population,
                                           const uint8_t *data,
                                           size_t length,
                                           struct ramus_carried *carried);

/**
 * Saves one agent.
 *
 * The caller owns `*bytes`, and frees them with ramus_bytes_free.
 */
enum ramus_status ramus_crowd_snapshot_agent(struct ramus_crowd *crowd,
                                             struct ramus_agent agent,
                                             struct ramus_bytes *bytes);

/**
 * Adds a saved agent under a new id. Putting that id in its task handles renews them. `carried` may be NULL.
 */
enum ramus_status ramus_crowd_restore_agent(struct ramus_crowd *crowd,
                                            const uint8_t *data,
                                            size_t length,
                                            struct ramus_agent *agent,
                                            struct ramus_carried *carried);

/**
 * Takes an agent out without calling the game, as when it has moved to another crowd with its tasks running.
 */
enum ramus_status ramus_crowd_forget(struct ramus_crowd *crowd, struct ramus_agent agent);

/**
 * Frees bytes from the library, or does nothing if their `data` is NULL.
 */
void ramus_bytes_free(struct ramus_bytes bytes);

/**
 * Visits an agent's active nodes from the top down. `user` is handed to `visit`.
 */
enum ramus_status ramus_crowd_active_path(struct ramus_crowd *crowd,
                                          struct ramus_agent agent,
                                          void (*visit)(void *user, const struct ramus_node *node),
                                          void *user);

/**
 * Turns an agent's trace on or off. The other agents go on at full speed. Events pile up until they are taken.
 */
enum ramus_status ramus_crowd_trace(struct ramus_crowd *crowd, struct ramus_agent agent, bool on);

/**
 * Visits the events since they were last taken, in order, and forgets them. `user` is handed to `visit`.
 */
enum ramus_status ramus_crowd_take_events(struct ramus_crowd *crowd,
                                          void (*visit)(void *user, const struct ramus_event *event),
                                          void *user);

/**
 * As ramus_crowd_take_events, for all crowds of a population.
 */
enum ramus_status ramus_population_take_events(struct ramus_population *population,
                                               void (*visit)(void *user, const struct ramus_event *event),
                                               void *user);

/**
 * Takes the same events as the next piece of a recording. Written one after another to a file, a crowd's pieces
 * are what `ramus view` reads.
 *
 * The caller owns `*bytes`, and frees them with ramus_bytes_free.
 */
enum ramus_status ramus_crowd_take_recording(struct ramus_crowd *crowd, struct ramus_bytes *bytes);

/**
 * As ramus_crowd_take_recording, for all crowds of a population.
 *
 * The caller owns `*bytes`, and frees them with ramus_bytes_free.
 */
enum ramus_status ramus_population_take_recording(struct ramus_population *population, struct ramus_bytes *bytes);

/**
 * Makes a ring that holds at most `capacity` events, of all agents together.
 *
 * The caller owns `*ring`, and frees it with ramus_ring_free.
 */
enum ramus_status ramus_ring_new(size_t capacity, struct ramus_ring **ring);

/**
 * Frees a ring, or does nothing for NULL.
 */
void ramus_ring_free(struct ramus_ring *ring);

/**
 * Takes the events that ramus_crowd_take_events would visit into a ring, which drops its oldest to make room.
 */
enum ramus_status ramus_crowd_take_to_ring(struct ramus_crowd *crowd, struct ramus_ring *ring);

/**
 * As ramus_crowd_take_to_ring, for all crowds of a population.
 */
enum ramus_status ramus_population_take_to_ring(struct ramus_population *population, struct ramus_ring *ring);

/**
 * Gives what a ring holds as a whole recording, for `ramus view`. The ring stays as it is.
 *
 * The caller owns `*bytes`, and frees them with ramus_bytes_free.
 */
enum ramus_status ramus_ring_save(const struct ramus_ring *ring, struct ramus_bytes *bytes);

/**
 * Listens on this port of 127.0.0.1, or on a free one if that is 0. The library must have the feature `live`.
 *
 * The caller owns `*debugger`, and frees it with ramus_debugger_free.
 */
enum ramus_status ramus_debugger_listen(uint16_t port, struct ramus_debugger **debugger);

/**
 * What to give to `ramus attach`, or empty text for NULL. It lasts as long as the debugger.
 */
const char *ramus_debugger_address(const struct ramus_debugger *debugger);

/**
 * Whether a viewer has paused the game, so that the next tick will do nothing but answer it; false for NULL. A game
 * that stops the rest of its world meanwhile must go on ticking its crowds.
 */
bool ramus_debugger_is_paused(const struct ramus_debugger *debugger);

/**
 * Stops listening and drops any viewer, or does nothing for NULL.
 */
void ramus_debugger_free(struct ramus_debugger *debugger);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RAMUS_H */
