/* The multifactor priority, fairshare and billing. */
#include <math.h>
#include <string.h>

#include "config/slurm_site.h"
#include "core/priority.h"

struct formula {
    struct tq_slurm *slurm;
    const struct tq_slurm_record *flags;
    struct tq_draft_item *item;
};

static const struct term {
    const char *setting, *key;
    /* The flag with which Slurm does not divide by the largest priority of that kind of record. */
    const char *raw_flag;
    enum tq_slurm_kind kind;
} terms[] = {
    { "PriorityWeightAge", .key = "age" },
    { "PriorityWeightFairshare", .key = "fairshare" },
    { "PriorityWeightJobSize", .key = "size" },
    { "PriorityWeightPartition", "queue", "NO_NORMAL_PART", TQ_SLURM_PARTITION },
    { "PriorityWeightQOS", "qos", "NO_NORMAL_QOS", TQ_SLURM_QOS },
    { "PriorityWeightAssoc", "user", "NO_NORMAL_ASSOC", TQ_SLURM_ASSOCIATION },
};

/* Those that can be billed come first. */
enum {
    CORES,
    MEMORY,
    GPUS,
    BILLED_COUNT,
    NODES = BILLED_COUNT
};
static const char *const resources[][2] = {
    { "cpu", "cores" }, { "mem", "memory" }, { "gres/gpu", "gpus" }, { "node", "nodes" }
};

static bool is_raw(const struct formula *formula, const char *flag)
{
    bool are_all = tq_slurm_flag(formula->flags, "NO_NORMAL_ALL");
    return flag && (tq_slurm_flag(formula->flags, flag) || are_all);
}

static void set_weight(const struct formula *formula, const char *setting, const char *key,
                       double weight)
{
    struct tq_slurm *slurm = formula->slurm;
    if (weight > (double)TQ_MAX_WEIGHT)
        tq_slurm_omit(slurm, slurm->cluster, setting, "A weight is cut to 4,294,967,295.");
    if (weight > 0)
        tq_draft_set_number(formula->item, key, llround(fmin(weight, (double)TQ_MAX_WEIGHT)));
}

static int64_t largest_priority(struct tq_slurm *slurm, enum tq_slurm_kind kind)
{
    int64_t largest = 1;
    TQ_SLURM_EACH (record, slurm, kind)
        largest = tq_max(largest, kind == TQ_SLURM_PARTITION
                                      ? tq_slurm_rank(slurm, record, "PriorityJobFactor")
                                      : tq_slurm_number(slurm, record, "Priority", 0));
    return largest;
}

static double site_total(const struct tq_site_draft *draft, size_t resource)
{
    double total = 0;
    for (size_t i = 0; i < tq_draft_node_count(draft); i++) {
        const struct tq_draft_node *node = tq_draft_node_at(draft, i);
        const int64_t amounts[] = { node->millicores / TQ_MILLI, node->memory_mib, node->gpus, 1 };
        total += (double)amounts[resource];
    }
    return total;
}

static void set_weights(const struct formula *formula)
{
    struct tq_slurm *slurm = formula->slurm;
    for (const struct term *term = terms; term < terms + TQ_COUNT_OF(terms); term++) {
        int64_t scale = is_raw(formula, term->raw_flag) ? largest_priority(slurm, term->kind) : 1;
        set_weight(formula, term->setting, term->key,
                   (double)tq_slurm_number(slurm, slurm->cluster, term->setting, 0) *
                       (double)scale);
    }
    const struct tq_slurm_record *weights =
        tq_slurm_parts(slurm, slurm->cluster, "PriorityWeightTRES", TQ_SLURM_TRES);
    bool are_raw = is_raw(formula, "NO_NORMAL_TRES");
    for (size_t i = 0; i < TQ_COUNT_OF(resources); i++)
        set_weight(formula, "PriorityWeightTRES", resources[i][1],
                   tq_slurm_weight(slurm, weights, resources[i][0]) *
                       (are_raw ? site_total(slurm->draft, i) : 1));
    if (are_raw && weights)
        tq_slurm_omit(
            slurm, slurm->cluster, "PriorityWeightTRES",
            "Under NO_NORMAL_TRES each weight is multiplied by the site's total, which is "
            "exact only in a queue that has all of that resource.");
}

