/* The parts of an export to Slurm. A lack of memory is left in `scratch`. */
#ifndef TQ_CONFIG_EXPORT_PARTS_H
#define TQ_CONFIG_EXPORT_PARTS_H

#include "config/draft_store.h"
#include "config/export.h"
#include "core/preemption_rule.h"

/* Those of a name that slurm.conf can hold. */
#define TQ_SLURM_PLAIN_CHARACTERS                                                                  \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

/* What Slurm counts: the measures of a limit, and then submitted jobs. */
#define TQ_SLURM_SUBMITTED TQ_MEASURE_COUNT

enum tq_slurm_scope {
    TQ_SLURM_GROUP,
    TQ_SLURM_PER_USER,
    TQ_SLURM_PER_ACCOUNT,
    TQ_SLURM_SCOPE_COUNT
};

/* The settings of a QOS or an association. */
struct tq_slurm_carrier {
    int64_t most_plus_one[TQ_SLURM_SCOPE_COUNT][TQ_SLURM_SUBMITTED + 1]; /* 0: no limit */
    bool has_limits;
    const char *preemption; /* NULL, or further settings with a space before each */
};

struct tq_exporter {
    const struct tq_config *config;
    const struct tq_rules *rules;
    struct tq_site_draft *scratch; /* owns the texts and the arrays */
    FILE *conf, *commands, *omissions;
    /* Numbered as in the rules. A queue's is its partition QOS. */
    struct tq_slurm_carrier *carriers[TQ_CREDENTIAL_COUNT];
    struct tq_slurm_carrier site; /* for all jobs */
    int64_t *tiers;               /* by queue */
    bool enforces_limits;
};

/* export.c */

/* Lists what has no equivalent, as "key: sentence". */
void tq_export_omit(struct tq_exporter *exporter, const char *format, ...) TQ_PRINTF(2, 3);

/* As D-HH:MM:SS, rounded up to `unit_ms`. */
const char *tq_export_time(struct tq_exporter *exporter, int64_t duration_ms, int64_t unit_ms);

/* In whole units from `least` to `most`. It is listed under `key` if that changes it. */
long long tq_export_whole(struct tq_exporter *exporter, const char *key, int64_t value,
                          int64_t unit, int64_t least, int64_t most);

/* Whether slurm.conf can hold the name. If not, it is listed. */
bool tq_export_is_plain(struct tq_exporter *exporter, const char *name);

/* Adds to a list with commas, which may be "". */
const char *tq_export_join(struct tq_exporter *exporter, const char *list, const char *item);

bool tq_export_lists(const struct tq_name_list *list, const char *name);

/* Closes a stream, which may be NULL. Gives whether all was written. */
bool tq_export_close(FILE *stream);

void tq_export_licences(struct tq_exporter *exporter);

/* The steps, in the order in which they run. */
void tq_export_scheduler(struct tq_exporter *exporter);
void tq_export_priority(struct tq_exporter *exporter);
void tq_export_preemption(struct tq_exporter *exporter);
void tq_export_place_limits(struct tq_exporter *exporter);
void tq_export_database(struct tq_exporter *exporter);
void tq_export_nodes(struct tq_exporter *exporter);
void tq_export_partitions(struct tq_exporter *exporter);

/* export_nodes.c */

/* The class's nodes as a host list. */
void tq_export_class_hosts(struct tq_exporter *exporter, const struct tq_node_class *node_class);

/* The class's line, up to its features and without its end. */
void tq_export_class_hardware(struct tq_exporter *exporter, const struct tq_node_class *node_class);

/* export_limits.c */

/* Whether the list has the account, which may be NULL, or one above it. */
bool tq_export_lists_account(const struct tq_name_list *list, const struct tq_account *account);

/* Those of a user's association. */
struct tq_slurm_carrier tq_export_member_limits(const struct tq_exporter *exporter,
                                                const char *user, const struct tq_account *account);

/* A carrier's limits and the bounds on one job, as settings with a space before each. */
const char *tq_export_limits(struct tq_exporter *exporter, const struct tq_slurm_carrier *carrier,
                             const struct tq_job_bounds *bounds);

/* Those of a queue's partition QOS, which has what a partition's own settings cannot say. */
const char *tq_export_queue_limits(struct tq_exporter *exporter, size_t queue);

#endif
