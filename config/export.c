/* The steps of an export to Slurm, and the scheduler's own settings. */
#include <string.h>

#include "config/export_parts.h"
#include "config/slurm_files.h"
#include "config/text_stream.h"

void tq_export_omit(struct tq_exporter *exporter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = tq_draft_vformat(exporter->scratch, format, arguments);
    va_end(arguments);
    struct tq_names *listed = &exporter->scratch->omitted;
    if (tq_names_find(listed, text) != TQ_NO_NAME)
        return;
    tq_draft_has(exporter->scratch, tq_names_add(listed, text) != TQ_NO_NAME);
    fputs("#\n", exporter->omissions);
    tq_draft_write_wrapped("#   ", text, exporter->omissions);
}

const char *tq_export_time(struct tq_exporter *exporter, int64_t duration_ms, int64_t unit_ms)
{
    long long seconds = tq_divide_up(duration_ms, unit_ms) * unit_ms / TQ_SECOND_MS;
    return tq_draft_format(exporter->scratch, "%lld-%02lld:%02lld:%02lld", seconds / 86400,
                           seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

long long tq_export_whole(struct tq_exporter *exporter, const char *key, int64_t value,
                          int64_t unit, int64_t least, int64_t most)
{
    long long whole = tq_min(tq_max(tq_divide_up(tq_max(value, 0), unit), least), most);
    if (whole * unit != value)
        tq_export_omit(exporter, "%s: Slurm takes a whole number from %lld to %lld, so it is %lld.",
                       key, (long long)least, (long long)most, whole);
    return whole;
}

bool tq_export_is_plain(struct tq_exporter *exporter, const char *name)
{
    bool is_plain = !name[strspn(name, TQ_SLURM_PLAIN_CHARACTERS)] && strcmp(name, "DEFAULT") != 0;
    if (!is_plain)
        tq_export_omit(exporter, "\"%s\": slurm.conf cannot hold this name, so it is left out.",
                       name);
    return is_plain;
}

const char *tq_export_join(struct tq_exporter *exporter, const char *list, const char *item)
{
    return tq_draft_format(exporter->scratch, "%s%s%s", list, *list ? "," : "", item);
}

bool tq_export_lists(const struct tq_name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return false;
}

static void write_parameters(struct tq_exporter *exporter, const struct tq_cycle_settings *cycle)
{
    int64_t tested = cycle->bf_max_job_test ? cycle->bf_max_job_test : 1000000;
    const struct {
        const char *key;
        int64_t value, unit, least, most;
    } parameters[] = {
        { "bf_interval", cycle->bf_interval_ms, TQ_SECOND_MS, 1, 10800 },
        { "bf_window", cycle->bf_window_ms ? cycle->bf_window_ms : TQ_LAST_TIME_MS, TQ_MINUTE_MS, 1,
          43200 },
        { "bf_resolution", cycle->bf_resolution_ms, TQ_SECOND_MS, 1, 3600 },
        { "bf_max_job_test", tested, 1, 1, 1000000 },
        { "bf_max_job_user", cycle->bf_max_job_user, 1, 0, tested },
        { "bf_max_job_part", cycle->bf_max_job_part, 1, 0, tested },
        { "bf_max_job_start", cycle->bf_max_job_start, 1, 0, 10000 },
        { "default_queue_depth",
          cycle->default_queue_depth ? cycle->default_queue_depth : INT32_MAX, 1, 1, INT32_MAX },
        { "sched_interval", cycle->sched_interval_ms, TQ_SECOND_MS, 1, INT32_MAX },
        { "batch_sched_delay", cycle->batch_sched_delay_ms, TQ_SECOND_MS, 0, INT32_MAX },
        { "requeue_delay", exporter->rules->requeue_delay_ms, TQ_SECOND_MS, 0, INT32_MAX },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(parameters); i++)
        if (parameters[i].value || parameters[i].least || parameters[i].unit > 1)
            fprintf(
                exporter->conf, "%s%s=%lld", i ? "," : "SchedulerParameters=", parameters[i].key,
                parameters[i].value == TQ_NEVER_MS
                    ? -1
                    : tq_export_whole(exporter, parameters[i].key, parameters[i].value,
                                      parameters[i].unit, parameters[i].least, parameters[i].most));
}

void tq_export_licences(struct tq_exporter *exporter)
{
    const struct tq_rules *rules = exporter->rules;
    const char *licences = "";
    for (size_t i = 0; i < rules->licence_count; i++)
        if (tq_export_is_plain(exporter, rules->licences[i].name))
            licences = tq_export_join(exporter, licences,
                                      tq_draft_format(exporter->scratch, "%s:%lld",
                                                      rules->licences[i].name,
                                                      (long long)rules->licences[i].count));
    if (*licences)
        fprintf(exporter->conf, "Licenses=%s\n", licences);
}

void tq_export_scheduler(struct tq_exporter *exporter)
{
    const struct tq_policy *policy = &exporter->config->policy;
    const struct tq_rules *rules = exporter->rules;
    const char *name = policy->backfill->name;
    struct tq_cycle_settings cycle = rules->cycle;
    int64_t depth = strncmp(name, "easy", 4) == 0 ? 1 : policy->backfill_settings[0];
    if (!policy->backfill->has_cycles) {
        tq_export_omit(exporter,
                       "policy.backfill: Slurm has only its own cycle, and these settings "
                       "are the nearest to %s. To see what they do, import them.",
                       name);
        cycle.bf_max_job_test = rules->backfill_depth;
        for (size_t i = 0; i < rules->queue_count; i++)
            cycle.bf_window_ms =
                tq_max(cycle.bf_window_ms,
                       tq_min(rules->queues[i].service.bounds.most_limit_ms, 30 * TQ_DAY_MS));
    }
    fprintf(exporter->conf, "\n# Scheduling\nSchedulerType=sched/%s\n",
            strcmp(name, "fcfs") == 0 ? "builtin" : "backfill");
    write_parameters(exporter, &cycle);
    if (depth) {
        fprintf(exporter->conf, ",bf_job_part_count_reserve=%lld",
                (long long)tq_min(depth, 100000));
        tq_export_omit(exporter, "The depth of reservations: Slurm counts it in each partition.");
    }
    bool has_memory = tq_site_capacity(&exporter->config->site).of[TQ_MEMORY_MIB];
    fprintf(exporter->conf, "\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core%s%s\n",
            has_memory ? "_Memory" : "",
            strcmp(policy->placement->name, "spread") == 0 ? ",CR_LLN" : "");
    if (policy->overrun == TQ_OVERRUN_ALLOW)
        fputs("OverTimeLimit=UNLIMITED\n", exporter->conf);
    tq_export_licences(exporter);
}

static void list_the_rest(struct tq_exporter *exporter)
{
    const struct tq_rules *rules = exporter->rules;
    const struct tq_policy *policy = &exporter->config->policy;
    const struct {
        bool is_used;
        const char *text;
    } rest[] = {
        { !tq_slurm_is(policy->placement->name, "best-fit weight spread"),
          "policy.placement: Slurm takes nodes by their weights, or with CR_LLN the idlest." },
        { rules->backfill_order, "policy.backfill_order: Slurm backfills in order of priority." },
        { policy->backfill->has_cycles && !rules->cycle.bf_whole_nodes,
          "policy.bf_whole_nodes: Slurm's backfill books whole nodes." },
        { rules->prediction.predictor, "policy.predictor: Slurm plans by time limits." },
        { rules->has_tie_seed, "policy.tie_seed: Slurm gives ties to the earlier job." },
        { rules->poll_interval_ms, "policy.poll_interval: Slurm does not poll." },
        { rules->filter || rules->template_count,
          "Filters and templates: they would have to become a job_submit plugin." },
        { rules->pool_count, "pools: Slurm has no guarantees that it lends." },
        { rules->reservation_count,
          "reservations: they are no settings. Make each with `scontrol create reservation`." },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(rest); i++)
        if (rest[i].is_used)
            tq_export_omit(exporter, "%s", rest[i].text);
}

static bool allocate(struct tq_exporter *exporter)
{
    const struct tq_rules *rules = exporter->rules;
    const size_t counts[TQ_CREDENTIAL_COUNT] = { 0, rules->account_count, rules->queue_count,
                                                 rules->qos_count };
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        exporter->carriers[c] =
            tq_draft_alloc(exporter->scratch, (counts[c] + 1) * sizeof *exporter->carriers[c]);
    exporter->tiers =
        tq_draft_alloc(exporter->scratch, (rules->queue_count + 1) * sizeof *exporter->tiers);
    return !exporter->scratch->lacks_memory;
}

bool tq_export_close(FILE *stream)
{
    return stream && fclose(stream) == 0;
}

int tq_export_slurm(const struct tq_config *config, struct tq_slurm_export *export,
                    struct tq_error *err)
{
    static void (*const steps[])(struct tq_exporter *) = {
        tq_export_scheduler, tq_export_priority, tq_export_preemption, tq_export_place_limits,
        tq_export_database,  tq_export_nodes,    tq_export_partitions, list_the_rest,
    };
    size_t sizes[3];
    *export = (struct tq_slurm_export){ 0 };
    struct tq_exporter exporter = { config,
                                    &config->rules,
                                    tq_draft_create(),
                                    tq_text_stream_open(&export->conf, &sizes[0]),
                                    tq_text_stream_open(&export->commands, &sizes[1]),
                                    .omissions =
                                        tq_text_stream_open(&export->omissions, &sizes[2]) };
    bool is_whole = exporter.scratch && exporter.conf && exporter.commands && exporter.omissions &&
                    allocate(&exporter);
    for (size_t i = 0; is_whole && i < TQ_COUNT_OF(steps); i++) {
        steps[i](&exporter);
        is_whole = !exporter.scratch->lacks_memory;
    }
    is_whole &= tq_export_close(exporter.conf);
    is_whole &= tq_export_close(exporter.commands);
    is_whole &= tq_export_close(exporter.omissions);
    tq_draft_destroy(exporter.scratch);
    return is_whole ? 0 : tq_out_of_memory(err);
}
