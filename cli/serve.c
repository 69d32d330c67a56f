#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/server_program.h"
#include "live/paths.h"

int tq_exec_server_program(const char *subcommand, int argc, char **argv)
{
    struct tq_error err;
    char path[PATH_MAX];
    if (!tq_program_path(path, "twinq-server")) {
        (void)tq_failure(&err,
                         "`twinq %s` needs libexec/twinq/twinq-server: install the package "
                         "twinq-server, or run `make` in twinq's sources",
                         subcommand);
        return tq_report_error(&err);
    }
    char **arguments = calloc((size_t)argc + 2, sizeof *arguments);
    if (arguments) {
        memcpy(arguments + 1, argv, (size_t)argc * sizeof *argv);
        arguments[0] = path;
        arguments[1] = (char *)subcommand;
        execv(path, arguments);
    }
    tq_error_fill(&err, TQ_ERROR_FAILURE, path, 0, "cannot run it: %s", strerror(errno));
    free(arguments);
    return tq_report_error(&err);
}

int tq_serve_command(int argc, char **argv)
{
    return tq_exec_server_program("serve", argc, argv);
}
