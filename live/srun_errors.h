/* What srun writes on its error stream when a step fails. */
#ifndef TQ_LIVE_SRUN_ERRORS_H
#define TQ_LIVE_SRUN_ERRORS_H

#include <stdbool.h>
#include <stddef.h>

/* What comes before the path of a program that a node cannot run. twinq writes it too. */
#define TQ_NOT_RUN_MARK "execve(): "

/* Writes the first cause that they name, or "". True if it is that a program cannot be run. */
bool tq_word_srun_errors(const char *errors, char *cause, size_t size);

#endif
