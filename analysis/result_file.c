#include "analysis/result_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/result_tables.h"
#include "config/job_read.h"
#include "config/text_stream.h"
#include "core/version.h"
#include "sim/unlisted.h"
#include "workloads/write.h"

enum {
    ATTEMPTS,
    ALLOCATIONS,
    SERIES,
    JOB_ENDS, /* from here on, only where the replay is not plain */
    SUSPENSIONS,
    NODE_CHANGES,
    TABLE_COUNT
};

struct tq_result_file {
    const char *name;
    const struct tq_trace *trace;
    hid_t id;
    struct tq_h5_table *tables[TABLE_COUNT];
    bool is_plain;
    size_t table_count;
    int64_t attempt_count;
    struct tq_attempt_notes notes;
    struct tq_names messages;
};

static int cannot_write(const struct tq_result_file *file, struct tq_error *err)
{
    tq_error_fill(err, TQ_ERROR_FAILURE, file->name, 0, "cannot write: %s",
                  errno ? strerror(errno) : "the HDF5 library failed");
    return -1;
}

/* Gathers what a writer of text produces, for a dataset of one string. */
struct document {
    FILE *stream;
    char *text;
    size_t size;
};

static int open_document(struct document *document, struct tq_error *err)
{
    *document = (struct document){ 0 };
    document->stream = tq_text_stream_open(&document->text, &document->size);
    return document->stream ? 0 : tq_out_of_memory(err);
}

/* Closes the document, and stores it if the writer's `status` is 0. */
static int store_document(const struct tq_result_file *file, const char *path,
                          struct document *document, int status, struct tq_error *err)
{
    if (fclose(document->stream) != 0 && status == 0)
        status = tq_out_of_memory(err);
    if (status == 0 && !tq_h5_write_text(file->id, path, document->text))
        status = cannot_write(file, err);
    free(document->text);
    return status;
}

static bool write_attributes(hid_t file, const struct tq_result_origin *origin)
{
    const struct tq_trace *trace = origin->trace;
    return tq_h5_set_text_attribute(file, "format", "twinq-run") &&
           tq_h5_set_integer_attribute(file, "format_version", TQ_RESULT_FORMAT_VERSION) &&
           tq_h5_set_text_attribute(file, "twinq_version", TQ_VERSION) &&
           tq_h5_set_integer_attribute(file, "seed", (int64_t)origin->config->happenings.seed) &&
           (trace->epoch_ms == TQ_NO_TIME ||
            tq_h5_set_integer_attribute(file, "epoch_ms", trace->epoch_ms));
}

static void fit_changes(struct tq_result_file *file)
{
    for (enum tq_outcome outcome = 0; outcome < TQ_OUTCOME_COUNT; outcome++) {
        struct tq_h5_row row = tq_job_end_row(&(struct tq_job_end){ .outcome = outcome });
        tq_h5_table_fit(file->tables[JOB_ENDS], &row);
    }
    struct tq_h5_row longest = tq_node_change_row(
        &(struct tq_node_change){ .health = TQ_HEALTHY, .power = TQ_POWER_BOOTING });
    tq_h5_table_fit(file->tables[NODE_CHANGES], &longest);
}

static bool start_tables(struct tq_result_file *file, const struct tq_rules *rules)
{
    const struct tq_h5_layout *layouts[] = {
        [ATTEMPTS] = &tq_attempts_layout,       [ALLOCATIONS] = &tq_allocations_layout,
        [SERIES] = &tq_series_layout,           [JOB_ENDS] = &tq_job_ends_layout,
        [SUSPENSIONS] = &tq_suspensions_layout, [NODE_CHANGES] = &tq_node_changes_layout,
    };
    file->table_count = file->is_plain ? JOB_ENDS : TABLE_COUNT;
    for (size_t i = 0; i < file->table_count; i++) {
        file->tables[i] = tq_h5_table_create(file->id, layouts[i]);
        if (!file->tables[i])
            return false;
    }
    if (!file->is_plain)
        fit_changes(file);
    return tq_fit_attempts(file->tables[ATTEMPTS], file->trace, rules);
}

/* What the rules took from the trace's file is written out, since the stored workload lacks it. */
static struct tq_config settled_config(const struct tq_result_origin *origin)
{
    struct tq_config config = *origin->config;
    config.policy.overrun = tq_replay_overrun(origin->trace, origin->config);
    if (config.rules.reservation_count + config.happenings.event_count > 0 ||
        config.epoch_ms != TQ_NO_TIME)
        config.epoch_ms = tq_replay_epoch_ms(origin->trace, origin->config);
    if (config.rules.queue_count + config.rules.qos_count > 0)
        config.unknown_queues = tq_unlisted_treatment(origin->trace, origin->config);
    return config;
}

static bool any_job_has_structure(const struct tq_trace *trace)
{
    for (size_t i = 0; i < trace->details.count; i++)
        if (trace->details.items[i].structure)
            return true;
    return false;
}

/* A table may be far longer than a job file, but cannot hold tasks. */
static int write_trace(const struct tq_result_file *file, FILE *out, struct tq_error *err)
{
    if (tq_trace_write_csv(file->trace, out, err) == 0)
        return 0;
    if (err->kind == TQ_ERROR_INPUT && tq_trace_write_yaml(file->trace, out, err) == 0)
        return 0;
    return err->kind != TQ_ERROR_INPUT
               ? -1
               : tq_bad_input_at(err, file->name, 0,
                                 "cannot hold the workload, since " TQ_JOB_FILE_TOO_LARGE
                                 "; --jobs writes the schedule");
}

