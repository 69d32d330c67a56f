#include "workloads/sge_row.h"

#include <math.h>

#include "workloads/log_text.h"

/* A time in seconds reaches these only after the year 5000. */
#define FIRST_MILLISECOND_TIME INT64_C(100000000000)
#define FIRST_MICROSECOND_TIME INT64_C(100000000000000)
#define FIRST_SIGNAL_STATUS 129

enum failure {
    UNKNOWN_JOB = 21,
    LOST_BY_EXECD = 22,
    MIGRATING = 24,
    RESCHEDULING = 25,
    APPLICATION_ERROR = 30,
    LIMIT_ENFORCED = 37,
};

/* Sites choose what they schedule memory by. The first of these that a job gives counts. */
static const char *const memory_names[] = {
    "m_mem_free", "mem_free",     "mf", "h_rss",  "mem",    "rmem",   "ram_free",
    "mem_req",    "virtual_free", "vf", "h_data", "h_vmem", "s_vmem", NULL,
};

/* What the category asks for. */
struct wishes {
    int64_t hard_limit_ms, soft_limit_ms;
    double slot_bytes, gpus;
    int memory_rank;
    bool is_exclusive, has_faulty_value;
};

static int64_t time_ms(int64_t time)
{
    if (time >= FIRST_MICROSECOND_TIME)
        time /= 1000;
    else if (time < FIRST_MILLISECOND_TIME)
        time = tq_max(time, 0) * TQ_SECOND_MS;
    return time > 0 && time <= TQ_LAST_TIME_MS ? time : TQ_NO_TIME;
}

static struct tq_span unless_none(struct tq_span text)
{
    return tq_log_is(text, "NONE") ? tq_log_span(NULL) : text;
}

/* Small letters are powers of 1000, and capitals of 1024. Negative if it is no size. */
static double size_bytes(struct tq_span text)
{
    static const char units[] = "kKmMgGtT";
    double bytes = tq_log_take_decimal(&text);
    if (text.length == 0)
        return bytes;
    const char *unit = text.length == 1 ? strchr(units, text.text[0]) : NULL;
    if (!unit)
        return -1;
    for (ptrdiff_t power = (unit - units) / 2; power >= 0; power--)
        bytes *= (unit - units) % 2 ? 1024 : 1000;
    return bytes;
}

static bool is_true(struct tq_span value)
{
    return value.length == 0 || tq_log_is(value, "true") || tq_log_is(value, "1");
}

static void read_wish(struct tq_span name, struct tq_span value, struct wishes *wishes)
{
    static const char *const gpu_names[] = { "gpu",     "gpus",     "ngpus", "gpu_card",
                                             "num_gpu", "num_gpus", "cuda",  NULL };
    bool is_infinite = tq_log_is(value, "INFINITY");
    int rank = tq_log_find(name, memory_names);
    if (tq_log_is(name, "h_rt") || tq_log_is(name, "s_rt")) {
        int64_t limit_ms = is_infinite ? TQ_UNLIMITED_MS : tq_log_duration_ms(value);
        *(tq_log_is(name, "h_rt") ? &wishes->hard_limit_ms : &wishes->soft_limit_ms) = limit_ms;
        wishes->has_faulty_value |= limit_ms == TQ_NO_TIME;
    } else if (rank >= 0 && !is_infinite) {
        double bytes = size_bytes(value);
        wishes->has_faulty_value |= bytes < 0;
        if (bytes > 0 && (wishes->slot_bytes == 0 || rank < wishes->memory_rank)) {
            wishes->slot_bytes = bytes;
            wishes->memory_rank = rank;
        }
    } else if (tq_log_find(name, gpu_names) >= 0) {
        /* A model may follow the count, as in "2(V100)". */
        wishes->gpus = fmax(wishes->gpus, is_true(value) ? 1 : tq_log_take_decimal(&value));
    } else if (tq_log_is(name, "exclusive") || tq_log_is(name, "excl")) {
        wishes->is_exclusive = is_true(value);
    }
}

/* A category reads like the options of qsub. Soft wishes bind nobody, and those for the master
 * alone are not the job's. */
static struct wishes read_category(struct tq_span rest)
{
    struct wishes wishes = { .hard_limit_ms = TQ_NO_TIME, .soft_limit_ms = TQ_NO_TIME };
    for (bool is_soft = false, is_for_master = false; rest.length > 0;) {
        struct tq_span option = tq_log_cut(&rest, ' ');
        if (tq_log_is(option, "-soft") || tq_log_is(option, "-hard"))
            is_soft = tq_log_is(option, "-soft");
        if (tq_log_is(option, "-scope"))
            is_for_master = tq_log_is(tq_log_cut(&rest, ' '), "master");
        if (!tq_log_is(option, "-l") || is_soft || is_for_master)
            continue;
        for (struct tq_span list = tq_log_cut(&rest, ' '); list.length > 0;) {
            struct tq_span value = tq_log_cut(&list, ','), name = tq_log_cut(&value, '=');
            read_wish(name, value, &wishes);
        }
    }
    return wishes;
}

/* The row does not say how a parallel environment spreads its slots, but its name mostly does. */
static bool keeps_to_one_host(struct tq_span environment)
{
    static const char *const words[] = { "smp",   "thread", "openmp",    "shm",    "share",
                                         "local", "serial", "multicore", "single", "def_slot" };
    if (environment.length == 0 || tq_log_starts(environment, "omp"))
        return !tq_log_starts(environment, "ompi");
    for (; environment.length > 0; environment = tq_span_after(environment, 1))
        for (size_t at = 0; at < TQ_COUNT_OF(words); at++)
            if (tq_log_starts(environment, words[at]))
                return true;
    return false;
}

