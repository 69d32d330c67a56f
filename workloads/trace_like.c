#include <stdlib.h>
#include <string.h>

#include "workloads/trace_store.h"

static bool copy_table(struct tq_table *copy, const struct tq_table *table)
{
    if (!table->entries)
        return true;
    struct tq_table_entry *entries = malloc(table->room * sizeof *entries);
    if (!entries)
        return false;
    memcpy(entries, table->entries, table->room * sizeof *entries);
    *copy = (struct tq_table){ entries, table->count, table->room };
    return true;
}

/* Into one block, without hashing or checking them again. */
static bool copy_texts(struct tq_trace_store *store, const struct tq_trace_store *model)
{
    size_t size = 0;
    for (size_t i = 0; i < model->texts.count; i++)
        size += (size_t)model->texts.items[i].length + 1;
    char *next = tq_arena_alloc(&store->arena, size);
    if (!next || !TQ_RESERVE(store->texts, model->texts.count))
        return false;
    for (size_t i = 0; i < model->texts.count; i++) {
        struct tq_stored_text text = model->texts.items[i];
        text.bytes = memcpy(next, text.bytes, text.length);
        next += (size_t)text.length + 1;
        store->texts.items[i] = text;
    }
    store->texts.count = model->texts.count;
    return tq_index_copy(&store->text_index, &model->text_index);
}

static int copy_requests(struct tq_trace *trace, const struct tq_trace *model, struct tq_error *err)
{
    if (!copy_table(&trace->store->request_table, &model->store->request_table))
        return tq_out_of_memory(err);
    for (size_t i = 0; i < model->requests.count; i++) {
        struct tq_request request = model->requests.items[i];
        if (tq_trace_keep_text(trace, &request.features, err) < 0 ||
            tq_trace_keep_text(trace, &request.prefer, err) < 0)
            return -1;
        if (!TQ_PUSH(trace->requests, request))
            return tq_out_of_memory(err);
    }
    return 0;
}

static int copy_all_but_jobs(struct tq_trace *trace, const struct tq_trace *model,
                             struct tq_error *err)
{
    trace->format = model->format;
    trace->file_count = model->file_count;
    trace->rows_read = model->rows_read;
    trace->header_cores = model->header_cores;
    trace->epoch_ms = model->epoch_ms;
    trace->arrival_factor = model->arrival_factor;
    trace->has_exact_limits = model->has_exact_limits;
    trace->title_lines = model->title_lines;
    trace->has_unix_clock = model->has_unix_clock;
    trace->is_record = model->is_record;
    trace->covered_from_ms = model->covered_from_ms;
    trace->covered_to_ms = model->covered_to_ms;
    bool has_room = copy_texts(trace->store, model->store);
    for (size_t i = 0; has_room && i < model->notes.count; i++)
        has_room = TQ_PUSH(trace->notes, model->notes.items[i]);
    for (size_t i = 0; has_room && i < model->ignored_columns.count; i++)
        has_room = TQ_PUSH(trace->ignored_columns, model->ignored_columns.items[i]);
    return has_room ? copy_requests(trace, model, err) : tq_out_of_memory(err);
}

struct tq_trace *tq_trace_create_like(const struct tq_trace *model, struct tq_error *err)
{
    struct tq_trace *trace = tq_trace_create();
    if ((trace ? copy_all_but_jobs(trace, model, err) : tq_out_of_memory(err)) == 0)
        return trace;
    tq_trace_destroy(trace);
    return NULL;
}
