#include "config/yaml_events.h"

#include <errno.h>
#include <string.h>

#define MAX_LINE_BYTES ((size_t)4 << 20)

static bool is_line_end(int byte)
{
    return byte == '\n' || byte == '\r';
}

/* Hands over at most a line at a time, since libyaml does not say which line it failed
 * to decode. */
static int read_line(void *data, unsigned char *buffer, size_t room, size_t *size)
{
    struct tq_yaml_events *events = data;
    for (*size = 0; *size < room;) {
        int byte = getc_unlocked(events->file);
        if (byte == EOF) {
            events->read_errno = ferror(events->file) ? errno : 0;
            break;
        }
        buffer[(*size)++] = (unsigned char)byte;
        if (is_line_end(events->last_byte) && !(events->last_byte == '\r' && byte == '\n')) {
            events->line++;
            events->line_length = 0;
        }
        events->last_byte = byte;
        if (is_line_end(byte))
            break;
        events->line_length++;
    }
    return !events->read_errno && events->line_length <= MAX_LINE_BYTES;
}

int tq_yaml_events_open_file(struct tq_yaml_events *events, const char *path, struct tq_error *err)
{
    FILE *file = fopen(path, "rb");
    return file ? tq_yaml_events_open_stream(events, path, file, err)
                : tq_bad_input_at(err, path, 0, "cannot read: %s", strerror(errno));
}

int tq_yaml_events_open_stream(struct tq_yaml_events *events, const char *origin, FILE *stream,
                               struct tq_error *err)
{
    events->origin = origin;
    events->line = 1;
    events->file = stream;
    if (!yaml_parser_initialize(&events->parser))
        return tq_out_of_memory(err);
    yaml_parser_set_input(&events->parser, read_line, events);
    return 0;
}

int tq_yaml_events_open_text(struct tq_yaml_events *events, const char *origin, const char *text,
                             struct tq_error *err)
{
    events->origin = origin;
    if (!yaml_parser_initialize(&events->parser))
        return tq_out_of_memory(err);
    yaml_parser_set_input_string(&events->parser, (const unsigned char *)text, strlen(text));
    return 0;
}

static unsigned long line_of(const struct tq_yaml_events *events, yaml_mark_t mark)
{
    return events->file ? mark.line + 1 : 0;
}

unsigned long tq_yaml_events_line(const struct tq_yaml_events *events)
{
    return line_of(events, events->event.start_mark);
}

static int explain_reader_error(const struct tq_yaml_events *events, struct tq_error *err)
{
    if (events->read_errno)
        return tq_bad_input_at(err, events->origin, 0, "cannot read: %s",
                               strerror(events->read_errno));
    if (events->line_length > MAX_LINE_BYTES)
        return tq_bad_input_at(err, events->origin, events->line, "the line is longer than 4 MiB");
    return tq_bad_input_at(err, events->origin, events->line,
                           "this is not plain UTF-8 text (%s); save it as UTF-8",
                           events->parser.problem);
}

static int explain_syntax_error(const struct tq_yaml_events *events, struct tq_error *err)
{
    const yaml_parser_t *parser = &events->parser;
    unsigned long line = line_of(events, parser->problem_mark);
    if (parser->error == YAML_SCANNER_ERROR && *parser->buffer.pointer == '\t')
        return tq_bad_input_at(err, events->origin, line,
                               "YAML allows no tab here; indent with spaces");
    if (strstr(parser->problem, "cannot start any token"))
        return tq_bad_input_at(err, events->origin, line,
                               "bad YAML: '%c' cannot start a key or a value that has no quotes",
                               *parser->buffer.pointer);
    if (parser->error == YAML_PARSER_ERROR &&
        parser->tokens.head->type == YAML_FLOW_SEQUENCE_START_TOKEN)
        return tq_bad_input_at(err, events->origin, line,
                               "a bracket is out of place; within { } or [ ], put text such as "
                               "\"n[01-16]\" in quotes");
    if (parser->context && line_of(events, parser->context_mark) != line)
        return tq_bad_input_at(err, events->origin, line,
                               "bad YAML: %s, %s that starts on line %lu", parser->problem,
                               parser->context, line_of(events, parser->context_mark));
    bool is_stray_colon = strstr(parser->problem, "mapping values are not allowed");
    return tq_bad_input_at(err, events->origin, line, "bad YAML: %s%s", parser->problem,
                           is_stray_colon
                               ? "; check the indentation, and that each key has a "
                                 "colon and an ordinary space (not a no-break one) after it"
                               : "");
}

int tq_yaml_events_next(struct tq_yaml_events *events, struct tq_error *err)
{
    yaml_event_delete(&events->event);
    if (yaml_parser_parse(&events->parser, &events->event))
        return 0;
    if (events->parser.error == YAML_READER_ERROR)
        return explain_reader_error(events, err);
    return events->parser.problem ? explain_syntax_error(events, err) : tq_out_of_memory(err);
}

void tq_yaml_events_close(struct tq_yaml_events *events)
{
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
    if (events->file)
        fclose(events->file);
}
