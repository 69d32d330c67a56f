#include "live/pbs/sheet.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "config/text_stream.h"
#include "core/base/units.h"
#include "live/pbs/ids.h"
#include "live/pbs/text.h"

#define LINE_WIDTH 78
#define TAB_WIDTH 8

void tq_sheet_put(json_t *sheet, const char *name, json_t *value)
{
    const char *dot = strchr(name, '.');
    if (value && dot) {
        size_t length = (size_t)(dot - name);
        if (!json_object_getn(sheet, name, length))
            json_object_setn_new(sheet, name, length, json_object());
        sheet = json_object_getn(sheet, name, length);
        name = dot + 1;
    }
    if (json_object_get(sheet, name))
        json_decref(value);
    else
        json_object_set_new(sheet, name, value);
}

void tq_sheet_put_text(json_t *sheet, const char *name, const char *text)
{
    if (text && *text)
        tq_sheet_put(sheet, name, json_string(text));
}

void tq_sheet_put_number(json_t *sheet, const char *name, int64_t number)
{
    if (number != TQ_NO_TIME)
        tq_sheet_put(sheet, name, json_sprintf("%" PRId64, number));
}

void tq_sheet_put_time(json_t *sheet, const char *name, int64_t time_ms)
{
    if (time_ms != TQ_NO_TIME)
        tq_sheet_put(sheet, name, json_integer(time_ms / TQ_SECOND_MS));
}

void tq_sheet_put_duration(json_t *sheet, const char *name, int64_t duration_ms)
{
    if (duration_ms != TQ_NO_TIME)
        tq_sheet_put_text(sheet, name, tq_pbs_format_duration(duration_ms).text);
}

void tq_sheet_put_size(json_t *sheet, const char *name, int64_t size_mib)
{
    if (size_mib > 0)
        tq_sheet_put_text(sheet, name, tq_pbs_format_size(size_mib).text);
}

FILE *tq_sheet_text_open(struct tq_sheet_text *text)
{
    *text = (struct tq_sheet_text){ 0 };
    return text->out = tq_text_stream_open(&text->bytes, &text->length);
}

json_t *tq_sheet_text_close(struct tq_sheet_text *text)
{
    bool is_written = text->out && fclose(text->out) == 0 && text->length > 0;
    json_t *value = is_written ? json_string(text->bytes) : NULL;
    free(text->bytes);
    return value;
}

void tq_sheet_put_list(json_t *sheet, const char *name, const json_t *texts)
{
    struct tq_sheet_text list;
    if (!tq_sheet_text_open(&list))
        return;
    for (size_t i = 0; i < json_array_size(texts); i++)
        fprintf(list.out, "%s%s", i ? "," : "", json_string_value(json_array_get(texts, i)));
    tq_sheet_put(sheet, name, tq_sheet_text_close(&list));
}

/* A line ends after a comma if the next item would not fit, and else at its width. */
static void print_wrapped(FILE *out, const char *text, size_t column)
{
    for (bool is_first = true; *text; is_first = false) {
        const char *end = text + strcspn(text, ",");
        end += *end != '\0';
        bool breaks = !is_first && column + (size_t)(end - text) > LINE_WIDTH;
        for (; text < end; column++, breaks = false) {
            if (breaks || column >= LINE_WIDTH) {
                fputs("\n\t", out);
                column = TAB_WIDTH;
            }
            text = tq_pbs_print_start(out, text, 1);
        }
    }
}

static void print_line(FILE *out, const char *group, const char *name, const json_t *value,
                       int indent, bool wraps)
{
    char date[64] = "";
    time_t seconds = (time_t)json_integer_value(value);
    struct tm local;
    if (json_is_integer(value) && localtime_r(&seconds, &local))
        strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", &local);
    const char *text = json_is_string(value) ? json_string_value(value) : date;
    fprintf(out, "%*s", indent, "");
    tq_pbs_print_text(out, group);
    fputs(*group ? "." : "", out);
    tq_pbs_print_text(out, name);
    fputs(" = ", out);
    size_t column = (size_t)indent + strlen(group) + (*group != '\0') + strlen(name) + 3;
    if (wraps && column + strlen(text) > LINE_WIDTH)
        print_wrapped(out, text, column);
    else
        tq_pbs_print_text(out, text);
    fputc('\n', out);
}

static void print_group(FILE *out, const char *group, json_t *sheet, int indent, bool wraps)
{
    const char *name;
    json_t *value;
    json_object_foreach(sheet, name, value)
    {
        if (json_is_object(value))
            print_group(out, name, value, indent, wraps);
        else
            print_line(out, group, name, value, indent, wraps);
    }
}

void tq_sheet_print(FILE *out, json_t *sheet, int indent, bool wraps)
{
    print_group(out, "", sheet, indent, wraps);
    fputc('\n', out);
}

/* A site's or a user's resource may have a name that XML does not allow. */
static void print_tag(FILE *out, const char *opening, const char *name)
{
    fputs(opening, out);
    if (!isalpha((unsigned char)*name) && *name != '_')
        fputc('_', out);
    for (; *name; name++)
        fputc(isalnum((unsigned char)*name) || *name == '-' || *name == '.' ? *name : '_', out);
    fputc('>', out);
}

void tq_sheet_print_xml(FILE *out, json_t *sheet)
{
    const char *name;
    json_t *value;
    json_object_foreach(sheet, name, value)
    {
        print_tag(out, "<", name);
        if (json_is_object(value))
            tq_sheet_print_xml(out, value);
        else if (json_is_string(value))
            tq_pbs_print_xml(out, json_string_value(value));
        else
            fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        print_tag(out, "</", name);
    }
}
