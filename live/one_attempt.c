#include "live/one_attempt.h"

#include "core/base/units.h"

json_t *tq_fetch_attempt(struct tq_client *client, int64_t job, int64_t id, bool with_samples,
                         struct tq_refusal *refusal)
{
    json_t *page = tq_client_call(client,
                                  json_pack("{s:s, s:[I], s:b}", "op", "attempts", "ids",
                                            (json_int_t)id, "with_samples", with_samples),
                                  refusal);
    if (!page)
        return NULL;
    json_t *attempt = json_incref(json_array_get(json_object_get(page, "attempts"), 0));
    json_decref(page);
    if (attempt && tq_json_get_number(attempt, "job", 0) == job)
        return attempt;
    json_decref(attempt);
    (void)tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB, "job %lld has no attempt with the id %lld",
                    (long long)job, (long long)id);
    return NULL;
}

/* Pages grow, since the one that is wanted is most often the first. */
int64_t tq_find_latest_attempt(struct tq_client *client, int64_t job, tq_attempt_test *passes,
                               const void *self, struct tq_refusal *refusal)
{
    int64_t id = 0, next = INT64_MAX;
    for (int64_t count = 1; !id && next; count = tq_min(4 * count, TQ_PAGE_LENGTH)) {
        json_t *page = tq_client_call(client,
                                      json_pack("{s:s, s:I, s:I, s:I}", "op", "attempts", "job",
                                                (json_int_t)job, "latest", (json_int_t)count,
                                                "before", (json_int_t)next),
                                      refusal);
        if (!page)
            return -1;
        const json_t *attempts = json_object_get(page, "attempts");
        for (size_t i = 0; !id && i < json_array_size(attempts); i++) {
            const json_t *attempt = json_array_get(attempts, i);
            if (json_object_get(attempt, "start_ms") && (!passes || passes(self, attempt)))
                id = tq_json_get_number(attempt, "id", 0);
        }
        next = tq_json_get_number(page, "next", 0);
        json_decref(page);
    }
    return id;
}
