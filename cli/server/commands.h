/* The subcommands that twinq hands over to twinq-server. Each is as in cli/commands.h. */
#ifndef TQ_CLI_SERVER_COMMANDS_H
#define TQ_CLI_SERVER_COMMANDS_H

#include "cli/commands.h"

int tq_run_server(int argc, char **argv);
int tq_run_handback(int argc, char **argv);
int tq_run_audit(int argc, char **argv);

#endif
