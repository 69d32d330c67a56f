#include "live/brief/brief.h"

#include <assert.h>
#include <inttypes.h>
#include <nettle/sha2.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/base/units.h"
#include "live/launcher/hosting.h"
#include "live/vnode/meeting.h"

const char *tq_brief_text(struct tq_briefer *briefer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = tq_arena_vformat(&briefer->arena, format, arguments);
    va_end(arguments);
    briefer->has_failed |= !text;
    return text ? text : "";
}

static const char *add(struct tq_briefer *briefer, struct tq_briefed_variables *variables,
                       const char *name, const char *value)
{
    assert(variables->count < TQ_MOST_BRIEFED_VARIABLES);
    return variables->items[variables->count++] = tq_brief_text(briefer, "%s=%s", name, value);
}

const char *tq_brief_set(struct tq_briefer *briefer, const char *name, const char *value)
{
    return add(briefer, &briefer->settings, name, value);
}

const char *tq_brief_default(struct tq_briefer *briefer, const char *name, const char *value)
{
    size_t length = strlen(name);
    for (const char *const *given = briefer->defaults.items; *given; given++)
        if (strncmp(*given, name, length) == 0 && (*given)[length] == '=')
            return *given;
    return add(briefer, &briefer->defaults, name, value);
}

const char *tq_brief_file(struct tq_briefer *briefer, const char *name, const void *bytes,
                          size_t size, uint32_t mode)
{
    assert(briefer->briefing.file_count < TQ_MOST_BRIEFED_FILES);
    briefer->files[briefer->briefing.file_count++] =
        (struct tq_briefed_file){ .name = name, .bytes = bytes, .size = size, .mode = mode };
    return tq_brief_text(briefer, "%s/%s", briefer->briefing.folder, name);
}

static void brief_job(struct tq_briefer *briefer, const struct tq_server_settings *settings)
{
    const struct tq_launch *launch = briefer->launch;
    struct tq_resources held = tq_runs_held(launch->runs, launch->run_count);
    briefer->briefing = (struct tq_briefing){
        .numbers = { .attempt = launch->attempt,
                     .uid = launch->owner.uid,
                     .gid = launch->owner.gid,
                     .umask = launch->umask,
                     .millicores = held.of[TQ_MILLICORES],
                     .memory_mib = held.of[TQ_MEMORY_MIB],
                     .hook_limit_ms = settings->hook_limit_ms,
                     .sample_interval_ms = settings->sample_interval_ms,
                     .checkpoint_signal = settings->checkpoint_signal,
                     .appends = launch->appends,
                     .shares_scratch = launch->shares_scratch },
        .user = launch->owner.user,
        .group = launch->owner.group,
        .label = launch->label,
        .job_name = launch->job_name ? launch->job_name : "",
        .requested = launch->requested,
        .queue = launch->credentials.of[TQ_QUEUE],
        .account = launch->credentials.of[TQ_ACCOUNT],
        .prologue = settings->prologue,
        .epilogue = settings->epilogue,
        .directory = launch->directory,
        .environment = launch->environment,
        .defaults = briefer->defaults.items,
        .settings = briefer->settings.items,
        .files = briefer->files,
    };
}

static void brief_processes(struct tq_briefer *briefer)
{
    const struct tq_launch *launch = briefer->launch;
    struct tq_briefed_process *processes =
        tq_arena_alloc(&briefer->arena, launch->process_count * sizeof *processes);
    briefer->has_failed |= !processes;
    briefer->briefing.processes = processes;
    briefer->briefing.process_count = processes ? launch->process_count : 0;
    for (size_t i = 0; i < briefer->briefing.process_count; i++) {
        const struct tq_process *process = &launch->processes[i];
        processes[i] = (struct tq_briefed_process){ .command = process->command,
                                                    .input = process->input,
                                                    .output = process->output,
                                                    .error = process->error,
                                                    .environment = process->environment };
    }
}

void tq_brief_launch(struct tq_briefer *briefer, const struct tq_server_settings *settings)
{
    brief_job(briefer, settings);
    brief_processes(briefer);
}

void tq_brief_folders(struct tq_briefer *briefer, const char *folder, const char *shared_scratch)
{
    const struct tq_launch *launch = briefer->launch;
    struct tq_briefing *briefing = &briefer->briefing;
    briefing->folder = tq_brief_text(briefer, "%s", folder);
    briefing->scratch = launch->shares_scratch ? tq_brief_text(briefer, "%s", shared_scratch)
                                               : tq_brief_text(briefer, "%s/tmp", folder);
    tq_brief_set(briefer, "TMPDIR", briefing->scratch);
    tq_brief_set(briefer, "PBSTMPDIR", briefing->scratch);
    if (launch->process_count && tq_has_vnode_plan(launch->processes->environment))
        tq_brief_set(briefer, TQ_MEETING_VARIABLE,
                     tq_brief_text(briefer, "%s/" TQ_HOSTING_FOLDER, folder));
    if (launch->script) {
        briefing->script =
            tq_brief_file(briefer, "script", launch->script, launch->script_size, 0700);
        tq_brief_set(briefer, "TWINQ_SCRIPT", briefing->script);
    }
}

bool tq_scratch_path(char path[PATH_MAX], const char *root,
                     const uint8_t secret[TQ_SCRATCH_SECRET_SIZE], uint64_t job, uint64_t id)
{
    const uint64_t numbers[] = { job, id };
    uint64_t mark;
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, TQ_SCRATCH_SECRET_SIZE, secret);
    sha256_update(&hash, sizeof numbers, (const uint8_t *)numbers);
    sha256_digest(&hash, sizeof mark, (uint8_t *)&mark);
    return snprintf(path, PATH_MAX, "%s/twinq-%" PRIu64 "-%012" PRIx64, root, job, mark >> 16) <
           PATH_MAX;
}
