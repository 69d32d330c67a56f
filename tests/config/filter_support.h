/* Vets and activates jobs against a made-up cluster. */
#ifndef TQ_TESTS_CONFIG_FILTER_SUPPORT_H
#define TQ_TESTS_CONFIG_FILTER_SUPPORT_H

#include "core/vetting.h"
#include "tests/config/support.h"

#define FILTER_NODES                                                                               \
    "nodes:\n  std: {count: 4, cores: 8, memory: 32G, features: [ib], location: east}\n"           \
    "  himem: {count: 1, cores: 8, memory: 1T, location: west}\n"                                  \
    "  gpu: {count: 1, cores: 8, memory: 32G, gpus: 4, location: north}\n"

#define SUBMIT(body) "function submit(job, cluster) " body " end"
#define ACTIVATE(body) "function activate(job, cluster) " body " end"

#define TRIAL_NOW_MS 60000
#define HIDDEN_RUNTIME_MS 777000

/* One job at one site. Change the first part between begin_trial and vet. */
struct trial {
    struct tq_task_spec tasks[3]; /* each of one default core, with no limit */
    struct tq_job_spec spec;      /* of the first */
    struct tq_credentials credentials;
    int32_t priority;
    const struct tq_glance *jobs;
    size_t job_count;

    struct tq_config *config;
    struct tq_directory directory;
    struct tq_outlook outlook; /* a quarter of the site is idle */
    struct tq_draft draft;
    struct tq_vetting vetting;
    struct tq_error err;
    int listings, measurements, hold_count;
    char acts[128]; /* "hold 7 30000; " */
};

/* `site` follows FILTER_NODES. `lua`, unless it is NULL, is the cluster's filter, in filter.lua. */
void begin_trial(struct trial *trial, const char *site, const char *lua);
void end_trial(struct trial *trial);

/* As tq_vet. It may be called again. */
int vet(struct trial *trial);

/* Asks the cluster's filter about the first task. */
int activate(struct trial *trial, struct tq_ruling *ruling);

/* These print what they got instead, if they return false. */
bool is_accepted(struct trial *trial);
bool is_rejected(struct trial *trial, enum tq_reason reason, const char *message);

/* Whether the script is bad input, when it is loaded or else at each of two calls. */
bool filter_fails(const char *lua, unsigned long line, const char *cause_part);

#endif
