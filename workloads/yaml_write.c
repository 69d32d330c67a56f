/* One line for each task and for each job that has none, which config/yaml_write.h cannot do. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "config/job_order.h"
#include "config/job_read.h"
#include "config/job_running.h"
#include "config/keys.h"
#include "config/yaml_read.h"
#include "workloads/job_values.h"
#include "workloads/links.h"
#include "workloads/record_fields.h"
#include "workloads/write.h"

#define LINE_WIDTH 160

struct writer {
    const struct tq_trace *trace;
    struct tq_links *links;
    FILE *out;
    size_t size; /* so far */
    yaml_emitter_t emitter;
    yaml_event_t event;
    tq_job_buffer text;
    bool has_failed;
};

static int write_bytes(void *self, unsigned char *bytes, size_t size)
{
    struct writer *writer = self;
    writer->size += size;
    return writer->size <= TQ_MAX_JOB_FILE_SIZE && fwrite(bytes, 1, size, writer->out) == size;
}

/* `is_made` is what the function that filled `writer->event` returned. */
static void emit(struct writer *writer, int is_made)
{
    if (is_made && writer->has_failed)
        yaml_event_delete(&writer->event);
    else
        writer->has_failed |= !is_made || !yaml_emitter_emit(&writer->emitter, &writer->event);
}

/* NULL stands for a lack of memory. */
static void write_text(struct writer *writer, const char *text)
{
    emit(writer,
         text && yaml_scalar_event_initialize(&writer->event, NULL, NULL, (const yaml_char_t *)text,
                                              -1, !tq_yaml_is_null(text), 1,
                                              strchr(text, '\n') ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                                 : YAML_ANY_SCALAR_STYLE));
}

static void put(struct writer *writer, enum tq_job_key key, const char *text)
{
    write_text(writer, tq_job_keys[key].name);
    write_text(writer, text);
}

static void put_values(struct writer *writer, const struct tq_job_values *values)
{
    for (uint64_t keys = values->given; keys; keys &= keys - 1)
        put(writer, tq_first_key(keys), tq_job_format(values, tq_first_key(keys), &writer->text));
}

static void put_record(struct writer *writer, size_t row, enum tq_record_field first,
                       enum tq_record_field end)
{
    for (enum tq_record_field field = first; field < end; field++) {
        char buffer[TQ_NUMBER_TEXT_SIZE];
        const char *text =
            tq_record_field_text(writer->trace, &writer->trace->jobs.items[row], field, buffer);
        if (*text) {
            write_text(writer, tq_record_field_name(field));
            write_text(writer, text);
        }
    }
}

static void begin_map(struct writer *writer, yaml_mapping_style_t style)
{
    emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, 1, style));
}

static void end_map(struct writer *writer)
{
    emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

static void begin_list(struct writer *writer, const char *key)
{
    write_text(writer, key);
    emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                      YAML_BLOCK_SEQUENCE_STYLE));
}

static void end_list(struct writer *writer)
{
    emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static void write_variables(struct writer *writer, const struct tq_running *running)
{
    begin_map(writer, YAML_FLOW_MAPPING_STYLE);
    for (size_t i = 0; i < running->variable_count; i++) {
        write_text(writer, running->variables[i].name);
        if (running->variables[i].value)
            write_text(writer, running->variables[i].value);
        else
            emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL,
                                                      (const yaml_char_t *)"null", -1, 1, 0,
                                                      YAML_PLAIN_SCALAR_STYLE));
    }
    end_map(writer);
}

static void write_occasions(struct writer *writer, unsigned mail_on)
{
    emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                      YAML_FLOW_SEQUENCE_STYLE));
    for (size_t bit = 0; tq_mail_occasion_name(bit); bit++)
        if (mail_on >> bit & 1)
            write_text(writer, tq_mail_occasion_name(bit));
    end_list(writer);
}

