#include "live/slurm/terms.h"

#include "config/utf8.h"
#include "live/wire.h"

#define MOST_NAME_BYTES 255

/* Slurm takes any bytes for a name, and twinq only short lines of UTF-8. */
static void put_name(json_t *keys, const char *key, struct tq_span text)
{
    char name[MOST_NAME_BYTES + 1];
    size_t length =
        text.length <= MOST_NAME_BYTES ? text.length : tq_utf8_cut(text.text, MOST_NAME_BYTES);
    for (size_t at = 0; at < length; at++) {
        bool is_control = (unsigned char)text.text[at] < ' ' || text.text[at] == '\x7f';
        name[at] = *(is_control ? "?" : &text.text[at]);
    }
    name[length] = '\0';
    tq_json_put_text(keys, key, name);
}

/* Of "matlab:2,ansys@db", or with the older "matlab*2". */
static void put_licences(struct tq_slurm_terms *terms)
{
    struct tq_span list = tq_log_span(terms->job->request.licences);
    if (tq_log_has(list, '|')) {
        terms->left_out = "one of several licences";
        list = tq_log_cut(&list, '|');
    }
    json_t *licences = list.length > 0 ? json_object() : NULL;
    while (list.length > 0) {
        struct tq_span item = tq_log_cut(&list, tq_log_has(list, ';') ? ';' : ',');
        struct tq_span name = tq_log_cut(&item, tq_log_has(item, '*') ? '*' : ':');
        int64_t count = item.length > 0 ? tq_log_count(item) : 1;
        count += json_integer_value(json_object_getn(licences, name.text, name.length));
        if (count > 0)
            json_object_setn_new(licences, name.text, name.length, json_integer(count));
    }
    if (json_object_size(licences) > 0)
        json_object_set(terms->keys, "licences", licences);
    json_decref(licences);
}

static void put_times(json_t *keys, const struct tq_slurm_listed_job *job)
{
    if (job->limit_ms == TQ_UNLIMITED_MS)
        tq_json_put_text(keys, "limit", "unlimited");
    else if (job->limit_ms > 0)
        tq_json_put_number(keys, "limit", tq_divide_up(job->limit_ms, TQ_SECOND_MS));
    /* That is how squeue shows --begin, and the pause after a job is requeued. */
    if (job->stage == TQ_SLURM_WAITING && job->eligible_ms > job->submit_ms)
        tq_json_put_number(keys, "hold_until", job->eligible_ms / TQ_SECOND_MS);
}

json_t *tq_slurm_nearest_terms(const struct tq_slurm_listed_job *job, const char **left_out)
{
    struct tq_slurm_terms terms = { job, json_object(), .gpu_model = { "", 0 } };
    struct tq_span partitions = tq_log_span(job->partition);
    put_name(terms.keys, "name", tq_log_span(job->name));
    put_name(terms.keys, "user", tq_log_span(job->user));
    put_name(terms.keys, "account", tq_log_span(job->account));
    put_name(terms.keys, "queue", tq_log_cut(&partitions, ','));
    put_name(terms.keys, "qos", tq_log_span(job->qos));
    if (job->request.nice != 0)
        tq_json_put_number(terms.keys, "priority", -job->request.nice);
    put_times(terms.keys, job);
    if (!job->request.is_requeueable || !job->is_batch)
        json_object_set_new(terms.keys, "rerunnable", json_false());
    put_licences(&terms);
    tq_slurm_put_size(&terms);
    if (!tq_slurm_put_choice_of_nodes(&terms)) {
        json_decref(terms.keys);
        return NULL;
    }
    *left_out = job->leader_id ? "a start together with its other components" : terms.left_out;
    return terms.keys;
}

json_t *tq_slurm_job_terms(const struct tq_slurm_listed_job *job, struct tq_error *err)
{
    const char *left_out = NULL;
    json_t *keys = tq_slurm_nearest_terms(job, &left_out);
    if (keys && !left_out)
        return keys;
    (void)(keys ? tq_bad_input(err, "twinq has no way to ask for %s", left_out)
                : tq_out_of_memory(err));
    json_decref(keys);
    return NULL;
}
