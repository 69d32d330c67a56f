#include "live/pbs/job_members.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/units.h"
#include "live/pbs/ids.h"

/* The latest attempts of a stretch of instances. They are kept as text, which takes a sixth of the
 * room. */
struct latest {
    int64_t first, count;
    uint32_t *text_of; /* counted from 1; 0 if there is no attempt */
    TQ_ARRAY(char *) texts;
};

static int64_t length_of(struct tq_pbs_range range)
{
    return (range.last - range.first) / range.step + 1;
}

int64_t tq_pbs_instance_of(const json_t *indices, int64_t index)
{
    int64_t before = 0;
    for (size_t i = 0; i < json_array_size(indices); i++) {
        struct tq_pbs_range range = tq_pbs_range_at(indices, i);
        int64_t steps = (index - range.first) / range.step;
        if (steps >= 0 && steps < length_of(range) && range.first + steps * range.step == index)
            return before + steps;
        before += length_of(range);
    }
    return -1;
}

void tq_pbs_add_details(json_t *job, json_t *attempt)
{
    json_object_set(job, "outputs", json_object_get(attempt, "outputs"));
    json_object_set(job, "pid", json_object_get(json_object_get(attempt, "used"), "pid"));
}

static const char *const keys_of_attempts[] = {
    "state",  "outcome", "message", "exit_code", "signal",
    "end_ms", "nodes",   "used",    "start_ms",  "eligible_ms",
};

static void take_attempt(json_t *member, json_t *attempt)
{
    for (size_t i = 0; i < TQ_COUNT_OF(keys_of_attempts); i++)
        json_object_set(member, keys_of_attempts[i], json_object_get(attempt, keys_of_attempts[i]));
    json_object_set(member, "last_start_ms", json_object_get(attempt, "start_ms"));
    if (tq_json_says(attempt, "state", "stopping"))
        tq_json_put_flag(member, "is_ending", true);
    tq_pbs_add_details(member, attempt);
}

static void leave_unstarted(json_t *member, json_t *array)
{
    bool is_over = tq_json_says(array, "state", "finished") || tq_json_get_flag(array, "is_ending");
    bool is_held = tq_json_says(array, "state", "held");
    tq_json_put_text(member, "state", is_over ? "finished" : is_held ? "held" : "waiting");
    tq_json_put_text(member, "outcome", is_over ? "cancelled" : NULL);
    json_object_set(member, "end_ms", json_object_get(array, "end_ms"));
}

static bool will_run_again(const json_t *array, const json_t *attempt)
{
    return tq_json_says(attempt, "state", "finished") && !tq_json_get_flag(attempt, "is_final") &&
           !tq_json_says(array, "state", "finished");
}

json_t *tq_pbs_member(json_t *array, int64_t index, json_t *attempt)
{
    static const char *const keys_of_arrays[] = { "indices", "instances", "attempts",
                                                  "last_start_ms", "is_ending" };
    json_t *member = json_copy(array);
    for (size_t i = 0; i < TQ_COUNT_OF(keys_of_arrays); i++)
        json_object_del(member, keys_of_arrays[i]);
    for (size_t i = 0; i < TQ_COUNT_OF(keys_of_attempts); i++)
        json_object_del(member, keys_of_attempts[i]);
    tq_json_put_number(member, "index", index);
    json_object_set_new(member, "name",
                        json_sprintf("%s-%" PRId64, tq_json_get_text(array, "name", ""), index));
    if (json_object_get(attempt, "start_ms"))
        json_object_set(member, "attempts", json_object_get(attempt, "attempt"));
    if (attempt && !will_run_again(array, attempt))
        take_attempt(member, attempt);
    else
        leave_unstarted(member, array);
    return member;
}

static int note_attempt(void *self, json_t *attempt, struct tq_refusal *refusal)
{
    struct latest *latest = self;
    int64_t from = tq_json_get_number(attempt, "instance", 0) - latest->first;
    int64_t to = tq_min(from + tq_json_get_number(attempt, "count", 1), latest->count);
    from = tq_max(from, 0);
    if (from >= to)
        return 0;
    char *text = json_dumps(attempt, JSON_COMPACT);
    if (!text || !TQ_PUSH(latest->texts, text)) {
        free(text);
        return tq_out_of_memory(&refusal->error);
    }
    for (int64_t i = from; i < to; i++)
        latest->text_of[i] = (uint32_t)latest->texts.count;
    return 0;
}

static int visit_member(json_t *array, int64_t index, const struct latest *latest, int64_t place,
                        tq_item_visitor *visit, void *self, struct tq_refusal *refusal)
{
    uint32_t text = latest->text_of[place];
    json_t *attempt = text ? json_loads(latest->texts.items[text - 1], 0, NULL) : NULL;
    json_t *member = !text || attempt ? tq_pbs_member(array, index, attempt) : NULL;
    int status = member ? visit(self, member, refusal) : tq_out_of_memory(&refusal->error);
    json_decref(member);
    json_decref(attempt);
    return status;
}

static int visit_all(json_t *array, const struct latest *latest, tq_item_visitor *visit, void *self,
                     struct tq_refusal *refusal)
{
    const json_t *indices = json_object_get(array, "indices");
    int64_t place = 0;
    for (size_t i = 0; i < json_array_size(indices); i++) {
        struct tq_pbs_range range = tq_pbs_range_at(indices, i);
        for (int64_t k = 0; k < length_of(range); k++)
            if (visit_member(array, range.first + k * range.step, latest, place++, visit, self,
                             refusal) != 0)
                return -1;
    }
    return 0;
}

int tq_pbs_visit_members(struct tq_client *client, json_t *array, int64_t index,
                         tq_item_visitor *visit, void *self, struct tq_refusal *refusal)
{
    const json_t *indices = json_object_get(array, "indices");
    struct latest latest = { 0 };
    if (index != TQ_PBS_NO_INDEX)
        latest = (struct latest){ .first = tq_pbs_instance_of(indices, index), .count = 1 };
    for (size_t i = 0; index == TQ_PBS_NO_INDEX && i < json_array_size(indices); i++)
        latest.count += length_of(tq_pbs_range_at(indices, i));
    latest.text_of = calloc((size_t)latest.count + 1, sizeof *latest.text_of);
    if (!latest.text_of)
        return tq_out_of_memory(&refusal->error);
    json_t *request = json_pack("{ss sO}", "op", "attempts", "job", json_object_get(array, "id"));
    int status = tq_client_list(client, request, "attempts", note_attempt, &latest, refusal);
    if (status == 0)
        status = index == TQ_PBS_NO_INDEX
                     ? visit_all(array, &latest, visit, self, refusal)
                     : visit_member(array, index, &latest, 0, visit, self, refusal);
    for (size_t i = 0; i < latest.texts.count; i++)
        free(latest.texts.items[i]);
    free(latest.texts.items);
    free(latest.text_of);
    return status;
}