static void write_mounts(struct writer *writer, const struct tq_mounts *mounts)
{
    emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                      YAML_FLOW_SEQUENCE_STYLE));
    for (size_t i = 0; i < mounts->count; i++) {
        begin_map(writer, YAML_FLOW_MAPPING_STYLE);
        for (enum tq_mount_key key = 0; key < TQ_MOUNT_KEY_COUNT; key++) {
            if (!mounts->items[i].of[key])
                continue;
            write_text(writer, tq_mount_key_name(key));
            write_text(writer, mounts->items[i].of[key]);
        }
        end_map(writer);
    }
    end_list(writer);
}

static void put_running(struct writer *writer, const struct tq_running *running,
                        enum tq_running_key first, enum tq_running_key end)
{
    for (enum tq_running_key key = first; key < end; key++) {
        if (!tq_running_has(running, key))
            continue;
        char delay[TQ_NUMBER_TEXT_SIZE];
        tq_format_in_unit(delay, running->kill_delay_ms);
        const char *const texts[] = { [TQ_RUNNING_JOIN] = running->joins ? "true" : "false",
                                      [TQ_RUNNING_RUN_ON] = tq_run_on_name(running->runs_on_all),
                                      [TQ_RUNNING_KILL_DELAY] = delay,
                                      [TQ_RUNNING_IMAGE] = running->image,
                                      [TQ_RUNNING_HOSTS] = running->has_hosts ? "true" : "false",
                                      [TQ_RUNNING_MAIL_TO] = running->mail_to };
        write_text(writer, tq_running_key_name(key));
        if (key == TQ_RUNNING_ENVIRONMENT)
            write_variables(writer, running);
        else if (key == TQ_RUNNING_MOUNTS)
            write_mounts(writer, &running->mounts);
        else if (key == TQ_RUNNING_MAIL_ON)
            write_occasions(writer, running->mail_on);
        else
            write_text(writer, key < TQ_RUNNING_PATH_COUNT ? running->paths[key] : texts[key]);
    }
}

/* By its name if no other task has that; else by its number, unless that is some task's name. */
static const char *name_of(const struct tq_job_spec *spec, const struct tq_task_names *names,
                           size_t task, char number[TQ_NUMBER_TEXT_SIZE])
{
    const char *name = spec->tasks[task].name;
    if (name && !names->next[names->first[tq_names_find(&names->names, name)]])
        return name;
    tq_format_integer(number, (int64_t)task + 1);
    return name && tq_names_find(&names->names, number) != TQ_NO_NAME ? name : number;
}

static void write_task(struct writer *writer, const struct tq_job_structure *structure,
                       const struct tq_task_names *names, size_t at)
{
    const struct tq_task_spec *task = &structure->spec.tasks[at];
    begin_map(writer, YAML_FLOW_MAPPING_STYLE);
    if (task->name)
        put(writer, TQ_KEY_NAME, task->name);
    writer->text.count = 0;
    for (size_t i = 0; i < task->after_count && !writer->has_failed; i++) {
        char number[TQ_NUMBER_TEXT_SIZE];
        const char *name = name_of(&structure->spec, names, (size_t)task->after[i].on, number);
        writer->has_failed = !tq_after_append(&writer->text, task->after[i].kind, name);
    }
    if (task->after_count > 0)
        put(writer, TQ_KEY_AFTER, writer->text.items);
    struct tq_job_values values;
    values.given = 0;
    tq_job_set_text(&values, TQ_KEY_QUEUE, task->queue);
    tq_job_values_add_task(&values, task, &structure->work[at]);
    put_values(writer, &values);
    put_running(writer, structure->work[at].running, 0, TQ_RUNNING_MAIL_ON);
    end_map(writer);
}

static void write_tasks(struct writer *writer, const struct tq_job_structure *structure)
{
    struct tq_task_names names;
    writer->has_failed |=
        !tq_task_names_init(&names, structure->spec.tasks, structure->spec.task_count);
    begin_list(writer, tq_job_keys[TQ_KEY_TASKS].name);
    for (size_t at = 0; at < structure->spec.task_count && !writer->has_failed; at++)
        write_task(writer, structure, &names, at);
    end_list(writer);
    tq_task_names_free(&names);
}

