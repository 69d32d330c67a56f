#include "workloads/trace.h"

#include <stdlib.h>
#include <string.h>

#include "config/utf8.h"
#include "workloads/huge_pages.h"
#include "workloads/text_print.h"
#include "workloads/trace_store.h"

/* So that the number fits in 63 bits. */
#define MAX_ID_DIGITS 18
#define TEXT_BLOCK_SIZE ((size_t)64 << 10)
/* The index of so few stays in the processor's cache. */
#define CACHED_TEXTS 8192
#define FAMILIAR_PLACES 16384
/* A trace that outgrows the first number of jobs goes straight to room for the second. */
#define SMALL_TRACE_JOBS ((size_t)1 << 13)
#define LARGE_TRACE_JOBS ((size_t)1 << 18)

struct tq_trace *tq_trace_create(void)
{
    struct tq_trace *trace = malloc(sizeof *trace);
    if (!trace)
        return NULL;
    *trace = (struct tq_trace){ .format = "generated",
                                .epoch_ms = TQ_NO_TIME,
                                .arrival_factor = 1,
                                .store = calloc(1, sizeof *trace->store) };
    if (trace->store && TQ_PUSH(trace->store->texts, (struct tq_stored_text){ .bytes = "" }) &&
        TQ_PUSH(trace->details, (struct tq_trace_details){ .eligible_ms = TQ_NO_TIME }))
        return trace;
    tq_trace_destroy(trace);
    return NULL;
}

static void destroy_store(struct tq_trace_store *store)
{
    if (!store)
        return;
    for (size_t block = 0; block < store->blocks.count; block++)
        free(store->blocks.items[block]);
    free(store->blocks.items);
    free(store->texts.items);
    free(store->text_index.entries);
    free(store->familiar);
    tq_table_free(&store->request_table);
    tq_table_free(&store->details_table);
    free(store->structures.items);
    free(store->marks.items);
    if (store->pending.self)
        store->pending.destroy(store->pending.self);
    tq_arena_free(&store->arena);
    free(store);
}

void tq_trace_destroy(struct tq_trace *trace)
{
    if (!trace)
        return;
    destroy_store(trace->store);
    free(trace->jobs.items);
    free(trace->past.items);
    free(trace->requests.items);
    free(trace->details.items);
    free(trace->notes.items);
    free(trace->ignored_columns.items);
    free(trace);
}

static const char *copy_text(struct tq_trace_store *store, const char *text, size_t length)
{
    if (length >= store->spare_size) {
        size_t size = length < TEXT_BLOCK_SIZE ? TEXT_BLOCK_SIZE : length + 1;
        char *block = malloc(size);
        if (!block || !TQ_PUSH(store->blocks, block)) {
            free(block);
            return NULL;
        }
        store->spare = block;
        store->spare_size = size;
    }
    char *copy = memcpy(store->spare, text, length);
    copy[length] = '\0';
    store->spare += length + 1;
    store->spare_size -= length + 1;
    return copy;
}

static inline tq_text find_text(const struct tq_trace_store *store, const char *text, size_t length,
                                uint32_t hash)
{
    size_t probes = 0;
    for (tq_text found; (found = tq_index_next(&store->text_index, hash, &probes));) {
        const struct tq_stored_text *known = &store->texts.items[found];
        if (known->length == length && memcmp(known->bytes, text, length) == 0)
            return found;
    }
    return 0;
}

tq_text tq_trace_find_text(const struct tq_trace *trace, const char *text, size_t length)
{
    return length > 0 ? find_text(trace->store, text, length, tq_text_print(text, length).hash) : 0;
}

/* NULL if it has none. */
static inline struct tq_familiar_text *familiar_place(const struct tq_trace_store *store,
                                                      const struct tq_text_print *print)
{
    return store->familiar && print->length <= TQ_SHORT_TEXT_BYTES
               ? &store->familiar[print->hash % FAMILIAR_PLACES]
               : NULL;
}

void tq_trace_expect_text(const struct tq_trace *trace, const char *text, size_t length)
{
    if (length == 0 || trace->store->texts.count < CACHED_TEXTS)
        return;
    struct tq_text_print print = tq_text_print(text, length);
    __builtin_prefetch(familiar_place(trace->store, &print));
    tq_index_expect(&trace->store->text_index, print.hash);
}

static int add_new_text(struct tq_trace_store *store, const char *text, size_t length,
                        uint32_t hash, tq_text *number, struct tq_error *err)
{
    if (!tq_is_utf8(text, length))
        return tq_bad_input(err, "a name is not UTF-8 text; save the file as UTF-8");
    if (!store->familiar && store->texts.count >= CACHED_TEXTS) /* it can be done without */
        store->familiar = calloc(FAMILIAR_PLACES, sizeof *store->familiar);
    struct tq_stored_text stored = { copy_text(store, text, length), (uint32_t)length, 0 };
    if (!stored.bytes || !TQ_HUGE_PUSH(store->texts, stored) ||
        !tq_index_add(&store->text_index, hash, (tq_text)(store->texts.count - 1)))
        return tq_out_of_memory(err);
    *number = (tq_text)(store->texts.count - 1);
    return 0;
}

