/* What is refused before a contest runs, and how the jobs that an arm dropped are named. */
#include <stdlib.h>

#include "experiments/contest.h"
#include "sim/unlisted.h"

#define NAMES_SHOWN 8

/* So that several fit in a sentence. */
#define LONGEST_NAME_SHOWN 36

static void append(struct tq_sentence *sentence, const char *before, const char *name)
{
    tq_sentence_add(sentence, "%s", before);
    tq_sentence_add_cut(sentence, name, LONGEST_NAME_SHOWN);
}

static int check_group(const struct tq_contest *contest, const struct tq_gauge *gauge,
                       struct tq_error *err)
{
    const struct tq_groups *groups = tq_ensemble_groups(contest->ensemble, gauge->by);
    if (tq_groups_find(groups, gauge->group) < groups->list.count)
        return 0;
    struct tq_sentence known = { "" };
    for (size_t i = 0; i < groups->list.count && i <= NAMES_SHOWN; i++)
        append(&known, i ? ", " : "",
               i < NAMES_SHOWN ? tq_show_name(groups->list.items[i].name).text : "...");
    return tq_bad_input(err, "no job of %.64s has the %s \"%.64s\"; they have %.340s",
                        contest->ensemble->source->name, tq_grouping_names[gauge->by], gauge->group,
                        known.text);
}

static int check_arm(const struct tq_contest *contest, const struct tq_arm *arm,
                     struct tq_error *err)
{
    const struct tq_source *source = contest->ensemble->source;
    if (arm->config->site.class_count == 0)
        return tq_bad_input(err, "the arm \"%.200s\" has no nodes", arm->name);
    struct tq_unlisted unlisted;
    int status = tq_unlisted_find(&unlisted, source->trace, arm->config, err);
    free(unlisted.by_text);
    if (status < 0)
        snprintf(err->file, sizeof err->file, "%s", tq_trace_source_name(source->options.path));
    return status;
}

int tq_contest_check(const struct tq_contest *contest, struct tq_error *err)
{
    for (size_t i = 0; i < contest->gauge_count; i++)
        if (contest->gauges[i].has_group && check_group(contest, &contest->gauges[i], err) < 0)
            return -1;
    for (size_t arm = 0; arm < contest->arm_count; arm++)
        if (check_arm(contest, contest->arms[arm], err) < 0)
            return -1;
    return 0;
}

const char *tq_contest_job_id(const struct tq_contest *contest, uint32_t row,
                              char buffer[TQ_NUMBER_TEXT_SIZE])
{
    const struct tq_source *source = contest->ensemble->source;
    if (!source->recipe)
        return tq_trace_job_id(source->trace, &source->trace->jobs.items[row], buffer);
    tq_format_integer(buffer, (int64_t)row + 1); /* as the generator numbers them */
    return buffer;
}

struct tq_sentence tq_contest_dropped_text(const struct tq_contest *contest, size_t arm)
{
    const struct tq_showing *showing = &contest->showings[arm];
    size_t count = showing->dropped.count;
    struct tq_sentence text;
    snprintf(text.text, sizeof text.text, "%s job%s", tq_show_count(count).text, tq_plural(count));
    char buffer[TQ_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < count && i < NAMES_SHOWN; i++)
        append(&text, i ? ", " : " (",
               tq_show_name(tq_contest_job_id(contest, showing->dropped.items[i], buffer)).text);
    append(&text, count > NAMES_SHOWN ? ", ..." : "", count > 0 ? ")" : "");
    return text;
}