static void write_job(struct writer *writer, size_t row)
{
    const struct tq_trace_job *job = &writer->trace->jobs.items[row];
    struct tq_job_values values;
    bool is_whole = tq_trace_job_values(writer->trace, job, &values);
    char id[TQ_NUMBER_TEXT_SIZE];
    begin_map(writer, is_whole ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    put(writer, TQ_KEY_JOB, tq_trace_job_id(writer->trace, job, id));
    put_values(writer, &values);
    size_t count;
    const struct tq_dependency *after = tq_links_of(writer->links, row, &count);
    writer->text.count = 0;
    for (size_t i = 0; i < count; i++)
        writer->has_failed |= !tq_links_write(writer->links, &after[i], &writer->text);
    if (count > 0)
        put(writer, TQ_KEY_AFTER, writer->text.items);
    put_record(writer, row, TQ_FIELD_EXTENT, TQ_FIELD_FROM);
    const struct tq_job_structure *structure = tq_trace_structure(writer->trace, job);
    if (structure)
        put_running(writer, structure->work->running, is_whole ? 0 : TQ_RUNNING_MAIL_ON,
                    TQ_RUNNING_KEY_COUNT);
    if (structure && !is_whole)
        write_tasks(writer, structure);
    end_map(writer);
}

static void write_file(struct writer *writer)
{
    const struct tq_trace *trace = writer->trace;
    yaml_emitter_set_output(&writer->emitter, write_bytes, writer);
    yaml_emitter_set_unicode(&writer->emitter, 1);
    yaml_emitter_set_width(&writer->emitter, LINE_WIDTH);
    emit(writer, yaml_stream_start_event_initialize(&writer->event, YAML_UTF8_ENCODING));
    emit(writer, yaml_document_start_event_initialize(&writer->event, NULL, NULL, NULL, 1));
    begin_map(writer, YAML_BLOCK_MAPPING_STYLE);
    struct tq_job_values top = { 0 };
    if (trace->header_cores)
        tq_job_set_number(&top, TQ_KEY_MACHINE_CORES, trace->header_cores);
    if (trace->epoch_ms != TQ_NO_TIME)
        tq_job_set_number(&top, TQ_KEY_UNIX_START_TIME, trace->epoch_ms);
    put_values(writer, &top);
    if (trace->jobs.count > 0)
        put_record(writer, 0, TQ_FIELD_FROM, TQ_FIELD_COUNT);
    begin_list(writer, TQ_JOBS_KEY);
    for (size_t row = 0; row < trace->jobs.count && !writer->has_failed; row++)
        write_job(writer, row);
    end_list(writer);
    end_map(writer);
    emit(writer, yaml_document_end_event_initialize(&writer->event, 1));
    emit(writer, yaml_stream_end_event_initialize(&writer->event));
}

int tq_trace_write_yaml(const struct tq_trace *trace, FILE *out, struct tq_error *err)
{
    struct writer writer = { .trace = trace, .links = tq_links_create(trace, err), .out = out };
    if (!writer.links)
        return -1;
    writer.has_failed = !yaml_emitter_initialize(&writer.emitter);
    if (!writer.has_failed)
        write_file(&writer);
    int failure = ferror(out) ? errno : ENOMEM;
    yaml_emitter_delete(&writer.emitter);
    tq_links_destroy(writer.links);
    free(writer.text.items);
    if (writer.size > TQ_MAX_JOB_FILE_SIZE)
        return tq_bad_input(err, TQ_JOB_FILE_TOO_LARGE ", and this trace needs more; write it as "
                                                       "CSV, or write fewer jobs");
    return writer.has_failed ? tq_failure(err, "cannot write the trace: %s", strerror(failure)) : 0;
}
