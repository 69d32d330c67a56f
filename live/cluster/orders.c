/* A round's orders, gathered into as few commands as can be. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "live/cluster/cluster.h"

#define MOST_TARGETS 200
#define SCANCEL_LIMIT_MS (10 * TQ_SECOND_MS)

struct member {
    uint64_t attempt; /* or 0 */
    const char *target;
};

/* It and its texts lie in the arena of the round's listing. */
struct tq_cluster_batch {
    struct tq_cluster_order order;
    size_t word_count;
    uint64_t hash;
    TQ_ARRAY(struct member) members;
};

const char *tq_cluster_print(struct tq_cluster *cluster, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = tq_arena_vformat(&cluster->jobs.arena, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

static struct tq_cluster_batch *add_batch(struct tq_cluster *cluster,
                                          const struct tq_cluster_order *order, size_t word_count)
{
    struct tq_arena *arena = &cluster->jobs.arena;
    struct tq_cluster_batch *batch = tq_arena_alloc(arena, sizeof *batch);
    const char **words = tq_arena_alloc(arena, (word_count + 2) * sizeof *words);
    for (size_t i = 0; words && i < word_count; i++)
        if (!(words[i] = tq_arena_copy(arena, order->words[i], strlen(order->words[i]))))
            return NULL;
    if (!batch || !words || !TQ_PUSH(cluster->batches, batch))
        return NULL;
    *batch = (struct tq_cluster_batch){ .order = *order, .word_count = word_count };
    batch->order.words = words;
    return batch;
}

void tq_cluster_order(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                      const struct tq_cluster_order *order)
{
    size_t count = 0;
    uint64_t hash = tq_hash_word(order->rank, (uintptr_t)order->ended);
    for (; order->words[count]; count++)
        hash = tq_hash_text(hash, order->words[count]);
    struct tq_cluster_batch *batch = NULL;
    for (size_t i = cluster->batches.count; order->list_prefix && !batch && i-- > 0;)
        if (cluster->batches.items[i]->hash == hash)
            batch = cluster->batches.items[i];
    if (!batch || batch->members.count == MOST_TARGETS)
        batch = add_batch(cluster, order, count);
    if (!batch)
        return;
    batch->hash = hash;
    struct member member = { attempt ? attempt->id : 0,
                             tq_cluster_print(cluster, "%s", order->target ? order->target : "") };
    (void)TQ_PUSH(batch->members, member);
}

/* In a command for several jobs, the line that names this one. */
static const char *own_complaint(struct tq_cluster_attempt *attempt, const char *errors)
{
    char id[TQ_NUMBER_TEXT_SIZE];
    size_t length = tq_format_integer(id, attempt->slurm_id);
    for (const char *at = errors; (at = strstr(at, id)); at++) {
        if (at == errors || at[-1] != ' ' || !strchr(":\n", at[length]))
            continue;
        while (at > errors && at[-1] != '\n')
            at--;
        return tq_cluster_print(attempt->cluster, "%.*s", (int)strcspn(at, "\n"), at);
    }
    return NULL;
}

void tq_cluster_remark_on_refusal(struct tq_cluster *cluster, struct tq_cluster_attempt *attempt,
                                  const struct tq_program_result *result)
{
    (void)cluster;
    const char *line = attempt && result->failure ? own_complaint(attempt, result->errors) : NULL;
    /* Any other is of a job that has changed since it was listed. */
    if (line && (strstr(line, "denied") || strstr(line, "user id") || strstr(line, "supported")))
        tq_cluster_remark(attempt, "Slurm refuses an order: %s", line);
}

void tq_cluster_drop_orders(struct tq_cluster *cluster)
{
    for (size_t i = 0; i < cluster->batches.count; i++)
        free(cluster->batches.items[i]->members.items);
    cluster->batches.count = cluster->next_batch = 0;
}

static void on_ended(void *self, const struct tq_program_result *result)
{
    struct tq_cluster *cluster = self;
    const struct tq_cluster_batch *batch = cluster->batches.items[result->id];
    for (size_t i = 0; batch->order.ended && i < batch->members.count; i++) {
        cluster->order_target = batch->members.items[i].target;
        batch->order.ended(cluster, tq_cluster_find(cluster, batch->members.items[i].attempt),
                           result);
    }
    /* The rest would each take as long, and rest on a listing that is old by now. */
    if (result->is_overdue && batch->order.rank != TQ_ORDER_LOOKING) {
        tq_cluster_complain(cluster, result->failure);
        tq_cluster_end_round(cluster);
    } else {
        tq_cluster_give_orders(cluster);
    }
}

/* NULL without memory; free it. */
static char *list_targets(const struct tq_cluster_batch *batch)
{
    char *text = NULL;
    size_t size;
    FILE *out = tq_text_stream_open(&text, &size);
    for (size_t i = 0; out && i < batch->members.count; i++)
        fprintf(out, "%s%s", i ? "," : batch->order.list_prefix, batch->members.items[i].target);
    return out && fclose(out) == 0 ? text : NULL;
}

/* scancel tries again for minutes if a job has been requeued, and every other order would wait. */
static int64_t limit_ms_of(const struct tq_cluster *cluster, const char *program)
{
    int64_t limit_ms = tq_cluster_settings(cluster)->command_timeout_ms;
    return strcmp(program, "scancel") == 0
               ? tq_min(limit_ms, SCANCEL_LIMIT_MS + 4 * cluster->listing_ms)
               : limit_ms;
}

static bool give(struct tq_cluster *cluster, size_t place)
{
    static const char *const variables[] = { "SLURM_TIME_FORMAT=%s", NULL };
    struct tq_cluster_batch *batch = cluster->batches.items[place];
    char *targets = batch->order.list_prefix ? list_targets(batch) : NULL;
    ((const char **)batch->order.words)[batch->word_count] = targets;
    struct tq_program_call call = { .words = batch->order.words,
                                    .variables = variables,
                                    .limit_ms = limit_ms_of(cluster, batch->order.words[0]),
                                    .ended = on_ended,
                                    .self = cluster,
                                    .id = place };
    bool is_given = batch->members.count && (targets || !batch->order.list_prefix) &&
                    tq_runner_add(&cluster->round_runner, &call);
    free(targets);
    return is_given;
}

void tq_cluster_give_orders(struct tq_cluster *cluster)
{
    /* `next_batch` goes through all of them once for each rank. */
    size_t count = cluster->batches.count;
    while (cluster->next_batch < count * TQ_ORDER_RANK_COUNT) {
        size_t place = cluster->next_batch % count, rank = cluster->next_batch++ / count;
        if (cluster->batches.items[place]->order.rank == rank && give(cluster, place))
            return;
    }
    tq_cluster_end_round(cluster);
}
