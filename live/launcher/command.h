/* A job's command, and its variables. */
#ifndef TQ_LIVE_LAUNCHER_COMMAND_H
#define TQ_LIVE_LAUNCHER_COMMAND_H

#include "live/launcher/briefing.h"

/* A new list of the briefing's own texts, with each name once; or NULL without memory. */
char **tq_process_variables(const struct tq_briefing *briefing,
                            const struct tq_briefed_process *process);

/* Whether it is only a program and plain words, so that a shell would do nothing but run it. */
bool tq_is_plain_command(const char *command);

/* Does as `/bin/sh -c` would, in place of the caller. Returns only on failure, with errno set. */
void tq_exec_command(const char *command, char **variables);

#endif
