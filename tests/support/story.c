#include "tests/support/story.h"

#include <inttypes.h>

#include "core/base/units.h"
#include "tests/support/test.h"

struct story story_begin(const char *site_yaml)
{
    const char *path = test_text_file("story.yaml", site_yaml);
    struct tq_error err;
    struct story story = { 0 };
    story.config =
        tq_config_load(&(struct tq_config_sources){ .files = &path, .file_count = 1 }, &err);
    REQUIRE(story.config);
    story.sched = tq_sched_create(&story.config->site, &story.config->policy, &err);
    REQUIRE(story.sched);
    return story;
}

void story_end(struct story *story)
{
    tq_sched_destroy(story->sched);
    tq_config_destroy(story->config);
}

static void tell(const struct story *story, const struct tq_decision *decision, FILE *out)
{
    fprintf(out, "%" PRIu64 ":", decision->job);
    if (decision->kind == TQ_DECISION_REJECT)
        fprintf(out, "rejected(%s)", tq_reason_text(decision->reason));
    if (decision->kind == TQ_DECISION_STOP)
        fputs("stop", out);
    for (size_t i = 0; i < decision->run_count; i++) {
        const struct tq_run *run = &decision->runs[i];
        char node[TQ_NODE_NAME_SIZE];
        char cores[TQ_NUMBER_TEXT_SIZE];
        tq_config_node_name(story->config, run->node, node);
        tq_format_milli(cores, run->vnodes * run->vnode_millicores);
        fprintf(out, "%s%s*%s", i ? "+" : "", node, cores);
        if (run->devices)
            fprintf(out, "/gpus=%" PRIx64, run->devices);
    }
}

static const char *play(struct story *story, struct tq_event event)
{
    struct tq_decisions decisions;
    struct tq_error err;
    event.time_ms = story->now_s * TQ_SECOND_MS;
    REQUIRE(tq_sched_step(story->sched, &event, &decisions, &err) == 0);
    story->told[0] = '\0';
    FILE *out = fmemopen(story->told, sizeof story->told, "w");
    REQUIRE(out);
    for (size_t i = 0; i < decisions.count; i++) {
        fputs(i ? " " : "", out);
        tell(story, &decisions.items[i], out);
    }
    fclose(out);
    return story->told;
}

const char *story_submit_as(struct story *story, uint64_t job, struct tq_submission submission)
{
    return play(story, (struct tq_event){ TQ_EVENT_SUBMIT, 0, job, .submission = submission });
}

const char *story_submit(struct story *story, uint64_t job, struct tq_request request,
                         int64_t limit_s)
{
    int64_t limit_ms = limit_s == STORY_UNLIMITED ? TQ_UNLIMITED_MS : limit_s * TQ_SECOND_MS;
    return story_submit_as(story, job,
                           (struct tq_submission){ .request = &request, .limit_ms = limit_ms });
}

const char *story_step(struct story *story, enum tq_event_kind kind, uint64_t job)
{
    return play(story, (struct tq_event){ .kind = kind, .job = job });
}

const char *story_pass(struct story *story)
{
    return story_step(story, TQ_EVENT_PASS, 0);
}

struct tq_request story_vnodes(uint32_t vnodes, int64_t cores)
{
    return (struct tq_request){ .each.of[TQ_MILLICORES] = cores * TQ_MILLI, .vnodes = vnodes };
}
