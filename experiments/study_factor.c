#include "experiments/study_factor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "config/yaml_read.h"
#include "core/base/units.h"
#include "experiments/study_range.h"

static void write_text(const char *text, FILE *out)
{
    bool is_plain = *text && !tq_yaml_is_null(text) && !strpbrk(text, ",[]{}#\"\n\r") &&
                    !strstr(text, ": ") && !strchr("&*!|>'%@` ", *text);
    if (is_plain) {
        fputs(text, out);
        return;
    }
    fputc('"', out);
    for (; *text; text++)
        if (*text == '\n' || *text == '\r')
            fputs(*text == '\n' ? "\\n" : "\\r", out);
        else
            fprintf(out, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    fputc('"', out);
}

static void write_line(const struct tq_value *value, FILE *out)
{
    if (value->kind == TQ_VALUE_TEXT) {
        write_text(value->text, out);
    } else if (value->text) {
        fputs(value->kind == TQ_VALUE_UNSET ? "null" : "", out);
    } else {
        fputc(value->kind == TQ_VALUE_MAP ? '{' : '[', out);
        for (size_t i = 0; i < value->count; i++) {
            fputs(i ? ", " : "", out);
            if (value->entries[i].key) {
                write_text(value->entries[i].key->text, out);
                fputs(": ", out);
            }
            write_line(value->entries[i].value, out);
        }
        fputc(value->kind == TQ_VALUE_MAP ? '}' : ']', out);
    }
}

const char *tq_value_line(const struct tq_value *value, struct tq_arena *arena)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = tq_text_stream_open(&text, &size);
    if (!out)
        return NULL;
    write_line(value, out);
    const char *line = fclose(out) != 0 ? NULL : tq_arena_copy(arena, text, size);
    free(text);
    return line;
}

static int label_levels(struct tq_factor *factor, struct tq_arena *arena, struct tq_error *err)
{
    for (size_t i = 0; i < factor->count; i++) {
        struct tq_level *level = &factor->levels[i];
        if (level->value->kind == TQ_VALUE_BLANK)
            return tq_bad_value(err, level->value, "%.64s lacks a value; null unsets a key",
                                factor->key);
        if (!(level->label = tq_value_line(level->value, arena)))
            return tq_out_of_memory(err);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(factor->levels[earlier].label, level->label) == 0)
                return tq_bad_value(err, level->value, "%.64s has the value %.64s twice",
                                    factor->key, level->label);
    }
    return 0;
}

/* Amounts are read to a thousandth, but a listed number may be finer. */
static double exact_number(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    return *end == '%' ? number / 100 : number;
}

static int number_levels(struct tq_factor *factor, struct tq_arena *arena, struct tq_error *err)
{
    const char **texts = tq_arena_alloc(arena, factor->count * sizeof *texts);
    int64_t *amounts = tq_arena_alloc(arena, factor->count * sizeof *amounts);
    if (!texts || !amounts)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < factor->count; i++)
        texts[i] = factor->levels[i].label;
    factor->scale = tq_read_amounts(factor->key, texts, factor->count, amounts);
    for (size_t i = 0; i < factor->count; i++)
        factor->levels[i].number = factor->scale == TQ_FACTOR_NAMES     ? NAN
                                   : factor->scale == TQ_FACTOR_NUMBERS ? exact_number(texts[i])
                                   : factor->scale == TQ_FACTOR_MIB
                                       ? (double)amounts[i]
                                       : (double)amounts[i] / TQ_SECOND_MS;
    return 0;
}

static int add_levels(struct tq_entries *levels, const char *key, const struct tq_value *value,
                      enum tq_range_use use, struct tq_arena *arena, struct tq_error *err)
{
    bool is_range = tq_is_range(value);
    const struct tq_value *list = is_range ? tq_range_expand(key, value, use, arena, err) : value;
    if (!list)
        return -1;
    for (size_t i = 0; i < (is_range ? list->count : 1); i++)
        if (!tq_entries_add(levels, is_range ? list->entries[i] : (struct tq_entry){ NULL, value }))
            return tq_out_of_memory(err);
    if (levels->list.count > TQ_MAX_LEVELS)
        return tq_bad_value(err, value, "%.64s has over 10,000 values", key);
    return 0;
}

int tq_factor_read(struct tq_factor *factor, const char *key, const struct tq_value *values,
                   enum tq_range_use use, struct tq_arena *arena, struct tq_error *err)
{
    bool is_list = values->kind == TQ_VALUE_LIST;
    if (is_list && values->count == 0)
        return tq_bad_value(err, values, "%.64s has no values", key);
    struct tq_entries levels = { 0 };
    int status = 0;
    for (size_t i = 0; status == 0 && i < (is_list ? values->count : 1); i++)
        status =
            add_levels(&levels, key, is_list ? values->entries[i].value : values, use, arena, err);
    *factor = (struct tq_factor){ .key = key, .count = levels.list.count };
    if (status == 0 &&
        !(factor->levels = tq_arena_alloc(arena, factor->count * sizeof *factor->levels)))
        status = tq_out_of_memory(err);
    for (size_t i = 0; status == 0 && i < levels.list.count; i++)
        factor->levels[i].value = levels.list.items[i].value;
    tq_entries_free(&levels);
    return status < 0 || label_levels(factor, arena, err) < 0 ? -1
                                                              : number_levels(factor, arena, err);
}

static const struct tq_value *parse_values(const char *origin, const char *text,
                                           struct tq_arena *arena, struct tq_error *err)
{
    char *yaml;
    if (asprintf(&yaml, "[%s]", text) < 0) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    const struct tq_value *list = tq_yaml_read_text(arena, origin, yaml, err);
    free(yaml);
    bool had_brackets = list && list->count == 1 && list->entries[0].value->kind == TQ_VALUE_LIST;
    return had_brackets ? list->entries[0].value : list;
}

int tq_factor_parse(struct tq_factor *factor, const char *text, enum tq_range_use use,
                    struct tq_arena *arena, struct tq_error *err)
{
    char option[128];
    snprintf(option, sizeof option, "--vary %s", text);
    const char *equals = strchr(text, '=');
    if (!equals)
        return tq_bad_input_at(err, option, 0, "write KEY=LOW..HIGH or KEY=a,b,c");
    size_t length = (size_t)(equals - text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    const char *origin = tq_arena_copy(arena, option, strlen(option));
    const char *key = tq_arena_copy(arena, text, length);
    if (!origin || !key)
        return tq_out_of_memory(err);
    const struct tq_value *values = parse_values(origin, equals + 1, arena, err);
    return values ? tq_factor_read(factor, key, values, use, arena, err) : -1;
}
