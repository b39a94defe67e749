// Two sentries and an intruder. It prints what the first sentry does, and why.
//
//     fort [--interpret] [--save FILE | --load FILE]
//
// --save writes a snapshot in the middle of the game, and --load plays on from there.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <ramus.hpp>

#include "sentry.h"

namespace {

constexpr ramus_duration FRAME = 100'000'000;
constexpr int SAVED_FRAME = 20;

void check(ramus_status status) {
    if (status != RAMUS_OK) {
        std::fprintf(stderr, "%s\n", ramus_error_message());
        std::exit(1);
    }
}

// What an engine calls a latent action: it runs over many frames, and reports back when it is done.
struct Walk {
    ramus_task task;
    int frames_left;
};

struct World {
    sentry_optional_entity intruder{};
    std::vector<Walk> walks;

    void move(ramus_crowd *crowd) {
        for (Walk &walk : walks) {
            if (--walk.frames_left == 0) check(ramus_crowd_finish(crowd, walk.task, RAMUS_SUCCESS));
        }
        walks.erase(std::remove_if(walks.begin(), walks.end(), [](Walk walk) { return walk.frames_left <= 0; }),
                    walks.end());
    }

    // The script's externs.

    ramus_answer walk(ramus_call &call, ramus_vec3 to) {
        walks.push_back({call.task, 2 + static_cast<int>(to.x)});
        return RAMUS_WAITING;
    }

    ramus_answer walk_abort(ramus_call &call, ramus_vec3) {
        for (Walk &walk : walks) {
            if (walk.task.agent.slot == call.agent.slot) walk.frames_left = 0;
        }
        return RAMUS_FAILURE;
    }

    ramus_answer aim(ramus_call &call, ramus_entity) {
        call.state = 6;
        return RAMUS_RUNNING;
    }

    ramus_answer aim_tick(ramus_call &call, ramus_entity) { return --call.state == 0 ? RAMUS_SUCCESS : RAMUS_RUNNING; }

    ramus_answer aim_abort(ramus_call &call, ramus_entity) {
        call.state = 2;
        return RAMUS_RUNNING;
    }

    ramus_answer shoot(ramus_call &, ramus_entity, int32_t *arrows) {
        *arrows -= 1;
        return RAMUS_SUCCESS;
    }

    ramus_answer doze(ramus_call &) { return RAMUS_WAITING; }

    ramus_answer doze_message(ramus_call &, sentry_message message) {
        return message == SENTRY_MESSAGE_BELL ? RAMUS_SUCCESS : RAMUS_UNCHANGED;
    }

    void look(ramus_call &, sentry_optional_entity *seen) const { *seen = intruder; }

    ramus_vec3 armoury(ramus_call &) const { return {1, 0, 0}; }
};

constexpr sentry_host HOST = [] {
    sentry_host host{};
    host.walk = ramus::method<World, &World::walk>;
    host.walk_abort = ramus::method<World, &World::walk_abort>;
    host.aim = ramus::method<World, &World::aim>;
    host.aim_tick = ramus::method<World, &World::aim_tick>;
    host.aim_abort = ramus::method<World, &World::aim_abort>;
    host.shoot = ramus::method<World, &World::shoot>;
    host.doze = ramus::method<World, &World::doze>;
    host.doze_message = ramus::method<World, &World::doze_message>;
    host.look = ramus::method<World, &World::look>;
    host.armoury = ramus::method<World, &World::armoury>;
    return host;
}();

SENTRY_DIRECT_HOOKS(bind_direct, HOST);

ramus::Program load_program([[maybe_unused]] bool interpret) {
    ramus::Program program;
#ifdef SCRIPT
    check(ramus_compile(SCRIPT, interpret ? RAMUS_INTERPRET : 0, nullptr, nullptr, program.out()));
#else
    check(ramus_program_from_object(&sentry_object_sentry, program.out()));
#endif
    return program;
}

// Nobody walks in the saved frame. A game that saves at any time stores its task handles beside the snapshot.
void save(ramus_crowd *crowd, const std::string &path) {
    ramus::Bytes bytes;
    check(ramus_crowd_snapshot(crowd, bytes.out()));
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char *>(bytes.data()), bytes.size());
}

void load(ramus_crowd *crowd, const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    check(ramus_crowd_restore(crowd, bytes.data(), bytes.size(), nullptr));
}

} // namespace

int main(int argc, char **argv) {
    const std::vector<std::string> args(argv + 1, argv + argc);
    const auto has = [&](const char *flag) { return std::count(args.begin(), args.end(), flag) > 0; };

    ramus::Crowd<World> crowd;
    check(sentry_crowd_sentry(load_program(has("--interpret")), &HOST, 7, crowd.out()));
    check(bind_direct(crowd));

    ramus_agent first, second;
    check(sentry_spawn_sentry(crowd, 1, {3, 0, 0}, &first));
    check(sentry_spawn_sentry(crowd, 2, {1, 0, 0}, &second));
    check(ramus_crowd_trace(crowd, first, true));
    if (has("--load")) load(crowd, args.back());

    World world;
    for (int frame = has("--load") ? SAVED_FRAME : 0; frame < 60; frame++) {
        if (frame == SAVED_FRAME && has("--save")) save(crowd, args.back());
        if (frame == 8) check(sentry_send(crowd, first, SENTRY_MESSAGE_BELL));
        if (frame == 16) check(sentry_set_alert(crowd, ramus_agent{}, SENTRY_ALERT_ALARMED));
        world.intruder = {frame >= 15 && frame < 42, 999};
        world.move(crowd);
        check(crowd.tick(world, FRAME));
        check(crowd.take_events([](const ramus_event &event) { std::puts(event.text); }));
    }

    int32_t arrows = 0;
    check(sentry_get_arrows(crowd, second, &arrows));
    std::printf("the second sentry has %d arrows\n", arrows);
    check(crowd.remove(world, second));
}
