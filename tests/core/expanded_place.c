/* What is free on each node, now and in the plan. */
#include <string.h>

#include "tests/core/expanded.h"

static void add_vnodes(struct tq_resources *room, const struct unit *unit, int count)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        room->of[r] += count * unit->task->request.each.of[r];
}

void rooms_apply(struct node_rooms *rooms, const struct unit *unit, int sign)
{
    for (int node = 0; node < EXPANDED_NODES; node++)
        add_vnodes(&rooms->on[node], unit, sign * unit->vnodes_on[node]);
}

struct node_rooms rooms_when_empty(const struct expanded *twin)
{
    struct node_rooms rooms = twin->capacity;
    for (int node = 0; node < EXPANDED_NODES; node++)
        if (twin->is_closed[node])
            rooms.on[node].of[TQ_MILLICORES] = 0;
    return rooms;
}

static int64_t planned_end_ms(const struct expanded *twin, const struct unit *unit)
{
    int64_t end_ms = unit->start_ms + unit->task->limit_ms;
    return tq_max(unit->state == UNIT_STOPPING ? tq_min(end_ms, unit->stop_ms) : end_ms,
                  twin->now_ms + 1);
}

struct node_rooms rooms_planned_at(struct expanded *twin, int64_t time_ms)
{
    struct node_rooms rooms = rooms_when_empty(twin);
    for (struct unit *unit = twin->units; unit < end_of_units(twin); unit++)
        if (unit_holds_nodes(unit) && planned_end_ms(twin, unit) > time_ms)
            rooms_apply(&rooms, unit, -1);
    return rooms;
}

struct node_rooms rooms_now(struct expanded *twin)
{
    return rooms_planned_at(twin, twin->now_ms);
}

bool room_holds_vnode(const struct tq_resources *room, const struct unit *unit)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (room->of[r] < unit->task->request.each.of[r])
            return false;
    return true;
}

static bool place_vnode(struct unit *unit, struct node_rooms *rooms, const struct unit *first,
                        struct node_rooms *later)
{
    for (int node = 0; node < EXPANDED_NODES; node++) {
        if (!room_holds_vnode(&rooms->on[node], unit) ||
            (unit->task->request.apart && unit->vnodes_on[node]))
            continue;
        add_vnodes(&later->on[node], unit, -1);
        if (!first || rooms_hold(*later, first)) {
            add_vnodes(&rooms->on[node], unit, -1);
            unit->vnodes_on[node]++;
            return true;
        }
        add_vnodes(&later->on[node], unit, 1);
    }
    return false;
}

bool expanded_place(struct unit *unit, struct node_rooms rooms, const struct unit *first,
                    struct node_rooms later)
{
    memset(unit->vnodes_on, 0, sizeof unit->vnodes_on);
    for (uint32_t vnode = 0; vnode < unit->task->request.vnodes; vnode++)
        if (!place_vnode(unit, &rooms, first, &later))
            return false;
    return true;
}

bool rooms_hold(struct node_rooms rooms, const struct unit *unit)
{
    struct unit copy = *unit;
    return expanded_place(&copy, rooms, NULL, rooms);
}

struct booking expanded_book(struct expanded *twin, const struct unit *unit)
{
    struct booking booking = { unit, TQ_NEVER_MS };
    for (struct unit *other = twin->units; other < end_of_units(twin); other++) {
        int64_t end_ms = planned_end_ms(twin, other);
        if (unit_holds_nodes(other) && end_ms < booking.start_ms &&
            rooms_hold(rooms_planned_at(twin, end_ms), unit))
            booking.start_ms = end_ms;
    }
    return booking;
}
