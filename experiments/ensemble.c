#include "experiments/ensemble.h"

#include <stdlib.h>

#include "experiments/gauge.h"

static int settle_drawing(struct tq_ensemble *ensemble, struct tq_error *err)
{
    const struct tq_source *source = ensemble->source;
    struct tq_drawing *drawing = &ensemble->options.drawing;
    if (source->recipe) {
        drawing->draw = TQ_DRAW_SEEDS;
        return 0;
    }
    if (drawing->draw == TQ_DRAW_SEEDS)
        return tq_bad_input(err, "only a generated workload takes fresh seeds; name one as "
                                 "generate:jobs=10000 in place of the trace");
    if ((drawing->load != 0 || drawing->growth != 0) && drawing->draw <= TQ_DRAW_SHAKE)
        drawing->draw = TQ_DRAW_RESAMPLE;
    drawing->rules = &source->home->config->rules;
    ensemble->replicator =
        tq_replicator_create(source->trace, &source->home->config->site, drawing, err);
    if (!ensemble->replicator) {
        snprintf(err->file, sizeof err->file, "%s", tq_trace_source_name(source->options.path));
        return -1;
    }
    *drawing = *tq_replicator_drawing(ensemble->replicator);
    return 0;
}

static struct tq_fingerprint fingerprint_of(const struct tq_ensemble *ensemble)
{
    const struct tq_ensemble_options *options = &ensemble->options;
    const struct tq_drawing *drawing = &options->drawing;
    const int64_t choices[] = { drawing->draw,        (int64_t)drawing->seed, drawing->shake_ms,
                                drawing->from_ms,     drawing->to_ms,         options->warmup_ms,
                                options->has_feedback };
    const double loads[] = { drawing->load, drawing->growth };
    struct sha256_ctx state;
    sha256_init(&state);
    TQ_HASH_VALUE(&state, ensemble->source->fingerprint);
    TQ_HASH_VALUE(&state, choices);
    TQ_HASH_VALUE(&state, loads);
    return tq_fingerprint_of(&state);
}

struct tq_ensemble *tq_ensemble_create(const struct tq_source *source,
                                       const struct tq_ensemble_options *options,
                                       struct tq_error *err)
{
    struct tq_ensemble *ensemble = malloc(sizeof *ensemble);
    if (!ensemble) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    *ensemble = (struct tq_ensemble){ .source = source, .options = *options };
    if (settle_drawing(ensemble, err) < 0) {
        tq_ensemble_destroy(ensemble);
        return NULL;
    }
    ensemble->fingerprint = fingerprint_of(ensemble);
    return ensemble;
}

void tq_ensemble_destroy(struct tq_ensemble *ensemble)
{
    if (!ensemble)
        return;
    tq_replicator_destroy(ensemble->replicator);
    free(ensemble);
}

const struct tq_groups *tq_ensemble_groups(const struct tq_ensemble *ensemble, enum tq_grouping by)
{
    return ensemble->source->cohorts.by[by];
}

int tq_ensemble_draw(const struct tq_ensemble *ensemble, size_t number,
                     struct tq_replicate *replicate, struct tq_error *err)
{
    if (ensemble->replicator)
        return tq_replicator_draw(ensemble->replicator, number, replicate, err);
    const struct tq_drawing *drawing = &ensemble->options.drawing;
    *replicate = (struct tq_replicate){
        .trace = tq_source_generate(ensemble->source, tq_replicate_seed(drawing->seed, number),
                                    drawing->load, drawing->growth, err),
    };
    if (!replicate->trace)
        return -1;
    size_t count = replicate->trace->jobs.count;
    if (!(replicate->source_rows = calloc(count + 1, sizeof *replicate->source_rows)))
        return tq_out_of_memory(err);
    for (size_t row = 0; row < count; row++)
        replicate->source_rows[row] = (uint32_t)row;
    return 0;
}

static void add_method(const struct tq_ensemble *ensemble, struct tq_sentence *out)
{
    const struct tq_drawing *drawing = &ensemble->options.drawing;
    switch (drawing->draw) {
    case TQ_DRAW_NONE:
        tq_sentence_add(out, "of the trace as it is, which differ only in their failures, if any");
        break;
    case TQ_DRAW_SHAKE:
        tq_sentence_add(
            out, "with submit times shaken by up to %s",
            tq_show_metric(TQ_METRIC_WAIT_MAX, (double)drawing->shake_ms / TQ_SECOND_MS).text);
        break;
    case TQ_DRAW_USERS:
        tq_sentence_add(out, "with users resampled");
        break;
    case TQ_DRAW_SEEDS:
        tq_sentence_add(out, "generated from fresh seeds");
        break;
    default:
        tq_sentence_add(out, "with whole %ss resampled", tq_block_name(drawing->block_ms));
    }
    if (drawing->load > 0) /* it is NAN in a sentence for several loads */
        tq_sentence_add(out, ", at a load of %g", drawing->load);
    if (ensemble->options.tells_growth)
        tq_sentence_add(out, ", and a growth of %g%%", 100 * drawing->growth);
    if (ensemble->options.has_feedback || ensemble->source->home->config->has_feedback)
        tq_sentence_add(out, "%s",
                        tq_trace_has_users(ensemble->source->trace)
                            ? ", and with users who wait for their earlier jobs"
                            : "; feedback does nothing, as no job has a user");
}

static const char *reach_of(enum tq_draw draw)
{
    switch (draw) {
    case TQ_DRAW_SEEDS:
        return "An interval holds for this model of a workload, not for a real one.";
    case TQ_DRAW_NONE:
        return "An interval holds for this trace, with its very submit times.";
    case TQ_DRAW_SHAKE:
        return "An interval holds for this trace: it rules out an accident of timing, and does not "
               "speak for other users or years.";
    default:
        return "An interval holds for this trace, and for others made of like work at that load.";
    }
}

static void add_history(const struct tq_ensemble *ensemble, struct tq_sentence *method)
{
    const struct tq_trace *trace = ensemble->source->trace;
    if (trace->true_start_ms && ensemble->options.drawing.from_ms <= trace->true_start_ms &&
        ensemble->options.drawing.load == 0)
        tq_sentence_add(method, " Each begins with the jobs that then ran and waited, unscored.");
    if (trace->is_record)
        tq_sentence_add(method, " Only jobs that ran to their end are scored%s.",
                        trace->covered_to_ms ? ", in the period that the record fully covers" : "");
}

struct tq_sentence tq_ensemble_method(const struct tq_ensemble *ensemble, size_t replicate_count)
{
    struct tq_sentence method = { "" };
    tq_sentence_add(&method, "%s replicate%s ", tq_show_count(replicate_count).text,
                    tq_plural(replicate_count));
    add_method(ensemble, &method);
    tq_sentence_add(&method, ". %s", reach_of(ensemble->options.drawing.draw));
    if (!ensemble->source->recipe)
        add_history(ensemble, &method);
    return method;
}
