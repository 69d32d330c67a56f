/* An attempt's GPUs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "core/base/units.h"
#include "live/brief/brief.h"

#define VISIBLE "CUDA_VISIBLE_DEVICES"

int64_t tq_count_visible_gpus(const char *list)
{
    int64_t count = *list != 0;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

const char *tq_brief_listed_gpu(struct tq_briefer *briefer, const char *list, int64_t number)
{
    if (number >= tq_count_visible_gpus(list))
        return NULL;
    for (; number > 0; number--)
        list = strchr(list, ',') + 1;
    return tq_brief_text(briefer, "%.*s", (int)strcspn(list, ","), list);
}

/* Writes a name or a line for each device. A name is followed by a comma. */
static void write_devices(struct tq_briefer *briefer, FILE *out, size_t run, uint64_t devices,
                          bool as_lines)
{
    const struct tq_launch *launch = briefer->launch;
    for (; devices; devices &= devices - 1) {
        const char *name = briefer->name_gpu(briefer, run, __builtin_ctzll(devices));
        if (name && as_lines)
            fprintf(out, "%s-gpu%s\n", launch->node_names[run], name);
        else if (name)
            fprintf(out, "%s,", name);
    }
}

/* Of the devices in `mask` of the runs from `first` on, and before `end`. */
static const char *devices_text(struct tq_briefer *briefer, size_t first, size_t end, uint64_t mask,
                                bool as_lines)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = tq_text_stream_open(&text, &size);
    for (size_t run = first; out && run < end; run++)
        write_devices(briefer, out, run, briefer->launch->runs[run].devices & mask, as_lines);
    briefer->has_failed |= !out || fclose(out) != 0;
    const char *copy = size ? tq_brief_text(briefer, "%.*s", (int)size - !as_lines, text) : "";
    free(text);
    return copy;
}

/* Its own, if the run's vnodes have whole ones; `vnode` counts within the run. */
static uint64_t devices_of_vnode(const struct tq_run *run, uint32_t vnode)
{
    uint32_t count = (uint32_t)__builtin_popcountll(run->devices), each = count / run->vnodes;
    uint64_t left = run->devices, own = 0;
    if (count % run->vnodes)
        return run->devices;
    for (uint32_t i = 0; left; i++, left &= left - 1)
        own |= i / each == vnode ? left & -left : 0;
    return own;
}

static const char *const *with_variable(struct tq_briefer *briefer, const char *const *list,
                                        const char *variable)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    const char **longer = tq_arena_alloc(&briefer->arena, (count + 2) * sizeof *longer);
    briefer->has_failed |= !longer;
    for (size_t i = 0; longer && i <= count; i++)
        longer[i] = i < count ? list[i] : variable;
    return longer;
}

static void brief_each_process(struct tq_briefer *briefer)
{
    const struct tq_launch *launch = briefer->launch;
    uint32_t vnode = 0;
    for (size_t i = 0; i < briefer->briefing.process_count; i++) {
        size_t run = launch->processes[i].run;
        struct tq_briefed_process *process = &briefer->briefing.processes[i];
        vnode = i && run == launch->processes[i - 1].run ? vnode + 1 : 0;
        const char *own =
            devices_text(briefer, run, run + 1, devices_of_vnode(&launch->runs[run], vnode), false);
        process->environment = with_variable(briefer, process->environment,
                                             tq_brief_text(briefer, VISIBLE "=%s", own));
    }
}

/* The end of the runs that lie on the first's node. */
static size_t end_of_first_node(const struct tq_launch *launch)
{
    size_t end = 1;
    while (end < launch->run_count && launch->runs[end].node == launch->runs->node)
        end++;
    return end;
}

void tq_brief_gpus(struct tq_briefer *briefer, bool is_one_machine)
{
    const struct tq_launch *launch = briefer->launch;
    if (!tq_runs_held(launch->runs, launch->run_count).of[TQ_MILLIGPUS]) {
        tq_brief_set(briefer, "PBS_GPUFILE", "/dev/null");
        tq_brief_set(briefer, VISIBLE, "");
        return;
    }
    const char *lines = devices_text(briefer, 0, launch->run_count, UINT64_MAX, true);
    tq_brief_set(briefer, "PBS_GPUFILE",
                 tq_brief_file(briefer, "gpus", lines, strlen(lines), 0644));
    size_t end = is_one_machine ? launch->run_count : end_of_first_node(launch);
    if (launch->process_count > 1)
        brief_each_process(briefer);
    else
        tq_brief_set(briefer, VISIBLE, devices_text(briefer, 0, end, UINT64_MAX, false));
}
