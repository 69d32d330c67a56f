/* The subcommands. Each takes its arguments with "twinq NAME" as argv[0], and returns the exit
 * status. */
#ifndef TQ_CLI_COMMANDS_H
#define TQ_CLI_COMMANDS_H

#include <stdio.h>

#include "core/base/error.h"

enum tq_exit_status {
    TQ_EXIT_SUCCESS,
    TQ_EXIT_FAILURE,
    TQ_EXIT_BAD_INPUT, /* also bad usage */
};

int tq_run_command(int argc, char **argv);
int tq_explain_command(int argc, char **argv);
int tq_inspect_command(int argc, char **argv);
int tq_convert_command(int argc, char **argv);
int tq_import_command(int argc, char **argv);
int tq_export_command(int argc, char **argv);
int tq_generate_command(int argc, char **argv);
int tq_report_command(int argc, char **argv);
int tq_validate_command(int argc, char **argv);
int tq_compare_command(int argc, char **argv);
int tq_sweep_command(int argc, char **argv);
int tq_tune_command(int argc, char **argv);
int tq_plan_command(int argc, char **argv);
int tq_bench_command(int argc, char **argv);
int tq_serve_command(int argc, char **argv);
int tq_submit_command(int argc, char **argv);
int tq_status_command(int argc, char **argv);
int tq_wait_command(int argc, char **argv);
int tq_logs_command(int argc, char **argv);
int tq_jobvis_command(int argc, char **argv);
int tq_events_command(int argc, char **argv);
int tq_cancel_command(int argc, char **argv);
int tq_hold_command(int argc, char **argv);
int tq_release_command(int argc, char **argv);
int tq_modify_command(int argc, char **argv);
int tq_copy_command(int argc, char **argv);
int tq_requeue_command(int argc, char **argv);
int tq_nodes_command(int argc, char **argv);
int tq_reserve_command(int argc, char **argv);
int tq_job_submit_command(int argc, char **argv);
int tq_handback_command(int argc, char **argv);
int tq_audit_command(int argc, char **argv);
int tq_reload_command(int argc, char **argv);
int tq_forecast_command(int argc, char **argv);
int tq_history_command(int argc, char **argv);
int tq_web_command(int argc, char **argv);

/* With a question mark for each control character: a user's text must not steer the terminal. */
void tq_print_plainly(const char *text, FILE *out);

/* Prints "twinq: FILE:LINE: CAUSE" on standard error and returns the exit status for it. */
int tq_report_error(const struct tq_error *err);

/* Fails if anything that was printed on `stdout` could not be written. */
int tq_flush_output(struct tq_error *err);

/* Makes that a failure of the program however it exits, as argp does after --help. */
void tq_check_output_at_exit(void);

#endif
