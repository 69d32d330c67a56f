/* A tuning as text, as JSON, and as the site file. */
#include "experiments/tune_report.h"

#include <string.h>

struct block {
    FILE *out;
    const char *label; /* the last one written */
};

static void write_sentence(void *self, const char *label, const char *sentence)
{
    struct block *block = self;
    tq_write_paragraph(block->out, strcmp(label, block->label) == 0 ? "" : label, "%s", sentence);
    block->label = label;
}

int tq_tuning_write_text(const struct tq_tuning *tuning, FILE *out, struct tq_error *err)
{
    void (*const tables[])(const struct tq_tuning *, struct tq_sheet *) = {
        tq_tuning_tabulate_settings,
        tq_tuning_tabulate_later,
        tq_tuning_tabulate_goals,
    };
    struct block block = { out, "" };
    tq_tuning_tell_answer(tuning, write_sentence, &block);
    int status = 0;
    for (size_t i = 0; status == 0 && i < TQ_COUNT_OF(tables); i++) {
        struct tq_sheet sheet = { 0 };
        tables[i](tuning, &sheet);
        if (sheet.lacks_memory || tq_sheet_rows(&sheet) > 0) {
            fputc('\n', out);
            status = tq_sheet_write_text(&sheet, out, err);
        }
        tq_sheet_free(&sheet);
    }
    fputc('\n', out);
    tq_tuning_tell_warnings(tuning, write_sentence, &block);
    tq_tuning_tell_method(tuning, write_sentence, &block);
    return status;
}

void tq_tuning_write_site(const struct tq_tuning *tuning, FILE *out)
{
    if (tuning->chosen == &tuning->today)
        fputs("# From twinq tune, which found nothing better than today's policy.\n", out);
    else
        fprintf(out, "# From twinq tune. On the later period: %s. Its advice: %s.\n",
                tq_finding_name(tq_tuning_contrast(tuning, 0).finding),
                tq_tuning_advice(tuning) == TQ_ADVICE_DEPLOY ? "deploy this"
                                                             : "keep today's policy");
    fputs(tuning->site_text, out);
}

static json_t *settings_json(const struct tq_tuning *tuning, const struct tq_candidate *candidate)
{
    if (!candidate || candidate == &tuning->today)
        return json_null();
    json_t *settings = json_object();
    for (size_t axis = 0; axis < tuning->factor_count; axis++) {
        const struct tq_factor *factor = &tuning->factors[axis];
        const struct tq_level *level = &factor->levels[candidate->point.levels[axis]];
        settings = tq_json_set(settings, factor->key,
                               factor->scale == TQ_FACTOR_NUMBERS ? tq_json_number(level->number)
                                                                  : tq_json_text(level->label));
    }
    return settings;
}

static json_t *means_json(const struct tq_tuning *tuning, const struct tq_candidate *candidate)
{
    json_t *means = candidate ? json_object() : json_null();
    for (size_t gauge = 0; candidate && gauge < tuning->gauge_count; gauge++)
        means = tq_json_set(means, tq_gauge_name(&tuning->gauges[gauge]).text,
                            tq_json_number(candidate->means[gauge]));
    return means;
}

static json_t *search_json(const struct tq_tuning *tuning)
{
    return json_pack(
        "{s:o, s:o, s:b, s:o, s:o, s:o, s:o, s:o}", "space",
        tq_json_number(tq_grid_size(tuning->factors, tuning->factor_count)), "tried",
        tq_json_count(tuning->candidates.count), "exhaustive", tq_tuning_is_exhaustive(tuning),
        "replicates", tq_json_count(tuning->replicates[TQ_EARLIER]), "replays",
        tq_json_count(tuning->replay_count), "jobs",
        tuning->source->recipe ? json_null() : tq_json_count(tuning->job_counts[TQ_EARLIER]),
        "today", means_json(tuning, &tuning->today), "tuned", means_json(tuning, tuning->chosen));
}

static json_t *contrast_json(const struct tq_tuning *tuning, size_t gauge)
{
    struct tq_contrast contrast = tq_tuning_contrast(tuning, gauge);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:s}", "today",
                     tq_json_estimate(tq_tuning_later(tuning, false, gauge)), "tuned",
                     tq_json_estimate(tq_tuning_later(tuning, true, gauge)), "difference",
                     tq_json_estimate(contrast.difference), "change",
                     tq_json_estimate(contrast.change), "won_share",
                     tq_json_number(contrast.won_share), "verdict",
                     tq_finding_name(contrast.finding));
}

static json_t *later_json(const struct tq_tuning *tuning)
{
    if (!tuning->chosen)
        return json_null();
    const struct tq_contest *check = &tuning->check;
    const struct tq_showing *showing = &check->showings[check->arm_count - 1];
    json_t *metrics = json_object(), *dropped = json_array();
    for (size_t gauge = 0; gauge < tuning->gauge_count; gauge++)
        metrics = tq_json_set(metrics, tq_gauge_name(&tuning->gauges[gauge]).text,
                              contrast_json(tuning, gauge));
    char buffer[TQ_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < showing->dropped.count; i++)
        dropped = tq_json_append(
            dropped, json_string(tq_contest_job_id(check, showing->dropped.items[i], buffer)));
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o}", "replicates", tq_json_count(check->replicate_count), "jobs",
        tuning->source->recipe ? json_null() : tq_json_count(tuning->job_counts[TQ_LATER]),
        "metrics", metrics, "unstable_replicates", tq_json_count(showing->unstable_count),
        "dropped_jobs", dropped);
}

static json_t *goals_json(const struct tq_tuning *tuning)
{
    json_t *goals = json_array();
    for (size_t i = 0; i < tuning->goal_count; i++)
        goals = tq_json_append(
            goals, json_pack("{s:o, s:o}", "constraint",
                             tq_json_text(tq_goal_name(&tuning->goals[i]).text), "holds_later",
                             tuning->chosen ? json_boolean(tq_tuning_holds_later(tuning, true, i))
                                            : json_null()));
    return goals;
}

static void append_sentence(void *self, const char *label, const char *sentence)
{
    (void)label;
    json_t **list = self;
    *list = tq_json_append(*list, tq_json_text(sentence));
}

json_t *tq_tuning_json(const struct tq_tuning *tuning)
{
    static const char *const advice[] = {
        [TQ_ADVICE_DEPLOY] = "deploy", [TQ_ADVICE_KEEP] = "keep", [TQ_ADVICE_NONE] = "infeasible"
    };
    json_t *warnings = json_array(), *method = json_array();
    tq_tuning_tell_warnings(tuning, append_sentence, &warnings);
    tq_tuning_tell_method(tuning, append_sentence, &method);
    return json_pack(
        "{s:s, s:s?, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "advice",
        advice[tq_tuning_advice(tuning)], "verdict",
        tuning->chosen ? tq_finding_name(tq_tuning_contrast(tuning, 0).finding) : NULL, "metric",
        tq_json_text(tq_gauge_name(&tuning->objective).text), "settings",
        settings_json(tuning, tuning->chosen), "constraints", goals_json(tuning), "confidence",
        tq_json_number(tuning->confidence), "split_s",
        tuning->source->recipe ? json_null() : tq_json_seconds((double)tuning->split_ms), "search",
        search_json(tuning), "later", later_json(tuning), "warnings", warnings, "method", method);
}
