#include "live/pbs/dispatch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/pbs/commands.h"

static const struct tq_pbs_command *command_named(const struct tq_pbs_command *commands,
                                                  const char *name)
{
    for (const struct tq_pbs_command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}

static int list_commands(const struct tq_pbs_command *commands)
{
    fprintf(stderr,
            "usage: %s COMMAND [ARGUMENT...]\nThe commands are:", program_invocation_short_name);
    for (const struct tq_pbs_command *command = commands; command->name; command++)
        fprintf(stderr, " %s", command->name);
    fputc('\n', stderr);
    return TQ_PBS_EXIT_BAD_USAGE;
}

static void check_output(int status, void *unused)
{
    (void)unused;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    tq_pbs_say("cannot write to standard output: %s", strerror(errno));
    _exit(status ? status : TQ_PBS_EXIT_FAILURE);
}

int tq_pbs_dispatch(const struct tq_pbs_command *commands, int argc, char **argv)
{
    const struct tq_pbs_command *command = command_named(commands, program_invocation_short_name);
    if (!command && argc > 1) {
        command = command_named(commands, *++argv);
        argc--;
    }
    if (!command)
        return list_commands(commands);
    argv[0] = program_invocation_name = program_invocation_short_name = (char *)command->name;
    on_exit(check_output, NULL); /* --help exits at once */
    return command->run(argc, argv);
}