int tq_trace_add_text(struct tq_trace *trace, const char *text, size_t length, tq_text *number,
                      struct tq_error *err)
{
    *number = 0;
    if (length == 0)
        return 0;
    if (length > UINT32_MAX)
        return tq_bad_input(err, "a name must be shorter than 4 GiB");
    struct tq_text_print print = tq_text_print(text, length);
    struct tq_familiar_text *place = familiar_place(trace->store, &print);
    if (place && place->head == print.head && place->tail == print.tail &&
        place->length == length) {
        *number = place->number;
        return 0;
    }
    *number = find_text(trace->store, text, length, print.hash);
    if (!*number)
        return add_new_text(trace->store, text, length, print.hash, number, err);
    if (place)
        *place = (struct tq_familiar_text){ print.head, print.tail, print.length, *number };
    return 0;
}

int tq_trace_keep_text(struct tq_trace *trace, const char **text, struct tq_error *err)
{
    tq_text number;
    if (!*text)
        return 0;
    if (tq_trace_add_text(trace, *text, strlen(*text), &number, err) < 0)
        return -1;
    *text = tq_trace_text(trace, number);
    return 0;
}

int tq_trace_add_request(struct tq_trace *trace, const struct tq_request *request, uint32_t *number,
                         struct tq_error *err)
{
    struct tq_table *table = &trace->store->request_table;
    uint64_t hash = tq_request_hash(request);
    for (size_t probes = 0, found; (found = tq_table_next(table, hash, &probes));) {
        const struct tq_request *stored = &trace->requests.items[found - 1];
        if (tq_request_equal(stored, request) &&
            stored->has_default_cores == request->has_default_cores) {
            *number = (uint32_t)(found - 1);
            return 0;
        }
    }
    struct tq_request copy = *request;
    if (tq_trace_keep_text(trace, &copy.features, err) < 0 ||
        tq_trace_keep_text(trace, &copy.prefer, err) < 0)
        return -1;
    if (!TQ_PUSH(trace->requests, copy) || !tq_table_add(table, hash, trace->requests.count))
        return tq_out_of_memory(err);
    *number = (uint32_t)(trace->requests.count - 1);
    return 0;
}

void tq_trace_clear_requests(struct tq_trace *trace)
{
    trace->requests.count = 0;
    tq_table_free(&trace->store->request_table);
}

static bool same_labels(const struct tq_trace_details *a, const struct tq_trace_details *b)
{
    return a->qos == b->qos && a->kind == b->kind && a->memory_use == b->memory_use &&
           a->predicted_ms == b->predicted_ms;
}

int tq_trace_add_details(struct tq_trace *trace, const struct tq_trace_details *details,
                         uint32_t *number, struct tq_error *err)
{
    struct tq_table *table = &trace->store->details_table;
    /* Names and dependencies seldom repeat, so looking them up would only fill the table. */
    bool is_shared =
        !tq_details_have_times(details) && !details->extent &&
        !(details->name | details->after | details->structure | details->command | details->hosts);
    *number = 0;
    if (is_shared && same_labels(details, &trace->details.items[0]))
        return 0;
    uint64_t hash = tq_hash_word(tq_hash_word(details->qos, (uint64_t)details->predicted_ms),
                                 (uint64_t)details->kind << 32 | details->memory_use);
    for (size_t probes = 0, found; is_shared && (found = tq_table_next(table, hash, &probes));) {
        if (same_labels(&trace->details.items[found - 1], details)) {
            *number = (uint32_t)(found - 1);
            return 0;
        }
    }
    if (!TQ_HUGE_PUSH(trace->details, *details) ||
        (is_shared && !tq_table_add(table, hash, trace->details.count)))
        return tq_out_of_memory(err);
    trace->store->has_after |= details->after != 0;
    *number = (uint32_t)(trace->details.count - 1);
    return 0;
}

static bool shift_time(int64_t *time_ms, int64_t shift_ms)
{
    int64_t shifted_ms = tq_max(*time_ms + shift_ms, 0);
    *time_ms = tq_min(shifted_ms, TQ_LAST_TIME_MS);
    return *time_ms == shifted_ms;
}

