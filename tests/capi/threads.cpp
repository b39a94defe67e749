// Batches on threads give what one thread does. It uses ramus.hpp, and is given the path of herd.bt.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include <ramus.hpp>

#include "herd.h"

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n%s\n", __LINE__, #condition, ramus_error_message()), exit(1)))
#define OK(call) EXPECT((call) == RAMUS_OK)
#define FAILS(call, status, words) EXPECT((call) == RAMUS_ERROR_##status && strstr(ramus_error_message(), words))

constexpr ramus_duration FRAME = 100'000'000;

struct Counts {
    int calls = 0;
    size_t batches = 0;
};

struct Senses {
    int appetite = 2;

    void feel(ramus_call &, bool, float *, ramus_duration *, herd_optional_entity *, int32_t *grass) const noexcept { *grass += appetite; }
};

// A second base does not lie at the start of its object.
struct Field : Counts, Senses {
    ramus_entity spoiled = 0;

    ramus_answer roam(ramus_call &call, float, herd_optional_vec3, herd_enum_gait *, herd_optional_enum_gait *, herd_optional_vec3 *, int32_t *steps) {
        calls++, *steps += static_cast<int32_t>(call.entity);
        if (call.entity == spoiled) return static_cast<ramus_answer>(7);
        return ++call.state > call.entity % 3 ? RAMUS_SUCCESS : RAMUS_RUNNING;
    }

    ramus_answer call_out(ramus_call &, const char *word) {
        calls += static_cast<int>(strlen(word));
        return RAMUS_SUCCESS;
    }

    herd_optional_enum_gait next(ramus_call &, herd_enum_gait gait, ramus_duration) { return {true, gait}; }

    // It leaves the last batch to the library.
    void schedule(ramus::Batches<Field> all) {
        std::vector<Field> fields(all.size() - 1);
        std::vector<std::thread> threads;
        for (size_t index = 0; index < fields.size(); index++) {
            fields[index].spoiled = spoiled;
            threads.emplace_back([&, index] { OK(all.tick(index, fields[index])); });
        }
        for (std::thread &thread : threads) thread.join();
        for (const Field &field : fields) calls += field.calls;
        FAILS(all.tick(0, *this), RANGE, "has had its tick");
        FAILS(all.tick(all.size(), *this), RANGE, "must be below");
        batches = all.size();
    }
};

static_assert(!std::is_copy_constructible_v<ramus::Crowd<Field>> && std::is_nothrow_move_assignable_v<ramus::Crowd<Field>>);
static_assert(!std::is_copy_assignable_v<ramus::Bytes> && std::is_nothrow_move_constructible_v<ramus::Bytes>);

constexpr herd_host HOST = [] {
    herd_host host{};
    host.roam = host.roam_tick = ramus::method<Field, &Field::roam>;
    host.call = ramus::method<Field, &Field::call_out>;
    host.feel = ramus::method<Field, &Field::feel>;
    host.next = ramus::method<Field, &Field::next>;
    return host;
}();

HERD_DIRECT_HOOKS(bind_direct, HOST);

template <class Ticked>
static std::string play(Ticked &ticked, size_t batches) {
    Field field;
    std::string story;
    for (int frame = 0; frame < 6; frame++) {
        OK(batches > 1 ? ticked.tick_in_batches(field, FRAME, batches) : ticked.tick(field, FRAME));
        OK(ticked.take_events([&](const ramus_event &event) { story += event.text; }));
    }
    EXPECT(!story.empty() && field.batches == (batches > 1 ? batches : 0));
    return story + std::to_string(field.calls);
}

static std::string lone(const ramus_program *program, size_t batches) {
    ramus::Crowd<Field> made, crowd;
    OK(herd_crowd_sheep(program, &HOST, 0, made.out()));
    crowd = std::move(made);
    EXPECT(!made);
    OK(bind_direct(crowd));
    for (ramus_entity entity = 1; entity <= 192; entity++) {
        ramus_agent agent;
        OK(herd_spawn_sheep(crowd, entity, &agent));
        OK(ramus_crowd_trace(crowd, agent, entity % 50 == 0));
    }
    const std::string story = play(crowd, batches);
    ramus::Bytes bytes;
    OK(ramus_crowd_snapshot(crowd, bytes.out()));

    Field field;
    field.spoiled = 70;
    ramus_status status = RAMUS_OK;
    for (int frame = 0; frame < 3 && status == RAMUS_OK; frame++) status = crowd.tick_in_batches(field, FRAME, 3);
    FAILS(status, RANGE, "`Roam` has failed");
    FAILS(ramus_crowd_tick_in_batches(crowd, &field, FRAME, 2, nullptr), NULL, "`scheduler`");
    OK(crowd.reload(field, program));
    return story + std::string(bytes.data(), bytes.data() + bytes.size());
}

static std::string together(ramus_program *program, size_t batches) {
    ramus::Population<Field> population;
    ramus::Crowd<Field> sheep, goats;
    ramus_squad squads[5];
    ramus_key grass, steps;
    ramus_value value;
    OK(ramus_population_new(population.out()));
    OK(herd_crowd_sheep(program, &HOST, 0, sheep.out()));
    OK(herd_crowd_goat(program, &HOST, 0, goats.out()));
    OK(ramus_crowd_find_key(goats, "grass: int", &grass));
    OK(ramus_crowd_find_key(goats, "steps", &steps));
    OK(population.add(sheep));
    OK(population.add(goats));
    OK(bind_direct(goats));
    for (ramus_squad &squad : squads) OK(ramus_squad_add(population, &squad));
    for (ramus_entity entity = 1; entity <= 200; entity++) {
        ramus_agent agent;
        OK(entity <= 10 ? herd_spawn_goat(goats, entity, &agent) : herd_spawn_sheep(sheep, entity, &agent));
        OK(ramus_squad_join(population, agent, squads[entity % 5]));
        OK(ramus_crowd_trace(entity <= 10 ? goats : sheep, agent, entity % 50 == 1));
    }
    OK(ramus_squad_set_key(population, squads[2], grass, ramus_int_value(1000)));
    FAILS(ramus_squad_get_key(population, squads[2], steps, &value), UNKNOWN_NAME, "`shared` key `steps`");
    const std::string story = play(population, batches);
    Field field;
    FAILS(goats.tick_in_batches(field, FRAME, 2), POPULATION, "ramus_population_tick_in_batches");
    OK(population.reload(field, &program, 1));
    OK(ramus_squad_get_key(population, squads[2], grass, &value));
    EXPECT(value.as.integer > 1000 && value.as.integer < 1100 && value.as.integer % 4 == 0);
    OK(population.mail([](const ramus_mail &) { EXPECT(!"the script sends none"); }));
    ramus::Ring ring;
    ramus::Bytes bytes;
    OK(ramus_ring_new(100, ring.out()));
    OK(population.tick(field, FRAME));
    OK(ramus_population_take_to_ring(population, ring));
    OK(ramus_ring_save(ring, bytes.out()));
    return story + std::string(bytes.data(), bytes.data() + bytes.size());
}

int main(int argc, char **argv) {
    ramus::Program program;
    OK(ramus_compile(argv[argc - 1], 0, nullptr, nullptr, program.out()));
    EXPECT(lone(program, 1) == lone(program, 3));
    EXPECT(together(program, 1) == together(program, 3));
}