static int64_t amount_of(double value)
{
    return value > (double)TQ_MAX_AMOUNT ? TQ_MAX_AMOUNT + 1 : (int64_t)ceil(value);
}

static struct tq_request request_of(double slots, bool is_on_one_host, const struct wishes *wishes)
{
    /* A fraction can only be meant for each slot. */
    double gpus = wishes->gpus < 1 ? ceil(wishes->gpus * slots - 0.01) : ceil(wishes->gpus);
    bool is_even = is_on_one_host || (gpus <= 0 && !wishes->is_exclusive);
    double vnodes = is_on_one_host ? 1 : slots, shares = is_even ? vnodes : 1;
    struct tq_request request = {
        .vnodes = is_even ? (uint32_t)fmin(vnodes, (double)TQ_MAX_VNODES + 1) : 0,
        .apart = !is_even,
        .exclusive = wishes->is_exclusive,
    };
    struct tq_resources *amounts = is_even ? &request.each : &request.total;
    amounts->of[TQ_MILLICORES] = amount_of(slots / shares * TQ_MILLI);
    amounts->of[TQ_MEMORY_MIB] = amount_of(slots / shares * wishes->slot_bytes / (1 << 20));
    amounts->of[TQ_MILLIGPUS] = amount_of(fmax(gpus, 0) * TQ_MILLI);
    return request;
}

static bool runs_again(int64_t failed)
{
    return failed == MIGRATING || failed == RESCHEDULING || failed == APPLICATION_ERROR;
}

static enum tq_outcome outcome_of(const struct tq_sge_row *from, const struct tq_logged_row *row)
{
    if (from->failed == MIGRATING || from->failed == RESCHEDULING)
        return TQ_OUTCOME_PREEMPTED;
    if (from->failed == UNKNOWN_JOB || from->failed == LOST_BY_EXECD)
        return TQ_OUTCOME_NODE_FAILED;
    if (from->failed == 0 && from->exit_status == 0)
        return TQ_OUTCOME_COMPLETED;
    if (unless_none(from->deleted_by).length > 0)
        return TQ_OUTCOME_CANCELLED;
    bool was_killed = from->failed != 0 || from->exit_status >= FIRST_SIGNAL_STATUS;
    if (row->limit_ms > 0 && row->end_ms - row->start_ms >= row->limit_ms)
        return was_killed ? TQ_OUTCOME_TIMEOUT : TQ_OUTCOME_FAILED;
    /* The limit may be the queue's, or else one on memory. */
    if (from->failed == LIMIT_ENFORCED)
        return row->limit_ms > 0 && row->request.each.of[TQ_MEMORY_MIB] > 0
                   ? TQ_OUTCOME_OUT_OF_MEMORY
                   : TQ_OUTCOME_TIMEOUT;
    return TQ_OUTCOME_FAILED;
}

static struct tq_span format_id(const struct tq_sge_row *from, char *text)
{
    size_t length = tq_format_integer(text, from->job_number);
    if (from->task_number > 0) {
        text[length++] = '_';
        length += tq_format_integer(text + length, from->task_number);
    }
    return (struct tq_span){ text, length };
}

static void copy_names(const struct tq_sge_row *from, struct tq_logged_row *row)
{
    struct tq_span queue = from->qname;
    row->queue = tq_log_cut(&queue, '@');
    row->name = from->job_name;
    row->user = from->owner;
    row->account = unless_none(from->project);
    if (row->account.length == 0 && !tq_log_is(from->account, "sge"))
        row->account = unless_none(from->account);
}

int tq_sge_add_row(struct tq_trace *trace, const struct tq_sge_row *from, struct tq_error *err)
{
    if (unless_none(from->pe_taskid).length > 0)
        return tq_record_dropped(trace, "task of a parallel job, whose own row has its slots", 0,
                                 err);
    struct tq_logged_row row = tq_blank_row();
    row.submit_ms = time_ms(from->submission_time);
    row.start_ms = time_ms(from->start_time);
    row.end_ms = time_ms(from->end_time);
    if (row.start_ms == TQ_NO_TIME || row.end_ms == TQ_NO_TIME)
        return tq_record_dropped(trace, "attempt that failed with no start or end time", 0, err);
    char id[2 * TQ_NUMBER_TEXT_SIZE];
    row.id = format_id(from, id);
    copy_names(from, &row);
    struct wishes wishes = read_category(from->category);
    double slots = (double)tq_max(from->slots, 1);
    bool is_on_one_host = slots == 1 || keeps_to_one_host(unless_none(from->granted_pe));
    row.request = request_of(slots, is_on_one_host, &wishes);
    if (from->slots < 1 || tq_request_fault(&row.request))
        return tq_record_dropped(trace, "no slots, or a request too large to be meant", 0, err);
    if (is_on_one_host) { /* or else these are only the master's */
        row.hosts = unless_none(from->hostname);
        row.peak_memory_mib =
            tq_min(amount_of(fmax(from->maxrss_bytes, 0) / (1 << 20)), TQ_MAX_AMOUNT);
    }
    row.limit_ms = wishes.hard_limit_ms != TQ_NO_TIME ? wishes.hard_limit_ms : wishes.soft_limit_ms;
    row.state = runs_again(from->failed) ? TQ_ROW_INTERRUPTED : TQ_ROW_ENDED;
    row.outcome = outcome_of(from, &row);
    if (wishes.has_faulty_value &&
        tq_record_mended(trace, "resource whose value cannot be read, left out",
                         slots * (double)tq_max(row.end_ms - row.start_ms, 0), err) < 0)
        return -1;
    return tq_record_row(trace, &row, err);
}