bool tq_details_shift(struct tq_trace_details *details, int64_t shift_ms)
{
    bool fits = details->eligible_ms == TQ_NO_TIME || shift_time(&details->eligible_ms, shift_ms);
    fits &= details->extent != TQ_RECORD_WITHDRAWN || shift_time(&details->withdrawn_ms, shift_ms);
    fits &= !details->first_start_ms || shift_time(&details->first_start_ms, shift_ms);
    return fits;
}

bool tq_trace_shift_job(struct tq_trace *trace, struct tq_trace_job *job, int64_t shift_ms)
{
    job->submit_ms += shift_ms;
    if (job->recorded_start_ms != TQ_NO_TIME)
        job->recorded_start_ms += shift_ms;
    return tq_max(job->submit_ms, job->recorded_start_ms) + job->runtime_ms <= TQ_LAST_TIME_MS &&
           tq_details_shift(&trace->details.items[job->details], shift_ms);
}

static int count_row(struct tq_trace *trace, struct tq_error *err)
{
    if (trace->rows_read >= TQ_MAX_TRACE_ROWS)
        return tq_bad_input(err, TQ_TOO_MANY_ROWS);
    trace->rows_read++;
    return 0;
}

/* Faulting the jobs in by small pages would take a quarter of the time that a log takes to read. */
static bool grow_jobs(struct tq_trace *trace)
{
    size_t wanted = trace->jobs.count + 1;
    if (wanted <= SMALL_TRACE_JOBS)
        return TQ_RESERVE(trace->jobs, wanted);
    if (!TQ_RESERVE(trace->jobs, wanted < LARGE_TRACE_JOBS ? LARGE_TRACE_JOBS : wanted))
        return false;
    tq_prefer_huge_pages(trace->jobs.items, trace->jobs.room * sizeof *trace->jobs.items);
    return true;
}

int tq_trace_add_job(struct tq_trace *trace, const struct tq_trace_job *job, struct tq_error *err)
{
    if (count_row(trace, err) < 0)
        return -1;
    if (trace->jobs.count == trace->jobs.room && !grow_jobs(trace))
        return tq_out_of_memory(err);
    trace->jobs.items[trace->jobs.count++] = *job;
    return 0;
}

int tq_trace_drop_work(struct tq_trace *trace, const char *cause, double core_ms,
                       struct tq_error *err)
{
    if (count_row(trace, err) < 0)
        return -1;
    return tq_trace_add_note(trace, (struct tq_trace_note){ true, cause, 1, core_ms, 0 }, err);
}

int tq_trace_drop_row(struct tq_trace *trace, const char *cause, struct tq_error *err)
{
    return tq_trace_drop_work(trace, cause, 0, err);
}

static bool is_same_cause(const char *a, const char *b)
{
    return a == b || (*a == *b && strcmp(a, b) == 0);
}

int tq_trace_add_note(struct tq_trace *trace, struct tq_trace_note note, struct tq_error *err)
{
    for (size_t at = 0; at < trace->notes.count; at++) {
        struct tq_trace_note *known = &trace->notes.items[at];
        if (known->dropped == note.dropped && is_same_cause(known->cause, note.cause)) {
            known->rows += note.rows;
            known->core_ms += note.core_ms;
            known->gpu_ms += note.gpu_ms;
            return 0;
        }
    }
    return note.rows == 0 || TQ_PUSH(trace->notes, note) ? 0 : tq_out_of_memory(err);
}

const char *tq_trace_text(const struct tq_trace *trace, tq_text number)
{
    return trace->store->texts.items[number].bytes;
}

size_t tq_trace_text_count(const struct tq_trace *trace)
{
    return trace->store->texts.count;
}

void tq_trace_note_line(struct tq_trace *trace, tq_text queue_or_qos, unsigned long line)
{
    uint32_t *first_line = &trace->store->texts.items[queue_or_qos].first_line;
    if (queue_or_qos && !*first_line && trace->file_count <= 1 && line <= UINT32_MAX)
        *first_line = (uint32_t)line;
}

unsigned long tq_trace_first_line(const struct tq_trace *trace, tq_text queue_or_qos)
{
    return trace->store->texts.items[queue_or_qos].first_line;
}

const char *tq_trace_job_id(const struct tq_trace *trace, const struct tq_trace_job *job,
                            char buffer[TQ_NUMBER_TEXT_SIZE])
{
    if (job->id < 0)
        return tq_trace_text(trace, (tq_text)-job->id);
    tq_format_integer(buffer, job->id);
    return buffer;
}

bool tq_parse_job_number(const char *text, size_t length, int64_t *number)
{
    if (length == 0 || length > MAX_ID_DIGITS || (length > 1 && text[0] == '0'))
        return false;
    *number = 0;
    for (size_t at = 0; at < length; at++) {
        if (text[at] < '0' || text[at] > '9')
            return false;
        *number = *number * 10 + (text[at] - '0');
    }
    return true;
}
