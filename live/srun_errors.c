#include "live/srun_errors.h"

#include <stdio.h>
#include <string.h>

#define ERROR_MARK "error: "

bool tq_word_srun_errors(const char *errors, char *cause, size_t size)
{
    const char *not_run = strstr(errors, TQ_NOT_RUN_MARK), *error = strstr(errors, ERROR_MARK);
    const char *line = not_run ? not_run + strlen(TQ_NOT_RUN_MARK)
                       : error ? error + strlen(ERROR_MARK)
                               : "";
    snprintf(cause, size, "%s%.*s", not_run ? "cannot run " : "", (int)strcspn(line, "\r\n"), line);
    return not_run;
}
