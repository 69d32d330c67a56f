/* Parts: a site file; the script s.lua; a --set on each line. What loads must load again once it is
 * written. It is also exported, and given a few jobs, so that its scripts run. */
#include <stdlib.h>
#include <string.h>

#include "config/export.h"
#include "tests/fuzz/fuzz.h"
#include "workloads/read.h"

#define MAX_SETTINGS 8
#define MAX_NODES 10000 /* more are rightly slow */

static void write_and_load(const struct tq_config *config)
{
    struct tq_error err;
    struct fuzz_part written;
    FILE *out = open_memstream(&written.text, &written.size);
    int status = tq_config_write(config, out, &err);
    fclose(out);
    fuzz_require(status == 0, &err);
    const char *path = fuzz_file("written.yaml", written);
    struct tq_config *again =
        tq_config_load(&(struct tq_config_sources){ .files = &path, .file_count = 1 }, &err);
    fuzz_require(again, &err);
    tq_config_destroy(again);
    free(written.text);
}

static void export_site(const struct tq_config *config)
{
    struct tq_error err;
    struct tq_slurm_export part = { 0 };
    struct tq_whole_slurm whole = { 0 };
    (void)tq_export_slurm(config, &part, &err);
    (void)tq_export_whole_slurm(config, "head", &whole, &err);
    char *texts[] = { part.conf,       part.commands,     part.omissions, whole.slurm_conf,
                      whole.gres_conf, whole.cgroup_conf, whole.cautions };
    for (size_t i = 0; i < TQ_COUNT_OF(texts); i++)
        free(texts[i]);
}

static void replay_jobs(struct tq_config *config)
{
    struct tq_read_options options = { .text = "job,submit,runtime,limit,cores,memory,user\n"
                                               "1,0,100,200,2,1G,ann\n"
                                               "2,0,5000,,32,,bob\n"
                                               "3,10,900,600,1,2G,ann\n" };
    struct tq_error err;
    struct tq_trace *trace = tq_trace_read("jobs", &options, &err);
    fuzz_require(trace, &err);
    fuzz_replay(trace, config);
    tq_trace_destroy(trace);
}

static void load_site(const struct fuzz_part *parts)
{
    const char *path = fuzz_file("site.yaml", parts[0]), *settings[MAX_SETTINGS];
    fuzz_file("s.lua", parts[1]);
    struct tq_config_sources sources = { .files = &path, .file_count = 1, .settings = settings };
    for (char *rest = parts[2].text; rest && *rest && sources.setting_count < MAX_SETTINGS;)
        settings[sources.setting_count++] = strsep(&rest, "\n");
    struct tq_error err;
    struct tq_config *config = tq_config_load(&sources, &err);
    if (config && tq_site_node_count(&config->site) <= MAX_NODES) {
        write_and_load(config);
        export_site(config);
        replay_jobs(config);
    }
    tq_config_destroy(config);
}

int fuzz_site(const uint8_t *bytes, size_t size)
{
    return fuzz_confined(bytes, size, load_site);
}
