/* Reasons not to take a summary's figures at face value. docs/results.md states each rule. */
#ifndef TQ_ANALYSIS_WARNINGS_H
#define TQ_ANALYSIS_WARNINGS_H

#include "analysis/summary.h"

struct tq_warning {
    const char *code; /* stable, for programs: "queue-grows" */
    char message[1024];
};

/* Gives the warnings that apply, one a call, then false. Start with `*cursor` at 0. */
bool tq_next_warning(const struct tq_summary *summary, size_t *cursor, struct tq_warning *warning);

#endif
