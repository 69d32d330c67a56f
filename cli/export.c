#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/export_whole.h"
#include "cli/output.h"
#include "cli/site_options.h"
#include "config/export.h"

#define OMISSIONS_TITLE "# Slurm has no equivalent, or no exact one, of these:\n"

enum {
    KEY_SACCTMGR = 0x100,
    KEY_WHOLE,
    KEY_CONTROLLER
};

struct arguments {
    struct tq_site_options site;
    const char *conf_path, *script_path;
    const char *whole_folder, *controller;
};

static const struct argp_option option_list[] = {
    { "output", 'o', "FILE", 0, "Write the lines for slurm.conf here, and not to standard output",
      0 },
    { "sacctmgr", KEY_SACCTMGR, "FILE.sh", 0, "Write sacctmgr's commands here, and not as comments",
      0 },
    { "whole", KEY_WHOLE, "FOLDER", 0,
      "Write instead all the files of a Slurm that only launches what twinq decides", 0 },
    { "controller", KEY_CONTROLLER, "HOST", 0,
      "With --whole: the machine of slurmctld and of twinq's server (default: this one)", 0 },
    { 0 },
};

static void check_arguments(const struct arguments *arguments, struct argp_state *state)
{
    const struct tq_site_options *site = &arguments->site;
    if (!site->files.count && !site->presets.count && !site->settings.count)
        argp_error(state, "give the site to export, with -c SITE.yaml");
    if (arguments->controller && !arguments->whole_folder)
        argp_error(state, "--controller goes with --whole FOLDER");
    if (arguments->whole_folder &&
        (arguments->script_path || strcmp(arguments->conf_path, "-") != 0))
        argp_error(state, "--whole writes its own files, so it takes no -o or --sacctmgr");
    if (arguments->whole_folder && strcmp(arguments->whole_folder, "-") == 0)
        argp_error(state, "--whole writes several files, so it needs a folder");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &arguments->site;
    else if (key == 'o')
        arguments->conf_path = argument;
    else if (key == KEY_SACCTMGR)
        arguments->script_path = argument;
    else if (key == KEY_WHOLE)
        arguments->whole_folder = argument;
    else if (key == KEY_CONTROLLER)
        arguments->controller = argument;
    else if (key == ARGP_KEY_NO_ARGS ||
             (key == ARGP_KEY_ARG && (state->arg_num || strcmp(argument, "slurm") != 0)))
        argp_error(state, "write `twinq export slurm -c SITE.yaml`; slurm is the only system");
    else if (key == ARGP_KEY_END)
        check_arguments(arguments, state);
    else if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void write_conf(const struct tq_slurm_export *export, bool has_script, FILE *out)
{
    fputs("# From `twinq export slurm`. These lines replace the same ones in slurm.conf.\n", out);
    if (*export->omissions)
        fprintf(out, "#\n" OMISSIONS_TITLE "%s", export->omissions);
    fputs(export->conf, out);
    if (has_script || !*export->commands)
        return;
    fputs("\n# For the database. `--sacctmgr FILE.sh` writes these as a script.\n", out);
    for (const char *line = export->commands; *line; line = strchr(line, '\n') + 1)
        fprintf(out, "# %.*s\n", (int)strcspn(line, "\n"), line);
}

static int save(const struct arguments *arguments, const struct tq_slurm_export *export,
                struct tq_error *err)
{
    struct tq_output *conf = tq_output_open(arguments->conf_path, err);
    struct tq_output *script =
        conf && arguments->script_path ? tq_output_open(arguments->script_path, err) : NULL;
    int status = conf && (script || !arguments->script_path) ? 0 : -1;
    if (script) {
        fprintf(tq_output_stream(script),
                "#!/bin/sh\n# From `twinq export slurm`. An `add` of what exists does nothing, and "
                "limits\n"
                "# that are not named here stay as they are. If the database has several\n"
                "# clusters, set CLUSTER_NAME, or the accounts and users of all are changed.\n%s",
                export->commands);
        status = tq_output_commit(script, err);
    }
    if (status == 0) {
        write_conf(export, script, tq_output_stream(conf));
        status = tq_output_commit(conf, err);
    }
    tq_output_destroy(script);
    tq_output_destroy(conf);
    return status;
}

static int export_site(const struct arguments *arguments, struct tq_error *err)
{
    if (arguments->whole_folder)
        return tq_save_whole_slurm(&arguments->site, arguments->controller, arguments->whole_folder,
                                   err);
    const char *const *inputs = arguments->site.files.items;
    size_t count = arguments->site.files.count;
    const char *script_path = arguments->script_path;
    if (script_path && tq_same_file(script_path, arguments->conf_path))
        return tq_bad_input(err, "-o and --sacctmgr name the same file");
    if (tq_output_spare_inputs(arguments->conf_path, inputs, count, err) < 0 ||
        (script_path && tq_output_spare_inputs(script_path, inputs, count, err) < 0))
        return -1;
    struct tq_config *config = tq_site_options_load(&arguments->site, err);
    struct tq_slurm_export export = { 0 };
    int status =
        config && tq_export_slurm(config, &export, err) == 0 ? save(arguments, &export, err) : -1;
    if (status == 0 && *export.omissions)
        fprintf(stderr, OMISSIONS_TITLE "%s", export.omissions);
    free(export.conf);
    free(export.commands);
    free(export.omissions);
    tq_config_destroy(config);
    return status;
}

int tq_export_command(int argc, char **argv)
{
    static const struct argp_child children[] = { { &tq_site_argp, 0, NULL, 0 }, { 0 } };
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .args_doc = "slurm",
        .doc = "Write a site's policy as lines for slurm.conf and commands for sacctmgr, and list "
               "what has no equivalent. With --whole, write the configuration of a new Slurm for "
               "`executor: slurm`. Nothing is run.",
        .children = children,
    };
    struct arguments arguments = { .conf_path = "-" };
    struct tq_error err;
    int status = argp_parse(&parser, argc, argv, 0, NULL, &arguments) == 0
                     ? export_site(&arguments, &err)
                     : tq_out_of_memory(&err);
    tq_site_options_free(&arguments.site);
    return status == 0 ? TQ_EXIT_SUCCESS : tq_report_error(&err);
}
