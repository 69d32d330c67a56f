/* The batch script: it hands itself to twinq-batch, which reads the parcel in its last line. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/text_stream.h"
#include "core/base/units.h"
#include "live/batch/batch.h"
#include "live/batch/orders.h"
#include "live/batch/parcel.h"
#include "live/batch/post.h"
#include "live/brief/brief.h"
#include "live/paths.h"

#define SECRET_NAME "scratch-secret"

/* It is kept as the text of a symbolic link, which appears whole or not at all, in a folder that
 * only the server's user can enter. So the tasks of a job agree on a folder across restarts. */
static bool find_secret(const char *state_folder, uint8_t secret[TQ_SCRATCH_SECRET_SIZE])
{
    char folder[PATH_MAX], path[PATH_MAX + sizeof SECRET_NAME];
    char text[TQ_SCRATCH_SECRET_SIZE + 1] = { 0 };
    snprintf(folder, sizeof folder, "%s/" TQ_BATCH_FOLDER, state_folder);
    snprintf(path, sizeof path, "%s/" SECRET_NAME, folder);
    if (readlink(path, (char *)secret, TQ_SCRATCH_SECRET_SIZE) == TQ_SCRATCH_SECRET_SIZE)
        return true;
    if (getrandom(secret, TQ_SCRATCH_SECRET_SIZE, 0) < 0)
        return false;
    for (size_t i = 0; i < TQ_SCRATCH_SECRET_SIZE; i++) {
        secret[i] = (uint8_t)('@' + secret[i] % 63);
        text[i] = (char)secret[i];
    }
    return (mkdir(folder, 0700) == 0 || errno == EEXIST) && symlink(text, path) == 0;
}

bool tq_batch_folders(const struct tq_launch *launch, const struct tq_server_settings *settings,
                      char own[PATH_MAX], char shared[PATH_MAX])
{
    const char *root = settings->scratch ? settings->scratch : TQ_DEFAULT_SCRATCH;
    uint8_t secret[TQ_SCRATCH_SECRET_SIZE];
    if (!find_secret(launch->state_folder, secret))
        return false;
    errno = ENAMETOOLONG;
    return tq_scratch_path(own, root, secret, launch->job, launch->id) &&
           tq_scratch_path(shared, root, secret, launch->job, 0);
}

static int brief(struct tq_briefer *briefer, const struct tq_server_settings *settings,
                 struct tq_error *err)
{
    char folder[PATH_MAX], shared[PATH_MAX];
    if (!tq_batch_folders(briefer->launch, settings, folder, shared))
        return tq_failure(err, "cannot name its scratch folder: %s", strerror(errno));
    tq_brief_launch(briefer, settings);
    briefer->briefing.numbers.open_files = (int64_t)RLIM_INFINITY;
    tq_brief_folders(briefer, folder, shared);
    tq_brief_slots(briefer);
    return briefer->has_failed ? tq_out_of_memory(err) : 0;
}

static char *parcel_line(struct tq_briefer *briefer)
{
    const struct tq_launch *launch = briefer->launch;
    struct tq_parcel parcel = {
        .allowed_ms = launch->allowed_ms,
        .kill_delay_ms = tq_min(launch->kill_delay_ms, TQ_UNLIMITED_MS),
        .runs = tq_arena_alloc(&briefer->arena, launch->run_count * sizeof *parcel.runs),
        .run_count = launch->run_count,
        .process_runs =
            tq_arena_alloc(&briefer->arena, launch->process_count * sizeof *parcel.process_runs),
        .briefing = briefer->briefing,
    };
    if (!parcel.runs || !parcel.process_runs)
        return NULL;
    int64_t ranks = tq_ranks_per_vnode(launch);
    for (size_t i = 0; i < launch->run_count; i++) {
        parcel.runs[i].run = launch->runs[i];
        parcel.runs[i].slots = tq_run_slots(&launch->runs[i], ranks);
        snprintf(parcel.runs[i].node, sizeof parcel.runs[i].node, "%s", launch->node_names[i]);
    }
    for (size_t i = 0; i < launch->process_count; i++)
        parcel.process_runs[i] = launch->processes[i].run;
    return tq_parcel_write(&parcel);
}

static void write_quoted(FILE *out, const char *text)
{
    fputc('\'', out);
    for (; *text; text++)
        *text == '\'' ? fputs("'\\''", out) : fputc(*text, out);
    fputc('\'', out);
}

/* Orders are ignored until twinq-batch can take them, or they would end the shell. A job that
 * Slurm has requeued waits for the server, which makes a new attempt of it. */
static void write_script(FILE *out, const char *program, const char *parcel)
{
    struct tq_launcher_report missing = { .stage = TQ_STAGE_CLEARED,
                                          .outcome = TQ_OUTCOME_FAILED,
                                          .exit_code = -1 };
    char post[TQ_POST_SIZE];
    snprintf(missing.message, sizeof missing.message, "its first node cannot run %.600s", program);
    tq_post_write(post, &missing);
    fputs("#!/bin/sh\ntrap ''", out);
    for (int order = TQ_FIRST_ORDER; order <= TQ_BATCH_TIME_IS_UP; order++)
        fprintf(out, " %d", order);
    fputs("\n[ \"${SLURM_RESTART_COUNT:-0}\" = 0 ] || {\n"
          "scontrol update \"JobId=$SLURM_JOB_ID\" Requeue=1\n"
          "exec scontrol requeuehold \"$SLURM_JOB_ID\"\n}"
          "\nset -- ",
          out);
    write_quoted(out, program);
    fprintf(out,
            "\n[ -x \"$1\" ] && exec \"$1\" lead <\"$0\"\n"
            "scontrol update \"JobId=$SLURM_JOB_ID\" Comment=%s Requeue=0\n"
            "exit 127\n%s\n",
            post, parcel);
}

static char *script_of(const char *program, const char *parcel, size_t *size)
{
    char *script = NULL;
    FILE *out = tq_text_stream_open(&script, size);
    if (!out)
        return NULL;
    write_script(out, program, parcel);
    if (fclose(out) == 0)
        return script;
    free(script);
    return NULL;
}

char *tq_batch_script(const struct tq_launch *launch, const struct tq_deployment *deployment,
                      size_t *size, struct tq_error *err)
{
    char program[PATH_MAX], *script = NULL;
    struct tq_briefer briefer = { .launch = launch };
    if (!tq_program_path(program, TQ_BATCH_PROGRAM)) {
        (void)tq_failure(err, TQ_NO_BATCH_PROGRAM);
    } else if (brief(&briefer, &deployment->config->server, err) == 0) {
        char *parcel = parcel_line(&briefer);
        if (!parcel || !(script = script_of(program, parcel, size)))
            (void)tq_out_of_memory(err);
        free(parcel);
    }
    tq_arena_free(&briefer.arena);
    return script;
}
