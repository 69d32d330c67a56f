#include "analysis/strangers.h"

#include <stdlib.h>

#include "config/vocabulary.h"
#include "core/base/names.h"
#include "core/preemption_rule.h"
#include "core/template.h"

/* Of one credential. */
struct search {
    const struct tq_rules *rules;
    enum tq_credential credential;
    struct tq_names used, known;
    bool has_failed;
};

/* Accepts NULL. */
static void add(struct search *search, struct tq_names *names, const char *name)
{
    if (name && *name)
        search->has_failed |= tq_names_add(names, name) == TQ_NO_NAME;
}

static void use_audience(struct search *search, const struct tq_audience *audience)
{
    const struct tq_name_list *list = &audience->of[search->credential];
    for (size_t i = 0; i < list->count; i++)
        add(search, &search->used, list->names[i]);
}

static void list_used(struct search *search)
{
    const struct tq_rules *rules = search->rules;
    for (size_t i = 0; i < rules->limit_count; i++) {
        use_audience(search, &rules->limits[i].only);
        use_audience(search, &rules->limits[i].except);
    }
    for (size_t i = 0; i < rules->queue_count; i++)
        use_audience(search, &rules->queues[i].service.allowed);
    for (size_t i = 0; i < rules->qos_count; i++)
        use_audience(search, &rules->qos[i].allowed);
    for (size_t i = 0; i < rules->reservation_count; i++)
        use_audience(search, &rules->reservations[i].allowed);
    for (size_t i = 0; i < rules->preemption_count; i++) {
        use_audience(search, &rules->preemption[i].by);
        use_audience(search, &rules->preemption[i].of);
    }
    for (size_t i = 0; i < rules->template_count; i++)
        use_audience(search, &rules->templates[i].allowed);
    for (size_t i = 0; i < rules->user_count; i++) {
        struct tq_credentials defaults = {
            { [TQ_ACCOUNT] = rules->users[i].account, [TQ_QOS] = rules->users[i].qos }
        };
        add(search, &search->used, defaults.of[search->credential]);
    }
}

static void know(struct search *search, enum tq_credential credential, const char *name)
{
    if (credential == search->credential)
        add(search, &search->known, name);
}

static void know_the_site(struct search *search)
{
    const struct tq_rules *rules = search->rules;
    for (size_t i = 0; i < rules->queue_count; i++)
        know(search, TQ_QUEUE, rules->queues[i].service.name);
    for (size_t i = 0; i < rules->qos_count; i++)
        know(search, TQ_QOS, rules->qos[i].name);
    for (size_t i = 0; i < rules->user_count; i++)
        know(search, TQ_USER, rules->users[i].name);
    for (size_t i = 0; i < rules->account_count; i++) {
        know(search, TQ_ACCOUNT, rules->accounts[i].name);
        for (size_t m = 0; m < rules->accounts[i].member_count; m++)
            know(search, TQ_USER, rules->accounts[i].members[m].user);
    }
}

static void know_the_trace(struct search *search, const struct tq_trace *trace)
{
    bool *is_seen = calloc(tq_trace_text_count(trace), sizeof *is_seen);
    search->has_failed |= !is_seen;
    for (size_t row = 0; is_seen && row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        const tq_text texts[TQ_CREDENTIAL_COUNT] = {
            [TQ_USER] = job->user,
            [TQ_ACCOUNT] = job->account,
            [TQ_QUEUE] = job->queue,
            [TQ_QOS] = trace->details.items[job->details].qos,
        };
        tq_text text = texts[search->credential];
        if (!is_seen[text])
            add(search, &search->known, tq_trace_text(trace, text));
        is_seen[text] = true;
    }
    free(is_seen);
}

static struct tq_stranger describe(const struct search *search, const char *name)
{
    struct tq_nearest_word nearest = { 0 };
    for (size_t i = 0; i < search->known.texts.count; i++)
        tq_consider_word(&nearest, search->known.texts.items[i], name);
    struct tq_stranger stranger = { .credential = search->credential, .name = tq_show_name(name) };
    if (nearest.word)
        stranger.nearest = tq_show_name(nearest.word);
    return stranger;
}

static void search_for(struct search *search, const struct tq_trace *trace,
                       struct tq_strangers *strangers)
{
    list_used(search);
    if (search->used.texts.count == 0)
        return;
    know_the_site(search);
    know_the_trace(search, trace);
    for (size_t i = 0; i < search->used.texts.count; i++) {
        const char *name = search->used.texts.items[i];
        if (tq_names_find(&search->known, name) != TQ_NO_NAME)
            continue;
        if (strangers->count < TQ_MOST_STRANGERS_KEPT)
            strangers->first[strangers->count] = describe(search, name);
        strangers->count++;
    }
}

bool tq_strangers_find(const struct tq_rules *rules, const struct tq_trace *trace,
                       struct tq_strangers *strangers)
{
    strangers->count = 0;
    for (enum tq_credential credential = 0; credential < TQ_CREDENTIAL_COUNT; credential++) {
        struct search search = { .rules = rules, .credential = credential };
        search_for(&search, trace, strangers);
        tq_names_free(&search.used);
        tq_names_free(&search.known);
        if (search.has_failed)
            return false;
    }
    return true;
}