/* In thousandths, with memory by the GiB. */
struct billing {
    int64_t of[BILLED_COUNT];
};

static struct billing billing_of(struct tq_slurm *slurm, const struct tq_slurm_record *partition)
{
    const struct tq_slurm_record *weights =
        tq_slurm_parts(slurm, partition, "TRESBillingWeights", TQ_SLURM_TRES);
    struct billing billing = { { TQ_MILLI } };
    for (size_t i = 0; weights && i < BILLED_COUNT; i++)
        billing.of[i] = llround(tq_slurm_weight(slurm, weights, resources[i][0]) * TQ_MILLI *
                                (i == MEMORY ? 1024 : 1));
    return billing;
}

/* There is one for the site: the default queue's, with the first weight that any gives a GPU. */
static struct billing choose_billing(struct tq_slurm *slurm)
{
    struct billing chosen = billing_of(slurm, NULL);
    TQ_SLURM_EACH (partition, slurm, TQ_SLURM_PARTITION)
        if (tq_draft_get(partition->item, "default"))
            chosen = billing_of(slurm, partition);
    TQ_SLURM_EACH (partition, slurm, TQ_SLURM_PARTITION)
        if (!chosen.of[GPUS])
            chosen.of[GPUS] = billing_of(slurm, partition).of[GPUS];
    TQ_SLURM_EACH (partition, slurm, TQ_SLURM_PARTITION) {
        struct billing own = billing_of(slurm, partition);
        if (own.of[CORES] == chosen.of[CORES] && own.of[MEMORY] == chosen.of[MEMORY] &&
            (!own.of[GPUS] || own.of[GPUS] == chosen.of[GPUS]))
            continue;
        const char *why = "All queues are billed alike, by `policy.fairshare.billing`.";
        if (tq_slurm_peek(partition, "TRESBillingWeights"))
            tq_slurm_omit(slurm, partition, "TRESBillingWeights", why);
        else
            tq_draft_omit(slurm->draft, partition->origin, why, "%sbilled by CPUs alone",
                          partition->label);
    }
    return chosen;
}

static void set_fairshare(const struct formula *formula, int64_t period_ms)
{
    struct tq_slurm *slurm = formula->slurm;
    struct tq_draft_item *item =
        tq_draft_map(tq_draft_section(slurm->draft, "policy"), "fairshare");
    bool is_oblivious = tq_slurm_flag(formula->flags, "DEPTH_OBLIVIOUS");
    bool is_classic = tq_slurm_flag(formula->flags, "NO_FAIR_TREE") || is_oblivious;
    tq_slurm_omit(slurm, formula->flags, "DEPTH_OBLIVIOUS", "The classic formula stands in.");
    tq_draft_set(item, "algorithm", is_classic ? "classic" : "fair-tree");
    tq_draft_set_duration(
        item, "half_life",
        tq_max(0, tq_slurm_time_ms(slurm, slurm->cluster, "PriorityDecayHalfLife", 7 * TQ_DAY_MS)));
    tq_draft_set_duration(item, "period", period_ms);
    int64_t dampening = tq_slurm_number(slurm, slurm->cluster, "FairShareDampeningFactor", 1);
    if (dampening > 1 && is_classic)
        tq_draft_set_number(item, "dampening", dampening);
    else if (dampening > 1)
        tq_slurm_omit(slurm, slurm->cluster, "FairShareDampeningFactor",
                      "It has no effect under Fair Tree.");
    struct billing billing = choose_billing(slurm);
    for (size_t i = 0; i < BILLED_COUNT; i++)
        if (billing.of[i] != (i == CORES ? TQ_MILLI : 0))
            tq_draft_set_milli(tq_draft_map(item, "billing"), resources[i][1], billing.of[i]);
    if (tq_slurm_flag(formula->flags, "MAX_TRES"))
        tq_draft_set(tq_draft_map(item, "billing"), "largest", "true");
}

