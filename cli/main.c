#include <argp.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/shipped.h"
#include "core/base/array.h"
#include "core/version.h"

const char *argp_program_version = "twinq " TQ_VERSION;

static const struct command {
    const char *name, *help;
    int (*run)(int argc, char **argv);
} commands[] = {
    { "run", "replay a trace under a policy, and print a summary", tq_run_command },
    { "explain", "say why a job waited, or where two runs part", tq_explain_command },
    { "inspect", "describe a trace", tq_inspect_command },
    { "convert", "rewrite a trace as CSV or SWF", tq_convert_command },
    { "import", "write a site file from a batch system's own files", tq_import_command },
    { "export", "write a policy as settings for Slurm", tq_export_command },
    { "generate", "make a mixed workload for a site", tq_generate_command },
    { "report", "describe a run, or a recorded history, as one HTML page", tq_report_command },
    { "validate", "say how far a site's model is from its recorded history", tq_validate_command },
    { "compare", "say whether one policy is better than another", tq_compare_command },
    { "sweep", "replay a grid of sites, traces and loads", tq_sweep_command },
    { "tune", "search for better policy settings, and test them", tq_tune_command },
    { "plan", "find the cheapest mix of nodes that meets targets", tq_plan_command },
    { "bench", "measure the scheduler, or what a policy costs a site", tq_bench_command },
    { "serve", "run real jobs on this machine", tq_serve_command },
    { "submit", "submit a job file, a script or a command", tq_submit_command },
    { "status", "list the queue, or describe a job", tq_status_command },
    { "wait", "wait for jobs to finish", tq_wait_command },
    { "logs", "print a job's output", tq_logs_command },
    { "jobvis", "graph a job's CPU and memory on each node", tq_jobvis_command },
    { "events", "print or follow what happens", tq_events_command },
    { "cancel", "cancel jobs, or members of a sweep", tq_cancel_command },
    { "hold", "keep jobs from starting", tq_hold_command },
    { "release", "let held jobs start", tq_release_command },
    { "modify", "change a job, or add tasks to it", tq_modify_command },
    { "copy", "submit a job again, with changes", tq_copy_command },
    { "requeue", "stop running jobs, to be started again", tq_requeue_command },
    { "web", "print a private link that signs you in to the web page", tq_web_command },
    { "reload", "deploy a site file on the running server", tq_reload_command },
    { "nodes", "list the server's nodes; drain, resume or move them", tq_nodes_command },
    { "reserve", "list, make or remove reservations", tq_reserve_command },
    { "forecast", "say when waiting jobs will start, also under another policy",
      tq_forecast_command },
    { "history", "write what the server has run as a trace", tq_history_command },
    { "audit", "replay the server's journal, and check every decision", tq_audit_command },
    { "job-submit", "print the script with which Slurm holds jobs for twinq",
      tq_job_submit_command },
    { "handback", "hand all held jobs back to Slurm", tq_handback_command },
};

static void print_usage(FILE *out)
{
    fputs("Usage: twinq COMMAND [OPTION...]\nA batch scheduler with a twin.\n\n", out);
    for (size_t i = 0; i < TQ_COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].help);
    fputs("\n`twinq COMMAND --help` lists its options; `twinq --version` gives the version.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    static char help_option[] = "--help";
    if (argc == 2 && strcmp(argv[0], "help") == 0) {
        argv[0] = argv[1];
        argv[1] = help_option;
    }
    const char *name = argv[0];
    for (size_t i = 0; i < TQ_COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            static char full_name[32];
            snprintf(full_name, sizeof full_name, "twinq %s", commands[i].name);
            argv[0] = full_name;
            /* The words of a job's command reach it as they are. */
            if (commands[i].run != tq_submit_command)
                tq_find_shipped_files(argc, argv);
            return commands[i].run(argc, argv);
        }
    }
    if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0) {
        puts(argp_program_version);
        return TQ_EXIT_SUCCESS;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return TQ_EXIT_SUCCESS;
    }
    struct tq_error err;
    (void)tq_bad_input(&err, "unknown command \"%s\"; `twinq --help` lists them", name);
    return tq_report_error(&err);
}

int main(int argc, char **argv)
{
    argp_err_exit_status = TQ_EXIT_BAD_INPUT;
    tq_check_output_at_exit();
    /* libexec/twinq has a link of that name to this program. */
    bool is_jobvis = strcmp(program_invocation_short_name, "jobvis") == 0;
    if (argc < 2 && !is_jobvis) {
        print_usage(stderr);
        return TQ_EXIT_BAD_INPUT;
    }
    return is_jobvis ? tq_jobvis_command(argc, argv) : dispatch(argc - 1, argv + 1);
}
