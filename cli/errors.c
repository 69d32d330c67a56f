#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"

void tq_print_plainly(const char *text, FILE *out)
{
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' || *text == '\x7f' ? '?' : *text, out);
}

int tq_report_error(const struct tq_error *err)
{
    fputs("twinq: ", stderr);
    tq_print_plainly(err->file, stderr);
    if (err->line)
        fprintf(stderr, ":%lu", err->line);
    if (err->file[0])
        fputs(": ", stderr);
    tq_print_plainly(err->cause, stderr);
    fputc('\n', stderr);
    return err->kind == TQ_ERROR_INPUT ? TQ_EXIT_BAD_INPUT : TQ_EXIT_FAILURE;
}

int tq_flush_output(struct tq_error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    return tq_failure(err, "cannot write to standard output: %s", strerror(errno));
}

static void check_output(int status, void *unused)
{
    (void)unused;
    struct tq_error err;
    if (status == TQ_EXIT_SUCCESS && tq_flush_output(&err) < 0)
        _exit(tq_report_error(&err));
}

void tq_check_output_at_exit(void)
{
    on_exit(check_output, NULL);
}
