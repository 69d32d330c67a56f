#include "live/script_guards.h"

#include <stdio.h>
#include <string.h>

#include "config/utf8.h"
#include "core/base/units.h"

#define RETRY_MS TQ_MINUTE_MS
/* A script that hangs uses up its instructions for each job. After so many hangs at one time, the
 * other jobs are left for a moment later, so that a long queue cannot keep the server from its
 * clients. */
#define MOST_HANGS 16
#define OVER_A_LIMIT "stopped: " /* how the sandbox says so */

struct guarded_filter {
    struct tq_filter filter;
    const struct tq_filter *bare;
    struct tq_script_guards *guards;
};

/* Whole characters only, since the text goes into JSON. */
static void describe(char *text, size_t size, const char *script, const struct tq_error *err)
{
    char place[32] = "";
    if (err->line)
        snprintf(place, sizeof place, " at line %lu", err->line);
    size_t length = (size_t)snprintf(text, size, "the site's %s failed%s: ", script, place);
    size_t kept = tq_utf8_cut(err->cause, strnlen(err->cause, size - length - 1));
    snprintf(text + length, size - length, "%.*s", (int)kept, err->cause);
}

/* Returns -1 if it is no fault of the script's, as with a lack of memory. */
static int note_fault(struct tq_script_guards *guards, const char *script, const char *consequence,
                      const struct tq_error *err)
{
    if (err->kind != TQ_ERROR_INPUT)
        return -1;
    if (!guards->has_fault) {
        describe(guards->fault, sizeof guards->fault, script, err);
        size_t length = strlen(guards->fault);
        snprintf(guards->fault + length, sizeof guards->fault - length, "; %s", consequence);
    }
    guards->has_fault = true;
    return 0;
}

static bool has_hung_too_often(const struct tq_hangs *hangs, int64_t time_ms)
{
    return hangs->time_ms == time_ms && hangs->count >= MOST_HANGS;
}

/* Gives `status` back. */
static int count_call(struct tq_hangs *hangs, int64_t time_ms, int status,
                      const struct tq_error *err)
{
    if (status != 0 && strstr(err->cause, OVER_A_LIMIT))
        *hangs = (struct tq_hangs){ time_ms, hangs->time_ms == time_ms ? hangs->count + 1 : 1 };
    return status;
}

static int submit(void *self, struct tq_draft *job, const struct tq_outlook *outlook,
                  struct tq_ruling *ruling, struct tq_error *err)
{
    const struct guarded_filter *guarded = self;
    if (guarded->bare->submit(guarded->bare->self, job, outlook, ruling, err) == 0)
        return 0;
    *ruling = (struct tq_ruling){ .kind = TQ_RULING_NO };
    describe(ruling->message, sizeof ruling->message, "submit filter", err);
    return note_fault(guarded->guards, "submit filter", "the job is rejected", err);
}

static int activate(void *self, const struct tq_activation *activation,
                    const struct tq_outlook *outlook, struct tq_ruling *ruling,
                    struct tq_error *err)
{
    const struct guarded_filter *guarded = self;
    struct tq_hangs *hangs = &guarded->guards->activation_hangs;
    if (has_hung_too_often(hangs, outlook->now_ms)) {
        *ruling = (struct tq_ruling){ .kind = TQ_RULING_BLOCK, .delay_ms = TQ_SECOND_MS };
        return 0;
    }
    if (count_call(hangs, outlook->now_ms,
                   guarded->bare->activate(guarded->bare->self, activation, outlook, ruling, err),
                   err) == 0)
        return 0;
    *ruling = (struct tq_ruling){ .kind = TQ_RULING_HOLD, .delay_ms = RETRY_MS };
    return note_fault(guarded->guards, "activate filter", "the job is held for a minute", err);
}

static int stand(void *self, const struct tq_traits *job, int64_t time_ms,
                 struct tq_standing *standing, struct tq_terms *terms, struct tq_error *err)
{
    struct tq_script_guards *guards = self;
    const struct tq_priority_settings *bare = &guards->bare_priority;
    bool is_spared = has_hung_too_often(&guards->order_hangs, time_ms);
    if (!is_spared &&
        count_call(&guards->order_hangs, time_ms,
                   bare->order->stand(bare->script, job, time_ms, standing, terms, err), err) == 0)
        return 0;
    *standing = (struct tq_standing){ .until_ms = time_ms + (is_spared ? TQ_SECOND_MS : RETRY_MS),
                                      .is_linear_in_fairshare = true };
    return is_spared ? 0 : note_fault(guards, "priority script", "the job's priority is 0", err);
}

static unsigned reads(const struct tq_rules *rules)
{
    const struct tq_script_guards *guards = rules->priority.script;
    return guards->order_reads;
}

static int predict(const struct tq_forecast_input *input, int64_t *runtime_ms, struct tq_error *err)
{
    struct tq_script_guards *guards = input->settings->script;
    struct tq_forecast_input bare = *input;
    int64_t limit_ms = *runtime_ms;
    bare.settings = &guards->bare_prediction;
    if (bare.settings->predictor->predict(&bare, runtime_ms, err) == 0)
        return 0;
    *runtime_ms = limit_ms;
    return note_fault(guards, "predictor", "the job is planned by its limit", err);
}

static bool guard_filter(struct tq_script_guards *guards, const struct tq_filter **filter,
                         struct tq_arena *arena)
{
    const struct tq_filter *bare = *filter;
    struct guarded_filter *guarded = bare ? tq_arena_alloc(arena, sizeof *guarded) : NULL;
    if (!guarded)
        return !bare;
    *guarded = (struct guarded_filter){
        { guarded, bare->submit ? submit : NULL, bare->activate ? activate : NULL }, bare, guards
    };
    *filter = &guarded->filter;
    return true;
}

static bool guard_templates(struct tq_script_guards *guards, struct tq_rules *rules,
                            struct tq_arena *arena)
{
    if (rules->template_count == 0)
        return true;
    struct tq_template *templates =
        tq_arena_copy(arena, rules->templates, rules->template_count * sizeof *templates);
    rules->templates = templates;
    for (size_t i = 0; templates && i < rules->template_count; i++)
        if (!guard_filter(guards, &templates[i].filter, arena))
            return false;
    return templates != NULL;
}

bool tq_guard_scripts(struct tq_script_guards *guards, struct tq_rules *rules,
                      struct tq_arena *arena)
{
    if (rules->priority.script) {
        const struct tq_order *bare = rules->priority.order;
        guards->bare_priority = rules->priority;
        guards->order_reads = bare->reads(rules);
        guards->order = (struct tq_order){ .name = bare->name, .reads = reads, .stand = stand };
        rules->priority.order = &guards->order;
        rules->priority.script = guards;
    }
    if (rules->prediction.script) {
        guards->bare_prediction = rules->prediction;
        guards->predictor =
            (struct tq_predictor){ .name = rules->prediction.predictor->name, .predict = predict };
        rules->prediction.predictor = &guards->predictor;
        rules->prediction.script = guards;
    }
    return guard_filter(guards, &rules->filter, arena) && guard_templates(guards, rules, arena);
}

void tq_guards_forget(struct tq_script_guards *guards)
{
    guards->order_hangs = guards->activation_hangs = (struct tq_hangs){ 0 };
}

const char *tq_guards_take_fault(struct tq_script_guards *guards)
{
    bool has_fault = guards->has_fault;
    guards->has_fault = false;
    return has_fault ? guards->fault : NULL;
}