static void set_formula(const struct formula *formula)
{
    struct tq_slurm *slurm = formula->slurm;
    set_weights(formula);
    int64_t period_ms = tq_slurm_time_ms(slurm, slurm->cluster, "PriorityCalcPeriod", 0);
    int64_t max_age_ms = tq_slurm_time_ms(slurm, slurm->cluster, "PriorityMaxAge", 0);
    if (period_ms <= 0)
        period_ms = 5 * TQ_MINUTE_MS;
    if (tq_draft_get(formula->item, "age")) {
        tq_draft_set_duration(formula->item, "max_age",
                              max_age_ms > 0 ? max_age_ms : 7 * TQ_DAY_MS);
        tq_draft_set_duration(formula->item, "period", period_ms);
    }
    if (tq_slurm_flag(slurm->cluster, "PriorityFavorSmall"))
        tq_draft_set(formula->item, "favour_small", "true");
    if (tq_draft_get(formula->item, "fairshare"))
        set_fairshare(formula, period_ms);
}

/* Settings that are left over because they do nothing in Slurm either. */
static void pass_over(const struct tq_slurm_record *record, const char *keys)
{
    for (struct tq_slurm_setting *s = record ? record->settings : NULL; s; s = s->next)
        s->is_taken |= tq_slurm_is(s->key, keys);
}

static bool has_weights(const struct tq_slurm *slurm)
{
    const struct tq_slurm_setting *setting = slurm->cluster->settings;
    while (setting && !tq_slurm_is(setting->key, "PriorityWeight*"))
        setting = setting->next;
    return setting;
}

void tq_slurm_draft_priority(struct tq_slurm *slurm)
{
    const struct tq_slurm_record *cluster = slurm->cluster;
    struct tq_draft_item *policy = tq_draft_section(slurm->draft, "policy");
    const char *type = tq_slurm_text(cluster, "PriorityType");
    struct formula formula = { .slurm = slurm, .item = tq_draft_map(policy, "priority") };
    if (!type || tq_slurm_is(type, "*multifactor")) {
        formula.flags = tq_slurm_parts(slurm, cluster, "PriorityFlags", TQ_SLURM_OPTIONS);
        set_formula(&formula);
        if (!type && has_weights(slurm))
            tq_draft_note(slurm->draft,
                          "No file sets PriorityType, so the weights count, as from Slurm 23.11 "
                          "on. Before that they did not. `scontrol show config` settles it.");
        tq_draft_comment(policy, "priority",
                         "The weights of the multifactor plugin; `job` is a job's own priority.");
    } else {
        if (!tq_slurm_is(type, "*basic"))
            tq_slurm_omit(slurm, cluster, "PriorityType", "Jobs go in order of submission.");
        for (size_t i = 0; i < TQ_COUNT_OF(terms); i++)
            if (tq_slurm_number(slurm, cluster, terms[i].setting, 0))
                tq_slurm_omit(slurm, cluster, terms[i].setting,
                              "It has no effect without priority/multifactor.");
        pass_over(cluster, "PriorityWeightTRES PriorityFlags PriorityCalcPeriod PriorityMaxAge "
                           "PriorityFavorSmall");
        tq_draft_comment(policy, "priority",
                         "In order of submission, but for a job's own priority.");
    }
    tq_draft_set(formula.item, "job", "1");
    if (tq_draft_find(policy, "fairshare"))
        return;
    pass_over(cluster, "PriorityDecayHalfLife PriorityUsageResetPeriod FairShareDampeningFactor");
    pass_over(formula.flags, "NO_FAIR_TREE DEPTH_OBLIVIOUS MAX_TRES*");
    TQ_SLURM_EACH (partition, slurm, TQ_SLURM_PARTITION)
        tq_slurm_omit(slurm, tq_slurm_peek(partition, "TRESBillingWeights") ? partition : NULL,
                      "TRESBillingWeights", "Fairshare has no weight, so nothing is billed.");
    TQ_SLURM_EACH (level, slurm, TQ_SLURM_QOS)
        pass_over(level, "UsageFactor");
}
