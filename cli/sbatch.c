/* The commands for the jobs that users send to Slurm: twinq job-submit and twinq handback. */
#include "cli/commands.h"
#include "cli/server_program.h"
#include "cli/site_options.h"
#include "live/slurm/mark.h"

static int write_script(const struct tq_site_options *site, struct tq_error *err)
{
    struct tq_config *config = tq_site_options_load(site, err);
    if (!config)
        return -1;
    int status = 0;
    if (config->server.partitions.count)
        tq_slurm_write_job_submit(&config->server.partitions, stdout);
    else
        status = tq_bad_input(err, "give a site that names server.partitions, with -c SITE.yaml");
    tq_config_destroy(config);
    return status;
}

int tq_job_submit_command(int argc, char **argv)
{
    static const struct argp_child children[] = { { &tq_site_argp, 0, NULL, 0 }, { 0 } };
    static const struct argp parser = {
        .parser = tq_parse_site_alone,
        .children = children,
        .doc = "Print the job_submit.lua with which Slurm holds the jobs of the site's "
               "server.partitions for twinq.\vPut it beside slurm.conf, and set "
               "JobSubmitPlugins=lua there.",
    };
    struct tq_site_options site = { 0 };
    struct tq_error err;
    int status = argp_parse(&parser, argc, argv, 0, NULL, &site) == 0 ? write_script(&site, &err)
                                                                      : tq_out_of_memory(&err);
    tq_site_options_free(&site);
    return status == 0 ? TQ_EXIT_SUCCESS : tq_report_error(&err);
}

int tq_handback_command(int argc, char **argv)
{
    return tq_exec_server_program("handback", argc, argv);
}
