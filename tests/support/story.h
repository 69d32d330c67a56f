/* Drives a core with a few jobs, and tells its decisions as text. */
#ifndef TQ_TESTS_SUPPORT_STORY_H
#define TQ_TESTS_SUPPORT_STORY_H

#include "config/config.h"
#include "core/sched.h"

struct story {
    struct tq_config *config;
    struct tq_sched *sched;
    int64_t now_s;
    char told[1024];
};

struct story story_begin(const char *site_yaml);
void story_end(struct story *story);

/* Each returns the step's decisions, as "1:a1*4+a2*2 2:rejected(why) 3:stop", with cores
 * by node. */
const char *story_submit(struct story *story, uint64_t job, struct tq_request request,
                         int64_t limit_s);
const char *story_submit_as(struct story *story, uint64_t job, struct tq_submission submission);
const char *story_step(struct story *story, enum tq_event_kind kind, uint64_t job);
const char *story_pass(struct story *story);

/* A limit for story_submit. */
#define STORY_UNLIMITED 0

/* So many vnodes, which may share nodes, of so many cores each. */
struct tq_request story_vnodes(uint32_t vnodes, int64_t cores);

#endif
