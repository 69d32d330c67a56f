/* The scheduler's cycles, placement and licences. */
#include <string.h>

#include "config/slurm_site.h"

#define USUAL_CREDENTIAL_LIFE_S 120

/* SchedulerParameters that have a key of the same name. */
static const struct parameter {
    const char *key;
    int64_t unit_ms; /* 0 for a count */
} parameters[] = {
    { "bf_interval", TQ_SECOND_MS },    { "bf_window", TQ_MINUTE_MS },
    { "bf_resolution", TQ_SECOND_MS },  { "bf_max_job_test", 0 },
    { "bf_max_job_user", 0 },           { "bf_max_job_part", 0 },
    { "bf_max_job_start", 0 },          { "default_queue_depth", 0 },
    { "sched_interval", TQ_SECOND_MS }, { "batch_sched_delay", TQ_SECOND_MS },
    { "requeue_delay", TQ_SECOND_MS },
};

static void set_parameter(struct tq_slurm *slurm, const struct tq_slurm_record *options,
                          const struct parameter *parameter, struct tq_draft_item *policy)
{
    const char *key = parameter->key;
    if (!tq_slurm_peek(options, key))
        return;
    int64_t number = tq_slurm_number(slurm, options, key, 0);
    bool is_interval = tq_slurm_is(key, "*_interval");
    bool may_be_zero = tq_slurm_is(key, "*_delay *_user *_part *_start");
    if (number == TQ_SLURM_UNLIMITED && is_interval)
        tq_draft_set(policy, key, "never");
    else if (number < !may_be_zero || number > INT32_MAX)
        tq_slurm_omit(slurm, options, key, "It is out of range, so the default is used.");
    else if (parameter->unit_ms)
        tq_draft_set_duration(policy, key, number * parameter->unit_ms);
    else
        tq_draft_set_number(policy, key, number);
}

/* A requeued job waits for its old credentials to expire. */
static int64_t credential_life_s(const struct tq_slurm *slurm)
{
    static const char key[] = "cred_expire=";
    const char *options = tq_slurm_peek(slurm->cluster, "AuthInfo");
    const char *at = options ? strstr(options, key) : NULL;
    int64_t life_s;
    at = at ? at + strlen(key) : "";
    return tq_parse_integer(at, strcspn(at, ","), &life_s) && life_s > 0 && life_s <= INT32_MAX
               ? life_s
               : USUAL_CREDENTIAL_LIFE_S;
}

/* "matlab:2", the older "matlab*2", or just "matlab" */
static void add_licences(struct tq_slurm *slurm)
{
    struct tq_draft_item *licences = tq_draft_section(slurm->draft, "licences");
    const char *const *entry = tq_slurm_split(slurm, tq_slurm_text(slurm->cluster, "Licenses"));
    for (; *entry; entry++) {
        size_t length = strcspn(*entry, ":*=");
        const char *digits = (*entry)[length] ? *entry + length + 1 : "1";
        int64_t count = 0;
        if (!tq_parse_integer(digits, strlen(digits), &count) || count < 0)
            tq_slurm_fail(slurm, tq_slurm_setting(slurm->cluster, "Licenses")->origin,
                          "the licence \"%.64s\" is not NAME:COUNT", *entry);
        tq_draft_set_number(licences, tq_slurm_format(slurm, "%.*s", (int)length, *entry), count);
    }
}

void tq_slurm_draft_scheduler(struct tq_slurm *slurm)
{
    const struct tq_slurm_record *cluster = slurm->cluster;
    struct tq_draft_item *policy = tq_draft_section(slurm->draft, "policy");
    tq_draft_set(policy, "backfill", "slurm");
    tq_draft_comment(policy, "backfill",
                     "Slurm's quick, main and backfill passes. SchedulerParameters that are not "
                     "given here have Slurm's defaults.");
    const struct tq_slurm_record *options =
        tq_slurm_parts(slurm, cluster, "SchedulerParameters", TQ_SLURM_OPTIONS);
    for (size_t i = 0; i < TQ_COUNT_OF(parameters); i++)
        set_parameter(slurm, options, &parameters[i], policy);
    if (!tq_draft_get(policy, "requeue_delay"))
        tq_draft_set_duration(policy, "requeue_delay", credential_life_s(slurm) * TQ_SECOND_MS);
    if (tq_slurm_is(tq_slurm_peek(cluster, "SchedulerType"), "*builtin")) {
        tq_draft_set(policy, "bf_interval", "never");
        tq_draft_comment(policy, "bf_interval", "SchedulerType=%s does not backfill.",
                         tq_slurm_text(cluster, "SchedulerType"));
    }
    options = tq_slurm_parts(slurm, cluster, "SelectTypeParameters", TQ_SLURM_OPTIONS);
    tq_draft_set(policy, "placement", tq_slurm_flag(options, "CR_LLN") ? "spread" : "weight");
    if (tq_slurm_is(tq_slurm_peek(cluster, "OverTimeLimit"), "UNLIMITED INFINITE") &&
        tq_slurm_text(cluster, "OverTimeLimit"))
        tq_draft_set(policy, "overrun", "allow");
    add_licences(slurm);
}
