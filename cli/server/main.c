#include <argp.h>
#include <stdio.h>
#include <string.h>

#include "cli/server/commands.h"
#include "core/base/array.h"
#include "core/version.h"

const char *argp_program_version = "twinq " TQ_VERSION;

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    { "serve", tq_run_server },
    { "audit", tq_run_audit },
    { "handback", tq_run_handback },
};

int main(int argc, char **argv)
{
    argp_err_exit_status = TQ_EXIT_BAD_INPUT;
    tq_check_output_at_exit();
    for (size_t i = 0; argc > 1 && i < TQ_COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            static char full_name[32];
            snprintf(full_name, sizeof full_name, "twinq %s", commands[i].name);
            argv[1] = full_name;
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    struct tq_error err;
    (void)tq_bad_input(&err, "this program is a part of twinq; run `twinq serve`");
    return tq_report_error(&err);
}
