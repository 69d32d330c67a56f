#include "analysis/json.h"

#include <string.h>

#include "analysis/demand.h"
#include "workloads/span.h"

/* As many digits as every double holds, so that 0.1 is not written with a tail. */
#define DIGITS 15
#define LARGEST_WHOLE 1e15

json_t *tq_json_count(size_t count)
{
    return json_integer((json_int_t)count);
}

json_t *tq_json_number(double value)
{
    if (isnan(value))
        return json_null();
    if (fabs(value) < LARGEST_WHOLE && value == floor(value))
        return json_integer((json_int_t)value);
    return json_real(value);
}

json_t *tq_json_seconds(double duration_ms)
{
    return tq_json_number(duration_ms / TQ_SECOND_MS);
}

json_t *tq_json_text(const char *text)
{
    json_t *string = json_string(text);
    return string ? string
                  : json_string(tq_span_excerpt((struct tq_span){ text, strlen(text) }).text);
}

json_t *tq_json_estimate(struct tq_estimate estimate)
{
    return json_pack("{so so so}", "mean", tq_json_number(estimate.mean), "low",
                     tq_json_number(estimate.low), "high", tq_json_number(estimate.high));
}

json_t *tq_json_distribution(const struct tq_distribution *values, double unit)
{
    json_t *object = json_object();
    object = tq_json_set(object, "mean", tq_json_number(values->mean / unit));
    object = tq_json_set(object, "median", tq_json_number(values->median / unit));
    object = tq_json_set(object, "p95", tq_json_number(values->p95 / unit));
    object = tq_json_set(object, "p99", tq_json_number(values->p99 / unit));
    return tq_json_set(object, "max", tq_json_number(values->max / unit));
}

json_t *tq_json_outcomes(const size_t outcomes[TQ_OUTCOME_COUNT])
{
    json_t *object = json_object();
    for (enum tq_outcome outcome = TQ_OUTCOME_COMPLETED; outcome < TQ_OUTCOME_COUNT; outcome++)
        object = tq_json_set(object, tq_outcome_name(outcome), tq_json_count(outcomes[outcome]));
    return object;
}

json_t *tq_json_shares(const double shares[TQ_RESOURCE_COUNT])
{
    json_t *object = json_object();
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        object =
            tq_json_set(object, tq_resource_labels[resource].key, tq_json_number(shares[resource]));
    return object;
}

json_t *tq_json_amounts(const double amounts[TQ_RESOURCE_COUNT])
{
    json_t *object = json_object();
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++) {
        const struct tq_resource_label *label = &tq_resource_labels[resource];
        object = tq_json_set(object, label->unit_key,
                             tq_json_number(amounts[resource] / label->per_unit));
    }
    return object;
}

static json_t *unless_failed(json_t *container, int status)
{
    if (status == 0)
        return container;
    json_decref(container);
    return NULL;
}

json_t *tq_json_append(json_t *array, json_t *item)
{
    return unless_failed(array, json_array_append_new(array, item));
}

json_t *tq_json_set(json_t *object, const char *key, json_t *value)
{
    return unless_failed(object, json_object_set_new(object, key, value));
}

json_t *tq_json_merge(json_t *object, json_t *more)
{
    return unless_failed(object, json_object_update_new(object, more));
}

int tq_json_write(json_t *document, FILE *out, struct tq_error *err)
{
    /* Escaping all but ASCII keeps C1 control characters from a terminal. */
    size_t flags = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DIGITS);
    bool failed = !document || (json_dumpf(document, out, flags) < 0 && !ferror(out));
    json_decref(document);
    if (failed)
        return tq_out_of_memory(err);
    fputc('\n', out);
    return 0;
}

json_t *tq_json_job(const struct tq_trace *trace, size_t row)
{
    char buffer[TQ_NUMBER_TEXT_SIZE];
    return json_string(tq_trace_job_id(trace, &trace->jobs.items[row], buffer));
}
