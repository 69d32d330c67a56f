#include "analysis/result_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/result_tables.h"
#include "core/version.h"
#include "sim/unlisted.h"

/* No replay draws a random number yet. */
#define SEED 0

enum {
    ATTEMPTS,
    ALLOCATIONS,
    SERIES,
    TABLE_COUNT
};

struct tq_result_file {
    const char *name;
    const struct tq_trace *trace;
    hid_t id;
    struct tq_h5_table *tables[TABLE_COUNT];
    int64_t attempt_count;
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
    document->stream = open_memstream(&document->text, &document->size);
    return document->stream ? 0 : tq_out_of_memory(err);
}

/* Closes the document, and stores it if the writer's `status` is 0. */
static int store_document(const struct tq_result_file *file, const char *path,
                          struct document *document, int status, struct tq_error *err)
{
    bool is_cut = ferror(document->stream);
    if ((fclose(document->stream) != 0 || is_cut) && status == 0)
        status = tq_out_of_memory(err);
    if (status == 0 && !tq_h5_write_text(file->id, path, document->text))
        status = cannot_write(file, err);
    free(document->text);
    return status;
}

static bool write_attributes(hid_t file, const struct tq_trace *trace)
{
    return tq_h5_set_text_attribute(file, "format", "twinq-run") &&
           tq_h5_set_integer_attribute(file, "format_version", TQ_RESULT_FORMAT_VERSION) &&
           tq_h5_set_text_attribute(file, "twinq_version", TQ_VERSION) &&
           tq_h5_set_integer_attribute(file, "seed", SEED) &&
           (trace->epoch_ms == TQ_NO_TIME ||
            tq_h5_set_integer_attribute(file, "epoch_ms", trace->epoch_ms));
}

static void fit_attempt(struct tq_result_file *file, struct tq_attempt attempt)
{
    char id[TQ_NUMBER_TEXT_SIZE];
    struct tq_h5_row row = tq_attempt_row(file->trace, &attempt, id);
    tq_h5_table_fit(file->tables[ATTEMPTS], &row);
}

/* A name that a default may give. Accepts NULL. */
static void fit_name(struct tq_result_file *file, enum tq_credential credential, const char *name)
{
    struct tq_credentials names = { { "", "", "", "" } };
    names.of[credential] = name ? name : "";
    fit_attempt(file, (struct tq_attempt){ .credentials = &names });
}

static void fit_rules(struct tq_result_file *file, const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->queue_count; i++)
        fit_name(file, TQ_QUEUE, rules->queues[i].service.name);
    for (size_t i = 0; i < rules->qos_count; i++)
        fit_name(file, TQ_QOS, rules->qos[i].name);
    for (size_t i = 0; i < rules->account_count; i++)
        fit_name(file, TQ_ACCOUNT, rules->accounts[i].name);
    for (size_t i = 0; i < rules->user_count; i++) {
        fit_name(file, TQ_ACCOUNT, rules->users[i].account);
        fit_name(file, TQ_QOS, rules->users[i].qos);
    }
}

static bool start_tables(struct tq_result_file *file, const struct tq_rules *rules)
{
    const struct tq_h5_layout *layouts[] = { [ATTEMPTS] = &tq_attempts_layout,
                                             [ALLOCATIONS] = &tq_allocations_layout,
                                             [SERIES] = &tq_series_layout };
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        file->tables[i] = tq_h5_table_create(file->id, layouts[i]);
        if (!file->tables[i])
            return false;
    }
    if (file->trace->jobs.count == 0)
        return true;
    for (size_t row = 0; row < file->trace->jobs.count; row++)
        fit_attempt(file, (struct tq_attempt){ .row = row });
    for (enum tq_outcome outcome = 0; outcome < TQ_OUTCOME_COUNT; outcome++)
        fit_attempt(file, (struct tq_attempt){ .outcome = outcome });
    for (enum tq_reason reason = 0; reason < TQ_REASON_COUNT; reason++)
        fit_attempt(file, (struct tq_attempt){ .reason = reason });
    fit_rules(file, rules);
    return true;
}

/* What the rules took from the trace's file is written out, since the stored workload lacks it. */
static struct tq_config settled_config(const struct tq_result_origin *origin)
{
    struct tq_config config = *origin->config;
    if (config.rules.reservation_count > 0 || config.epoch_ms != TQ_NO_TIME)
        config.epoch_ms = tq_replay_epoch_ms(origin->trace, origin->config);
    if (config.rules.queue_count + config.rules.qos_count > 0)
        config.unknown_queues = tq_unlisted_treatment(origin->trace, origin->config);
    return config;
}

static int start_file(struct tq_result_file *file, const char *path,
                      const struct tq_result_origin *origin, struct tq_error *err)
{
    errno = 0;
    file->id = tq_h5_create_file(path);
    if (file->id < 0 || !write_attributes(file->id, origin->trace) ||
        !tq_write_origin_tables(file->id, origin) || !start_tables(file, &origin->config->rules))
        return cannot_write(file, err);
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
    *file = (struct tq_result_file){ .name = name, .trace = origin->trace };
    if (start_file(file, path, origin, err) < 0) {
        tq_result_file_destroy(file);
        return NULL;
    }
    return file;
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_result_file *file = self;
    char id[TQ_NUMBER_TEXT_SIZE];
    struct tq_h5_row row = tq_attempt_row(file->trace, attempt, id);
    bool done = tq_h5_table_add(file->tables[ATTEMPTS], &row);
    for (size_t i = 0; done && i < attempt->run_count; i++) {
        row = tq_allocation_row(file->attempt_count, &attempt->runs[i]);
        done = tq_h5_table_add(file->tables[ALLOCATIONS], &row);
    }
    file->attempt_count++;
    return done ? 0 : cannot_write(file, err);
}

static int instant_ended(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    struct tq_result_file *file = self;
    struct tq_h5_row row = tq_series_row(sample);
    return tq_h5_table_add(file->tables[SERIES], &row) ? 0 : cannot_write(file, err);
}

struct tq_observer tq_result_file_observer(struct tq_result_file *file)
{
    return (struct tq_observer){ file, attempt_ended, instant_ended };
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
    for (size_t i = 0; i < TABLE_COUNT; i++)
        if (!tq_h5_table_finish(file->tables[i]))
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
    free(file);
}
