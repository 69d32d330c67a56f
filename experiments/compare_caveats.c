/* Reasons not to take a comparison at face value. */
#include "experiments/compare_words.h"

/* Each adds a message, or nothing. */
typedef void caveat_rule(struct tq_corner corner, const struct tq_contest *contest,
                         struct tq_sentence *message);

static void drops_jobs(struct tq_corner corner, const struct tq_contest *contest,
                       struct tq_sentence *message)
{
    if (contest->showings[corner.arm].dropped.count > 0)
        tq_sentence_add(message, "%s rejects, drops or cuts short %s that the baseline ran.",
                        tq_arm_title(corner.comparison, corner.arm).text,
                        tq_contest_dropped_text(contest, corner.arm).text);
}

static void leaves_jobs_out(struct tq_corner corner, const struct tq_contest *contest,
                            struct tq_sentence *message)
{
    size_t count = contest->unscored_count;
    if (corner.arm == 0 && count > 0)
        tq_sentence_add(message, "%s job%s did not run under every arm, so no arm is scored on %s.",
                        tq_show_count(count).text, tq_plural(count), count == 1 ? "it" : "them");
}

static void is_unstable(struct tq_corner corner, const struct tq_contest *contest,
                        struct tq_sentence *message)
{
    size_t count = contest->showings[corner.arm].unstable_count;
    if (count > 0)
        tq_sentence_add(message,
                        "Under %s the queue grows without bound in %s of %s replicates, where "
                        "waits measure the length of the trace.",
                        tq_arm_title(corner.comparison, corner.arm).text, tq_show_count(count).text,
                        tq_show_count(contest->replicate_count).text);
}

static void has_identical_replicates(struct tq_corner corner, const struct tq_contest *contest,
                                     struct tq_sentence *message)
{
    if (corner.arm == 0 && contest->distinct_count < 2)
        tq_sentence_add(message, "%s, so there can be no verdict. Give %s.",
                        contest->replicate_count < 2 ? "There is one replicate"
                                                     : "All replicates are identical",
                        contest->replicate_count < 2 ? "more --replicates" : "another --draw");
}

static void has_identical_arms(struct tq_corner corner, const struct tq_contest *contest,
                               struct tq_sentence *message)
{
    if (corner.arm > 0 &&
        strcmp(contest->arms[corner.arm]->site_text, contest->arms[0]->site_text) == 0)
        tq_sentence_add(message, "%s gives the same site as the baseline. A --set overrides both.",
                        tq_arm_title(corner.comparison, corner.arm).text);
}

static void misses_load(struct tq_corner corner, const struct tq_contest *contest,
                        struct tq_sentence *message)
{
    if (corner.arm == 0 && contest->load_error > TQ_LOAD_TOLERANCE)
        tq_sentence_add(message, "The load of some replicate is %s from that intended.",
                        tq_show_share(contest->load_error).text);
}

static const struct {
    const char *code;
    caveat_rule *apply;
} rules[] = {
    { "jobs-dropped", drops_jobs },           { "jobs-unscored", leaves_jobs_out },
    { "queue-grows", is_unstable },           { "replicates-identical", has_identical_replicates },
    { "arms-identical", has_identical_arms }, { "load-missed", misses_load },
};

struct tq_sentence tq_model_sentence(const struct tq_comparison *comparison, size_t bout)
{
    const struct tq_bout *own = &comparison->bouts.items[bout];
    struct tq_sentence sentence = { "" };
    if (!own->model_error.is_known)
        return sentence;
    if (comparison->bouts.count > 1)
        tq_sentence_add(&sentence, "%s: ", tq_show_name(own->source->name).text);
    tq_model_error_say(&own->model_error, tq_arm_title(comparison, 0).text, &sentence);
    if (own->model_error.is_decisive)
        tq_sentence_add(&sentence, " The error exceeds the effect, which may differ on the real "
                                   "site. `twinq validate` says more.");
    return sentence;
}

/* More than a run can give. */
#define MOST_RUN_WARNINGS 32

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

static bool has_warning(const struct tq_showing *showing, const char *code)
{
    const char *known = showing->warnings;
    while (*known && strcmp(known, code) != 0)
        known = after(after(known));
    return *known;
}

/* One that several arms have is given once. */
static void repeat_warning(struct tq_corner corner, const struct tq_contest *contest, size_t index,
                           struct tq_caveat *caveat)
{
    const char *code = contest->showings[corner.arm].warnings;
    for (; *code && index > 0; index--)
        code = after(after(code));
    size_t earlier = 0, all = 0;
    for (size_t arm = 0; *code && arm < contest->arm_count; arm++) {
        all += has_warning(&contest->showings[arm], code);
        earlier = arm < corner.arm ? all : earlier;
    }
    if (!*code || earlier > 0)
        return;
    caveat->code = code;
    if (all == 1)
        tq_sentence_add(&caveat->message,
                        "Under %s: ", tq_arm_title(corner.comparison, corner.arm).text);
    tq_sentence_add(&caveat->message, "%s", after(code));
}

bool tq_next_caveat(const struct tq_comparison *comparison, size_t *cursor,
                    struct tq_caveat *caveat)
{
    size_t arm_count = comparison->options->arms.count;
    size_t per_bout = arm_count * (TQ_COUNT_OF(rules) + MOST_RUN_WARNINGS);
    while (*cursor < comparison->bouts.count * per_bout) {
        size_t at = (*cursor)++, rule = at % per_bout / arm_count;
        struct tq_corner corner = { comparison, at / per_bout, at % arm_count };
        const struct tq_contest *contest = &comparison->contests.items[corner.bout];
        *caveat = (struct tq_caveat){ 0 };
        if (comparison->bouts.count > 1)
            tq_sentence_add(&caveat->message,
                            "%s: ", tq_show_name(tq_corner_bout(corner)->name).text);
        size_t length = strlen(caveat->message.text);
        if (rule < TQ_COUNT_OF(rules)) {
            caveat->code = rules[rule].code;
            rules[rule].apply(corner, contest, &caveat->message);
        } else {
            repeat_warning(corner, contest, rule - TQ_COUNT_OF(rules), caveat);
        }
        if (caveat->message.text[length])
            return true;
    }
    return false;
}
