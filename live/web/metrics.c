/* The surveyor's census in Prometheus's text format, version 0.0.4. */
#include <stdio.h>
#include <stdlib.h>

#include "config/text_stream.h"
#include "core/base/array.h"
#include "core/base/units.h"
#include "core/version.h"
#include "live/web/survey_views.h"

#define MIB_BYTES 1048576.0

struct label {
    const char *name, *value;
};

struct exposition {
    FILE *out;
    const char *metric; /* the last that was begun */
};

static void begin(struct exposition *text, const char *metric, const char *type, const char *help)
{
    text->metric = metric;
    fprintf(text->out, "# HELP twinq_%s %s\n# TYPE twinq_%s %s\n", metric, help, metric, type);
}

static void write_label(FILE *out, char before, struct label label)
{
    fprintf(out, "%c%s=\"", before, label.name);
    for (const char *at = label.value; *at; at++) {
        if (*at == '\n' || *at == '"' || *at == '\\')
            fputc('\\', out);
        fputc(*at == '\n' ? 'n' : *at, out);
    }
    fputc('"', out);
}

static void sample(const struct exposition *text, const struct label *labels, size_t label_count,
                   double value)
{
    fprintf(text->out, "twinq_%s", text->metric);
    for (size_t i = 0; i < label_count; i++)
        write_label(text->out, i == 0 ? '{' : ',', labels[i]);
    fprintf(text->out, "%s %.16g\n", label_count ? "}" : "", value);
}

static double number(const json_t *object, const char *key)
{
    return (double)tq_json_get_number(object, key, 0);
}

static void write_queues(struct exposition *text, json_t *queues)
{
    const char *queue, *state;
    json_t *counts, *count;
    begin(text, "jobs", "gauge", "Unfinished jobs, by queue and state.");
    json_object_foreach(queues, queue, counts)
    {
        json_object_foreach(json_object_get(counts, "jobs"), state, count)
        {
            sample(text, (struct label[]){ { "queue", queue }, { "state", state } }, 2,
                   json_number_value(count));
        }
    }
    begin(text, "oldest_wait_seconds", "gauge",
          "How long ago the oldest waiting job was submitted or let go; 0 if none waits.");
    json_object_foreach(queues, queue, counts)
    {
        sample(text, &(struct label){ "queue", queue }, 1,
               number(counts, "oldest_wait_ms") / TQ_SECOND_MS);
    }
}

static void write_counters(struct exposition *text, const json_t *census)
{
    const char *outcome;
    json_t *count;
    begin(text, "jobs_submitted_total", "counter", "Jobs that were accepted.");
    sample(text, NULL, 0, number(census, "submitted"));
    begin(text, "attempts_started_total", "counter", "Attempts that were started.");
    sample(text, NULL, 0, number(census, "started"));
    begin(text, "jobs_finished_total", "counter", "Jobs that have finished, by outcome.");
    json_object_foreach(json_object_get(census, "finished"), outcome, count)
    {
        sample(text, &(struct label){ "outcome", outcome }, 1, json_number_value(count));
    }
}

static void write_nodes(struct exposition *text, const json_t *nodes)
{
    begin(text, "nodes", "gauge", "Nodes, by health and power.");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *kind = json_array_get(nodes, i);
        struct label labels[] = { { "health", tq_json_get_text(kind, "health", "") },
                                  { "power", tq_json_get_text(kind, "power", "") } };
        sample(text, labels, TQ_COUNT_OF(labels), number(kind, "count"));
    }
}

static void write_amounts(const struct exposition *text, const json_t *amounts, const char *prefix,
                          const char *whose)
{
    static const struct {
        const char *key, *unit, *words;
        double times, over;
    } resources[] = {
        { "millicores", "cores", "Cores", 1, TQ_MILLI },
        { "memory_mib", "memory_bytes", "Memory", MIB_BYTES, 1 },
        { "disk_mib", "disk_bytes", "Scratch disk", MIB_BYTES, 1 },
        { "milligpus", "gpus", "GPUs", 1, TQ_MILLI },
    };
    for (size_t r = 0; r < TQ_COUNT_OF(resources); r++) {
        char metric[64], help[128];
        snprintf(metric, sizeof metric, "%s_%s", prefix, resources[r].unit);
        snprintf(help, sizeof help, "%s %s.", resources[r].words, whose);
        struct exposition own = *text;
        begin(&own, metric, "gauge", help);
        sample(&own, NULL, 0,
               number(amounts, resources[r].key) * resources[r].times / resources[r].over);
    }
}

static void write_census(struct exposition *text, const json_t *census)
{
    begin(text, "build_info", "gauge", "Always 1, with the version of twinq.");
    sample(text, &(struct label){ "version", TQ_VERSION }, 1, 1);
    write_queues(text, json_object_get(census, "queues"));
    write_counters(text, census);
    write_nodes(text, json_object_get(census, "nodes"));
    write_amounts(text, json_object_get(census, "capacity"), "capacity",
                  "of all nodes, whatever their state");
    write_amounts(text, json_object_get(census, "held"), "held", "that attempts hold");
}

int tq_web_metrics(const struct tq_errand *errand, json_t *request, json_t *reply,
                   struct tq_refusal *refusal)
{
    (void)request;
    json_t *census = json_object();
    char *written = NULL;
    size_t size = 0;
    int status =
        tq_errand_ask_surveyor(errand, json_pack("{s:s}", "op", "metrics"), census, refusal);
    struct exposition text = { .out = status == 0 ? tq_text_stream_open(&written, &size) : NULL };
    if (text.out)
        write_census(&text, census);
    if (text.out && fclose(text.out) == 0)
        tq_json_put_text(reply, "text", written);
    else if (status == 0)
        status = tq_out_of_memory(&refusal->error);
    free(written);
    json_decref(census);
    return status;
}
