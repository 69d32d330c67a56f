#include "live/launcher/command.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/texts.h"
#include "core/base/array.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:,+=@%- "

/* A shell does not look for these on PATH. */
#define SHELL_WORDS                                                                                \
    " . : alias bg break builtin case cd command continue declare do done echo elif else esac "    \
    "eval exec exit export false fc fg fi for function getopts hash if in jobs kill let local "    \
    "printf pwd read readonly return select set shift source test then time times trap true type " \
    "ulimit umask unalias unset until wait while "

/* Its place in the list, or else the list's end. */
static char **find_variable(char **variables, const char *variable)
{
    size_t length = strcspn(variable, "=") + 1;
    while (*variables && (**variables != *variable || strncmp(*variables, variable, length) != 0))
        variables++;
    return variables;
}

static void lay_over(char **variables, const char *const *layer)
{
    for (; *layer; layer++)
        *find_variable(variables, *layer) = (char *)*layer;
}

char **tq_process_variables(const struct tq_briefing *briefing,
                            const struct tq_briefed_process *process)
{
    const char *const *layers[] = { briefing->defaults, briefing->environment, process->environment,
                                    briefing->settings };
    size_t most = 0;
    for (size_t i = 0; i < TQ_COUNT_OF(layers); i++)
        most += tq_count_texts(layers[i]);
    char **variables = calloc(most + 1, sizeof *variables);
    for (size_t i = 0; variables && i < TQ_COUNT_OF(layers); i++)
        lay_over(variables, layers[i]);
    return variables;
}

bool tq_is_plain_command(const char *command)
{
    char word[NAME_MAX];
    size_t length = strcspn(command, " ");
    if (!length || command[strspn(command, PLAIN_CHARACTERS)] || memchr(command, '=', length))
        return false;
    snprintf(word, sizeof word, " %.*s ", (int)length, command);
    return !strstr(SHELL_WORDS, word);
}

/* Unlike execvp, it has no PATH of its own, and leaves scripts without `#!` to the shell. */
static void run_from_path(char **words, char **variables)
{
    const char *variable = *find_variable(variables, "PATH=");
    char path[PATH_MAX];
    for (const char *next = variable ? strchr(variable, '=') : ""; *next;) {
        int length = (int)strcspn(++next, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, next, length ? "/" : "", words[0]);
        if (access(path, X_OK) == 0) {
            execve(path, words, variables);
            return;
        }
        next += length;
    }
}

/* It saves a shell's start, and signals then reach the program and not a shell around it. */
static void run_plainly(const char *command, char **variables)
{
    char *text = strdup(command), *rest = NULL;
    char **words = calloc(strlen(command) / 2 + 2, sizeof *words);
    if (text && words) {
        for (size_t i = 0; (words[i] = strtok_r(i ? NULL : text, " ", &rest));)
            i++;
        if (strchr(text, '/'))
            execve(text, words, variables);
        else
            run_from_path(words, variables);
    }
    free(words);
    free(text);
}

void tq_exec_command(const char *command, char **variables)
{
    if (tq_is_plain_command(command))
        run_plainly(command, variables);
    /* If that failed, the shell says why in its usual words, and gives its usual exit code. */
    const char *words[] = { "/bin/sh", "-c", "--", command, NULL };
    execve(words[0], (char **)words, variables);
}
