#include "cli/export_whole.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/output.h"
#include "config/export.h"
#include "config/text_stream.h"
#include "live/slurm/mark.h"

#define FILE_COUNT 4

struct file {
    const char *name, *text;
    char path[PATH_MAX];
    struct tq_output *output;
};

static bool begins_alike(const char *path, const char *text)
{
    char line[200] = "";
    FILE *in = fopen(path, "re");
    if (!in)
        return false;
    bool is_alike = fgets(line, sizeof line, in) && strncmp(line, text, strcspn(text, "\n")) == 0;
    fclose(in);
    return is_alike;
}

static int prepare(struct file *file, const char *folder, struct tq_error *err)
{
    struct stat found;
    if (snprintf(file->path, sizeof file->path, "%s/%s", folder, file->name) >= PATH_MAX)
        return tq_bad_input(err, "the name of the folder is too long");
    if (stat(file->path, &found) == 0 && found.st_size && !begins_alike(file->path, file->text))
        return tq_bad_input(err, "%.600s is not from twinq; move it away, or give another folder",
                            file->path);
    file->output = tq_output_open(file->path, err);
    if (!file->output)
        return -1;
    fputs(file->text, tq_output_stream(file->output));
    return 0;
}

static int save(const struct tq_whole_slurm *whole, const char *script, const char *folder,
                struct tq_error *err)
{
    struct file files[FILE_COUNT] = { { .name = "slurm.conf", .text = whole->slurm_conf },
                                      { .name = "gres.conf", .text = whole->gres_conf },
                                      { .name = "cgroup.conf", .text = whole->cgroup_conf },
                                      { .name = "job_submit.lua", .text = script } };
    /* Every user's commands read slurm.conf, whatever root's umask is. */
    umask(S_IWGRP | S_IWOTH);
    int status = tq_output_make_folder(folder, err);
    for (size_t i = 0; status == 0 && i < FILE_COUNT; i++)
        status = prepare(&files[i], folder, err);
    for (size_t i = 0; status == 0 && i < FILE_COUNT; i++)
        status = tq_output_commit(files[i].output, err);
    for (size_t i = 0; i < FILE_COUNT; i++)
        tq_output_destroy(files[i].output);
    return status;
}

/* NULL without memory. */
static char *script_for(const struct tq_config *config)
{
    char *script = NULL;
    size_t size;
    FILE *out = tq_text_stream_open(&script, &size);
    if (!out)
        return NULL;
    tq_slurm_write_job_submit(&config->server.partitions, out);
    return fclose(out) == 0 ? script : NULL;
}

int tq_save_whole_slurm(const struct tq_site_options *site, const char *controller,
                        const char *folder, struct tq_error *err)
{
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, HOST_NAME_MAX);
    host[strcspn(host, ".")] = '\0';
    struct tq_config *config = tq_site_options_load(site, err);
    if (!config)
        return -1;
    struct tq_whole_slurm whole;
    int status = tq_export_whole_slurm(config, controller ? controller : host, &whole, err);
    char *script = status == 0 ? script_for(config) : NULL;
    if (status == 0)
        status = script ? save(&whole, script, folder, err) : tq_out_of_memory(err);
    if (status == 0 && *whole.cautions)
        fprintf(stderr, "# Before you start Slurm:\n%s", whole.cautions);
    free(script);
    free(whole.slurm_conf);
    free(whole.gres_conf);
    free(whole.cgroup_conf);
    free(whole.cautions);
    tq_config_destroy(config);
    return status;
}