/* The columns of /workload/jobs have no room for structure. */
static int store_trace(const struct tq_result_file *file, struct tq_error *err)
{
    struct document trace;
    if (open_document(&trace, err) < 0)
        return -1;
    return store_document(file, "/workload/trace", &trace, write_trace(file, trace.stream, err),
                          err);
}

static int start_file(struct tq_result_file *file, const char *path,
                      const struct tq_result_origin *origin, struct tq_error *err)
{
    errno = 0;
    file->id = tq_h5_create_file(path);
    if (file->id < 0 || !write_attributes(file->id, origin) ||
        !tq_write_origin_tables(file->id, origin) || !start_tables(file, &origin->config->rules))
        return cannot_write(file, err);
    if (any_job_has_structure(file->trace) && store_trace(file, err) < 0)
        return -1;
    struct document site;
    if (open_document(&site, err) < 0)
        return -1;
    struct tq_config config = settled_config(origin);
    int status = tq_config_write(&config, site.stream, err);
    return store_document(file, "/site", &site, status, err);
}

struct tq_result_file *tq_result_file_create(const char *path, const char *name,
                                             const struct tq_result_origin *origin,
                                             struct tq_error *err)
{
    struct tq_result_file *file = malloc(sizeof *file);
    if (!file) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    *file = (struct tq_result_file){
        .name = name,
        .trace = origin->trace,
        .is_plain = tq_replay_is_plain(origin->trace, origin->config),
        .notes = { .label = { .task = "", .index = TQ_NO_INDEX }, .message_row = TQ_H5_MISSING },
    };
    if (start_file(file, path, origin, err) < 0) {
        tq_result_file_destroy(file);
        return NULL;
    }
    return file;
}

/* False without memory. */
static bool take_notes(struct tq_result_file *file, const struct tq_attempt *attempt)
{
    file->notes.message_row = TQ_H5_MISSING;
    if (attempt->message && *attempt->message) {
        size_t number = tq_names_add(&file->messages, attempt->message);
        if (number == TQ_NO_NAME)
            return false;
        file->notes.message_row = (int64_t)number;
    }
    return tq_label_set(&file->notes.label, tq_attempt_structure(file->trace, attempt),
                        attempt->task, attempt->instance);
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_result_file *file = self;
    if (!file->is_plain && !take_notes(file, attempt))
        return tq_out_of_memory(err);
    struct tq_h5_row row = tq_attempt_row(file->trace, attempt, &file->notes);
    bool done = tq_h5_table_add(file->tables[ATTEMPTS], &row);
    for (size_t i = 0; done && i < attempt->run_count; i++) {
        row = tq_allocation_row(file->attempt_count, &attempt->runs[i]);
        done = tq_h5_table_add(file->tables[ALLOCATIONS], &row);
    }
    file->attempt_count++;
    return done ? 0 : cannot_write(file, err);
}

static int add_row(struct tq_result_file *file, size_t table, struct tq_h5_row row,
                   struct tq_error *err)
{
    return tq_h5_table_add(file->tables[table], &row) ? 0 : cannot_write(file, err);
}

static int instant_ended(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    return add_row(self, SERIES, tq_series_row(sample), err);
}

static int job_ended(void *self, const struct tq_job_end *end, struct tq_error *err)
{
    return add_row(self, JOB_ENDS, tq_job_end_row(end), err);
}

static int node_changed(void *self, const struct tq_node_change *change, struct tq_error *err)
{
    return add_row(self, NODE_CHANGES, tq_node_change_row(change), err);
}

static int suspension_changed(void *self, const struct tq_attempt *attempt, int64_t time_ms,
                              bool is_suspended, struct tq_error *err)
{
    return add_row(self, SUSPENSIONS, tq_suspension_row(attempt, time_ms, is_suspended), err);
}

struct tq_observer tq_result_file_observer(struct tq_result_file *file)
{
    return (struct tq_observer){ file,      attempt_ended, instant_ended,
                                 job_ended, node_changed,  suspension_changed };
}

/* The file closes, and so reports a failed write, only once nothing in it is open. */
static bool close_file(struct tq_result_file *file)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        tq_h5_table_destroy(file->tables[i]);
        file->tables[i] = NULL;
    }
    bool done = file->id < 0 || H5Fclose(file->id) >= 0;
    file->id = H5I_INVALID_HID;
    return done;
}

int tq_result_file_finish(struct tq_result_file *file, const struct tq_summary *summary,
                          struct tq_error *err)
{
    for (size_t i = 0; i < file->table_count; i++)
        if (!tq_h5_table_finish(file->tables[i]))
            return cannot_write(file, err);
    if (!file->is_plain && !tq_write_message_table(file->id, &file->messages))
        return cannot_write(file, err);
    if (summary->division && !tq_write_share_tables(file->id, summary->division))
        return cannot_write(file, err);
    struct document json;
    if (open_document(&json, err) < 0)
        return -1;
    int status = tq_summary_write_json(summary, json.stream, err);
    if (store_document(file, "/summary", &json, status, err) < 0)
        return -1;
    return close_file(file) ? 0 : cannot_write(file, err);
}

void tq_result_file_destroy(struct tq_result_file *file)
{
    if (!file)
        return;
    close_file(file);
    free(file->notes.label.buffer.items);
    tq_names_free(&file->messages);
    free(file);
}
