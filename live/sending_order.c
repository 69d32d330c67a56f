#include "live/sending_order.h"

#include <stdlib.h>

#include "core/base/units.h"
#include "live/wire.h"

struct linker {
    struct tq_sending_order *order;
    struct tq_error *err;
    size_t current;
    json_t *by_job, *by_name; /* lists of places, rising */
};

static bool note_place(json_t *index, const char *name, size_t place)
{
    if (name && !json_object_get(index, name))
        json_object_set_new(index, name, json_array());
    return !name || json_array_append_new(json_object_get(index, name),
                                          json_integer((json_int_t)place)) == 0;
}

static size_t place_at(const json_t *places, size_t at)
{
    return (size_t)json_integer_value(json_array_get(places, at));
}

/* The latest earlier one, or else the first later one; `count` if there is neither. */
static size_t nearest(const struct linker *linker, const json_t *places)
{
    size_t low = 0, high = json_array_size(places);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (place_at(places, middle) < linker->current)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0)
        return place_at(places, low - 1);
    low += place_at(places, 0) == linker->current;
    return low < json_array_size(places) ? place_at(places, low) : linker->order->count;
}

static int link_by_name(void *self, enum tq_after kind, const char *name, size_t length,
                        bool last_try)
{
    struct linker *linker = self;
    struct tq_job_link link = { kind,
                                nearest(linker, json_object_getn(linker->by_job, name, length)),
                                0 };
    if (link.place == linker->order->count)
        link.place = nearest(linker, json_object_getn(linker->by_name, name, length));
    if (link.place == linker->order->count &&
        !(tq_parse_integer(name, length, &link.id) && link.id > 0))
        return last_try
                   ? tq_bad_input(linker->err,
                                  "after: \"%.*s\" is no other job of the file, and no job's id",
                                  (int)tq_min((int64_t)length, 64), name)
                   : 0;
    return TQ_PUSH(linker->order->jobs[linker->current].links, link)
               ? 1
               : tq_out_of_memory(linker->err);
}

static int link_all(struct linker *linker, const json_t *jobs)
{
    for (size_t place = 0; place < linker->order->count; place++) {
        const json_t *keys = json_object_get(json_array_get(jobs, place), "job");
        char position[TQ_NUMBER_TEXT_SIZE];
        tq_format_integer(position, (int64_t)place + 1);
        if (!note_place(linker->by_job, tq_json_get_text(keys, "job", position), place) ||
            !note_place(linker->by_name, tq_json_get_text(keys, "name", NULL), place))
            return tq_out_of_memory(linker->err);
    }
    for (; linker->current < linker->order->count; linker->current++) {
        const char *after = tq_json_get_text(json_array_get(jobs, linker->current), "after", "");
        if (tq_after_link_all(after, link_by_name, linker, linker->err) < 0)
            return -1;
    }
    return 0;
}

int tq_sending_order_link(struct tq_sending_order *order, const json_t *jobs, struct tq_error *err)
{
    order->count = json_array_size(jobs);
    order->jobs = calloc(order->count, sizeof *order->jobs);
    struct linker linker = { order, err, .by_job = json_object(), .by_name = json_object() };
    int status = order->jobs && linker.by_job && linker.by_name ? link_all(&linker, jobs)
                                                                : tq_out_of_memory(err);
    order->culprit = linker.current;
    json_decref(linker.by_job);
    json_decref(linker.by_name);
    return status;
}

/* Depth first, with a list of its own, since a chain may be long. */
int tq_sending_order_add(struct tq_sending_order *order, size_t start, struct tq_error *err)
{
    if (order->jobs[start].is_ordered)
        return 0;
    TQ_ARRAY(size_t) path = { 0 };
    int status = TQ_PUSH(path, start) ? 0 : tq_out_of_memory(err);
    while (status == 0 && path.count > 0) {
        size_t place = path.items[path.count - 1];
        struct tq_linked_job *job = &order->jobs[place];
        job->is_on_path = true;
        if (job->links_met == job->links.count) {
            job->is_ordered = true;
            path.count--;
            status = TQ_PUSH(order->places, place) ? 0 : tq_out_of_memory(err);
            continue;
        }
        const struct tq_job_link *link = &job->links.items[job->links_met++];
        if (link->id || order->jobs[link->place].is_ordered)
            continue;
        if (order->jobs[link->place].is_on_path) {
            status = tq_bad_input(err, "after: jobs %zu and %zu of the file wait for each other",
                                  link->place + 1, place + 1);
            order->culprit = place;
        } else if (!TQ_PUSH(path, link->place)) {
            status = tq_out_of_memory(err);
        }
    }
    free(path.items);
    return status;
}

void tq_sending_order_free(struct tq_sending_order *order)
{
    for (size_t place = 0; order->jobs && place < order->count; place++)
        free(order->jobs[place].links.items);
    free(order->jobs);
    free(order->places.items);
}
