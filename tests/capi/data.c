/* Structs and lists through a generated header and as dynamic values, on each engine and from an object.
 * It is given the path of tests/embedding/squad.bt, and a number of further fights, which must allocate nothing. */

#include <stdio.h>
#include <stdlib.h>

#include "squad.h"

#define EXPECT(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n%s\n%s\n", __LINE__, #condition, heard, ramus_error_message()), exit(1)))
#define OK(call) EXPECT((call) == RAMUS_OK)
#define FAILS(call, status, words) EXPECT((call) == RAMUS_ERROR_##status && strstr(ramus_error_message(), words))

static char heard[256];

static ramus_answer attack(void *user, ramus_call *call, squad_struct_contact whom, squad_struct_orders orders,
                           squad_list_int_3 *route) {
    (void)user, (void)call;
    EXPECT(orders.posts.items[0].y == -2 && orders.grid.count == 2 && !orders.grid.items[0].items[1].some);
    route->items[route->count++] = (int32_t)whom.who;
    return RAMUS_WAITING;
}

static void look(void *user, ramus_call *call, squad_list_struct_contact_4 known, squad_optional_struct_contact *target) {
    (void)user, (void)call;
    target->some = known.count > 0;
    if (target->some) target->value = known.items[known.count - 1];
}

static squad_list_struct_contact_2 rivals(void *user, ramus_call *call, squad_list_struct_contact_4 among, float least) {
    squad_list_struct_contact_2 found;
    (void)user, (void)call;
    found.count = 0;
    for (size_t at = 0; at < among.count; at++)
        if (among.items[at].threat >= least) found.items[found.count++] = among.items[at];
    return found;
}

static void log_line(void *user, ramus_call *call, const char *line) {
    (void)user, (void)call;
    strcat(heard, line);
}

static void play(ramus_program *program, int fights) {
    static const squad_host host = {.log = log_line, .attack = attack, .look = look, .rivals = rivals};
    squad_list_struct_contact_4 contacts = {2, {{2, 0.5f, {false, SQUAD_RANK_PRIVATE}}, {3, 1, {true, SQUAD_RANK_CAPTAIN}}}};
    squad_list_int_3 route = {2, {4, 5}};
    ramus_value field = ramus_entity_value(7), value = ramus_struct_value(&field, 1);
    ramus_crowd *crowd;
    ramus_agent agent;
    heard[0] = 0;
    OK(squad_crowd_fight(program, &host, 0, &crowd));
    OK(squad_spawn_fight(crowd, 1, route, &agent));
    OK(squad_set_contacts(crowd, agent, contacts));
    for (int frame = 0; frame < 3; frame++) OK(ramus_crowd_tick(crowd, NULL, 1000));
    EXPECT(strcmp(heard, "[Contact(who: entity(3), threat: 1.0, rank: Captain)] none") == 0);
    OK(squad_get_route(crowd, agent, &route));
    EXPECT(route.count == 3 && route.items[1] == 5 && route.items[2] == 3);

    for (int fight = 0; fight < fights; fight++) {
        heard[0] = 0;
        contacts.items[1].threat += 1;
        OK(squad_set_contacts(crowd, agent, contacts));
        for (int frame = 0; frame < 3; frame++) OK(ramus_crowd_tick(crowd, NULL, 1000));
        EXPECT(strstr(heard, "Captain"));
    }

    route.count = 4;
    FAILS(squad_set_route(crowd, agent, route), TOO_MANY, "cannot hold 4 values");
    FAILS(ramus_crowd_set(crowd, agent, "route", ramus_list_value(NULL, 1)), NULL, "`values`");
    FAILS(ramus_crowd_set(crowd, agent, "route", ramus_list_value(&field, 1)), WRONG_TYPE, "`route[0]`");
    FAILS(ramus_crowd_set(crowd, agent, "target", ramus_struct_value(NULL, 0)), WRONG_TYPE, "needs the field `who`");
    OK(ramus_crowd_set(crowd, agent, "target", value));
    OK(ramus_crowd_get(crowd, agent, "target", &value));
    EXPECT(value.kind == RAMUS_KIND_STRUCT && value.as.parts.count == 3);
    EXPECT(value.as.parts.values[0].as.entity == 7 && value.as.parts.values[1].as.real == 0.5f);
    OK(ramus_crowd_free(crowd));
    ramus_program_free(program);
}

int main(int argc, char **argv) {
    ramus_program *programs[3];
    OK(ramus_compile(argv[1], 0, NULL, NULL, &programs[0]));
    OK(ramus_compile(argv[1], RAMUS_INTERPRET, NULL, NULL, &programs[1]));
    OK(ramus_program_from_object(&squad_object_fight, &programs[2]));
    for (int index = 0; index < 3; index++) play(programs[index], atoi(argv[argc - 1]));
    return 0;
}
