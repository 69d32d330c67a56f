#include "config/yaml_write.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "config/yaml_read.h"
#include "core/base/units.h"

struct tq_yaml_writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    int failure; /* an errno */
};

/* `is_made` is what the function that filled `writer->event` returned. */
static void emit(struct tq_yaml_writer *writer, int is_made)
{
    if (is_made && writer->failure)
        yaml_event_delete(&writer->event);
    else if (!writer->failure && (!is_made || !yaml_emitter_emit(&writer->emitter, &writer->event)))
        writer->failure = writer->emitter.error == YAML_WRITER_ERROR && errno ? errno : ENOMEM;
}

struct tq_yaml_writer *tq_yaml_writer_create(FILE *out)
{
    struct tq_yaml_writer *writer = calloc(1, sizeof *writer);
    if (!writer || !yaml_emitter_initialize(&writer->emitter)) {
        free(writer);
        return NULL;
    }
    yaml_emitter_set_output_file(&writer->emitter, out);
    yaml_emitter_set_unicode(&writer->emitter, 1);
    emit(writer, yaml_stream_start_event_initialize(&writer->event, YAML_UTF8_ENCODING));
    emit(writer, yaml_document_start_event_initialize(&writer->event, NULL, NULL, NULL, 1));
    return writer;
}

int tq_yaml_writer_finish(struct tq_yaml_writer *writer, struct tq_error *err)
{
    emit(writer, yaml_document_end_event_initialize(&writer->event, 1));
    emit(writer, yaml_stream_end_event_initialize(&writer->event));
    int failure = writer->failure;
    yaml_emitter_delete(&writer->emitter);
    free(writer);
    return failure ? tq_failure(err, "cannot write YAML: %s", strerror(failure)) : 0;
}

void tq_yaml_begin_map(struct tq_yaml_writer *writer)
{
    emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                     YAML_BLOCK_MAPPING_STYLE));
}

void tq_yaml_end_map(struct tq_yaml_writer *writer)
{
    emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

void tq_yaml_write_text(struct tq_yaml_writer *writer, const char *text)
{
    /* libyaml quotes what the syntax needs, but does not know what words mean. */
    int may_be_plain = *text && !tq_yaml_is_null(text);
    /* Only escapes keep every kind of line break and indentation as it is. */
    yaml_scalar_style_t style =
        strchr(text, '\n') ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL, (const yaml_char_t *)text,
                                              -1, may_be_plain, 1, style));
}

static void begin_list(struct tq_yaml_writer *writer, yaml_sequence_style_t style)
{
    emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1, style));
}

static void end_list(struct tq_yaml_writer *writer)
{
    emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static void write_scalar(struct tq_yaml_writer *writer, const char *text, yaml_scalar_style_t style)
{
    emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL, (const yaml_char_t *)text,
                                              -1, 1, style != YAML_PLAIN_SCALAR_STYLE, style));
}

static yaml_sequence_style_t style_of_list(const struct tq_value *list)
{
    bool holds_maps = list->count && !list->entries[0].value->text;
    return holds_maps ? YAML_BLOCK_SEQUENCE_STYLE : YAML_FLOW_SEQUENCE_STYLE;
}

static void write_value(struct tq_yaml_writer *writer, const struct tq_value *value);

static void write_list(struct tq_yaml_writer *writer, const struct tq_value *list)
{
    begin_list(writer, style_of_list(list));
    for (size_t i = 0; i < list->count; i++)
        write_value(writer, list->entries[i].value);
    end_list(writer);
}

static void write_map(struct tq_yaml_writer *writer, const struct tq_value *map)
{
    tq_yaml_begin_map(writer);
    for (size_t i = 0; i < map->count; i++) {
        if (map->entries[i].value->kind == TQ_VALUE_UNSET)
            continue;
        tq_yaml_write_text(writer, map->entries[i].key->text);
        write_value(writer, map->entries[i].value);
    }
    tq_yaml_end_map(writer);
}

static void write_value(struct tq_yaml_writer *writer, const struct tq_value *value)
{
    if (!value->text)
        (value->kind == TQ_VALUE_MAP ? write_map : write_list)(writer, value);
    else if (value->kind == TQ_VALUE_TEXT)
        tq_yaml_write_text(writer, value->text);
    else
        write_scalar(writer, "", YAML_PLAIN_SCALAR_STYLE);
}

/* A block keeps no line break but \n as it is. libyaml sees to what else a block cannot hold. */
static bool suits_a_block(const char *text)
{
    return strchr(text, '\n') && !strchr(text, '\r') && !strstr(text, "\xc2\x85") &&
           !strstr(text, "\xe2\x80\xa8") && !strstr(text, "\xe2\x80\xa9");
}

static void write_entries(struct tq_yaml_writer *writer, const struct tq_value *value)
{
    for (size_t i = 0; i < value->count; i++) {
        if (value->entries[i].key)
            tq_yaml_write_text(writer, value->entries[i].key->text);
        tq_yaml_write_tree(writer, value->entries[i].value);
    }
}

void tq_yaml_write_tree(struct tq_yaml_writer *writer, const struct tq_value *value)
{
    yaml_emitter_set_width(&writer->emitter, INT_MAX);
    if (value->kind == TQ_VALUE_MAP) {
        tq_yaml_begin_map(writer);
        write_entries(writer, value);
        tq_yaml_end_map(writer);
    } else if (value->kind == TQ_VALUE_LIST) {
        begin_list(writer, style_of_list(value));
        write_entries(writer, value);
        end_list(writer);
    } else if (value->kind == TQ_VALUE_UNSET) {
        write_scalar(writer, "null", YAML_PLAIN_SCALAR_STYLE);
    } else if (suits_a_block(value->text)) {
        write_scalar(writer, value->text, YAML_LITERAL_SCALAR_STYLE);
    } else {
        tq_yaml_write_text(writer, value->text);
    }
}

void tq_yaml_put_map(struct tq_yaml_writer *writer, const char *key)
{
    tq_yaml_write_text(writer, key);
    tq_yaml_begin_map(writer);
}

void tq_yaml_put_text(struct tq_yaml_writer *writer, const char *key, const char *text)
{
    tq_yaml_write_text(writer, key);
    tq_yaml_write_text(writer, text);
}

void tq_yaml_put_null(struct tq_yaml_writer *writer, const char *key)
{
    tq_yaml_write_text(writer, key);
    write_scalar(writer, "null", YAML_PLAIN_SCALAR_STYLE);
}

void tq_yaml_put_list(struct tq_yaml_writer *writer, const char *key, const char *const *texts,
                      size_t count)
{
    tq_yaml_write_text(writer, key);
    begin_list(writer, YAML_FLOW_SEQUENCE_STYLE);
    for (size_t i = 0; i < count; i++)
        tq_yaml_write_text(writer, texts[i]);
    end_list(writer);
}

void tq_yaml_put_number(struct tq_yaml_writer *writer, const char *key, int64_t number,
                        size_t (*format)(char *text, int64_t number))
{
    char text[TQ_NUMBER_TEXT_SIZE];
    format(text, number);
    tq_yaml_put_text(writer, key, text);
}

void tq_yaml_put_given(struct tq_yaml_writer *writer, const struct tq_value *map, const char *key)
{
    const struct tq_value *value = tq_value_get(map, key);
    if (!value || !value->count)
        return;
    tq_yaml_write_text(writer, key);
    write_value(writer, value);
}
