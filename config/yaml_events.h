/* libyaml's events from a file or from an option's value, with its errors put plainly. */
#ifndef TQ_CONFIG_YAML_EVENTS_H
#define TQ_CONFIG_YAML_EVENTS_H

#include <stdbool.h>
#include <stdio.h>
#include <yaml.h>

#include "core/base/error.h"

struct tq_yaml_events {
    yaml_event_t event; /* the latest; valid until the next */
    const char *origin; /* the file or the option */

    yaml_parser_t parser;
    FILE *file; /* NULL for an option */
    int read_errno;
    int last_byte;
    unsigned long line; /* that was last handed to libyaml */
    size_t line_length;
};

/* All borrow their texts, take over a stream, and return 0 or -1. `events` must start from zero and
 * stay in place; close it even after a failure. */
int tq_yaml_events_open_file(struct tq_yaml_events *events, const char *path, struct tq_error *err);
int tq_yaml_events_open_stream(struct tq_yaml_events *events, const char *origin, FILE *stream,
                               struct tq_error *err);
int tq_yaml_events_open_text(struct tq_yaml_events *events, const char *origin, const char *text,
                             struct tq_error *err);

int tq_yaml_events_next(struct tq_yaml_events *events, struct tq_error *err);

/* Where the latest event starts, counted from 1; 0 in an option. */
unsigned long tq_yaml_events_line(const struct tq_yaml_events *events);

void tq_yaml_events_close(struct tq_yaml_events *events);

#endif
