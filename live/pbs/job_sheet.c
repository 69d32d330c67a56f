#include "live/pbs/job_sheet.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"
#include "live/pbs/job_view.h"
#include "live/pbs/sheet.h"

static int64_t number_of(const json_t *record, const char *key)
{
    return tq_json_get_number(record, key, TQ_NO_TIME);
}

static void put_use(json_t *sheet, const json_t *job)
{
    const json_t *used = json_object_get(job, "used");
    if (!strchr("RSEC", tq_pbs_state(job)) || !json_object_get(job, "start_ms"))
        return;
    tq_sheet_put_duration(sheet, "resources_used.cput", tq_json_get_number(used, "cpu_ms", 0));
    tq_sheet_put(
        sheet, "resources_used.mem",
        json_sprintf("%" PRId64 "kb", tq_json_get_number(used, "peak_memory_mib", 0) * 1024));
    tq_sheet_put_duration(sheet, "resources_used.walltime", tq_json_get_number(used, "ran_ms", 0));
}

/* Until it starts, only qsub's path is known. */
static void put_path(json_t *sheet, const char *name, const json_t *job, const char *stream,
                     const char *server)
{
    const json_t *outputs = json_array_get(json_object_get(job, "outputs"), 0);
    const char *opened = tq_json_get_text(outputs, stream, NULL);
    if (opened)
        tq_sheet_put(sheet, name, json_sprintf("%s:%s", server, opened));
    else
        tq_sheet_put(sheet, name, tq_pbs_planned_path(job, name, server));
}

static void put_stored(json_t *sheet, json_t *job, const char *prefix)
{
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(job, "pbs"), name, value)
    {
        if (strncmp(name, prefix, strlen(prefix)) == 0)
            tq_sheet_put_text(sheet, name, json_string_value(value));
    }
}

static json_t *nodes_of(const json_t *request)
{
    int64_t vnodes = tq_max(tq_json_get_number(request, "vnodes", 1), 1);
    struct tq_resources all = tq_json_resources(request);
    int64_t cores = tq_divide_up(all.of[TQ_MILLICORES], vnodes * TQ_MILLI);
    int64_t gpus = tq_divide_up(all.of[TQ_MILLIGPUS], vnodes * TQ_MILLI);
    return gpus ? json_sprintf("%" PRId64 ":ppn=%" PRId64 ":gpus=%" PRId64, vnodes, cores, gpus)
                : json_sprintf("%" PRId64 ":ppn=%" PRId64, vnodes, cores);
}

static void put_request(json_t *sheet, json_t *job)
{
    const json_t *request = json_object_get(job, "request");
    tq_sheet_put_size(sheet, "Resource_List.mem", tq_json_get_number(request, "memory_mib", 0));
    tq_sheet_put_number(sheet, "Resource_List.nodect", tq_json_get_number(request, "vnodes", 1));
    tq_sheet_put_duration(sheet, "Resource_List.walltime", tq_pbs_walltime_ms(job));
    put_stored(sheet, job, "Resource_List.");
    const json_t *list = json_object_get(sheet, "Resource_List");
    if (!json_object_get(list, "select") && !json_object_get(list, "procs") &&
        !json_object_get(list, "ncpus"))
        tq_sheet_put(sheet, "Resource_List.nodes", nodes_of(request));
}

static json_t *variable_list(json_t *environment)
{
    struct tq_sheet_text list;
    if (!environment || !tq_sheet_text_open(&list))
        return NULL;
    for (void *at = json_object_iter(environment); at;
         at = json_object_iter_next(environment, at)) {
        fprintf(list.out, "%s%s=", ftell(list.out) ? "," : "", json_object_iter_key(at));
        for (const char *value = json_string_value(json_object_iter_value(at)); value && *value;
             value++) {
            if (*value == ',' || *value == '\\')
                fputc('\\', list.out);
            fputc(*value, list.out);
        }
    }
    return tq_sheet_text_close(&list);
}

static void put_progress(json_t *sheet, const json_t *job)
{
    char state = tq_pbs_state(job);
    int64_t walltime_ms = tq_pbs_walltime_ms(job);
    int64_t ran_ms = tq_json_get_number(json_object_get(job, "used"), "ran_ms", 0);
    tq_sheet_put(sheet, "comment", tq_pbs_comment(job));
    tq_sheet_put_time(sheet, "etime", number_of(job, "eligible_ms"));
    if (state == 'C')
        tq_sheet_put_number(sheet, "exit_status", tq_pbs_exit_status(job));
    tq_sheet_put_time(sheet, "start_time", number_of(job, "last_start_ms"));
    if (strchr("RS", state) && walltime_ms != TQ_NO_TIME && !json_object_get(job, "indices"))
        tq_sheet_put_number(sheet, "Walltime.Remaining", (walltime_ms - ran_ms) / TQ_SECOND_MS);
    if (tq_json_get_number(job, "attempts", 0) > 0)
        tq_sheet_put_number(sheet, "start_count", number_of(job, "attempts"));
    tq_sheet_put_time(sheet, "comp_time", number_of(job, "end_ms"));
}

static void put_array(json_t *sheet, json_t *job)
{
    tq_sheet_put_number(sheet, "job_array_id", number_of(job, "index"));
    put_stored(sheet, job, "job_array_request");
    char *indices = tq_pbs_format_indices(json_object_get(job, "indices"));
    tq_sheet_put_text(sheet, "job_array_request", indices);
    free(indices);
}

json_t *tq_pbs_job_sheet(json_t *job, const char *server)
{
    json_t *sheet = json_object();
    tq_sheet_put_text(sheet, "Job_Name", tq_json_get_text(job, "name", NULL));
    tq_sheet_put(sheet, "Job_Owner",
                 json_sprintf("%s@%s", tq_json_get_text(job, "user", ""), server));
    put_use(sheet, job);
    tq_sheet_put_text(sheet, "job_state", (char[]){ tq_pbs_state(job), '\0' });
    tq_sheet_put_text(sheet, "queue", tq_pbs_queue(job));
    tq_sheet_put_text(sheet, "server", server);
    tq_sheet_put_text(sheet, "Account_Name", tq_json_get_text(job, "account", NULL));
    tq_sheet_put_time(sheet, "ctime", number_of(job, "submit_ms"));
    tq_sheet_put(sheet, "depend", tq_pbs_depend(job, server));
    put_path(sheet, "Error_Path", job, "stderr", server);
    tq_sheet_put(sheet, "exec_host", tq_pbs_exec_host(job));
    tq_sheet_put_time(sheet, "Execution_Time", number_of(job, "hold_until_ms"));
    tq_sheet_put_text(sheet, "Hold_Types", tq_pbs_hold_types(job).text);
    put_path(sheet, "Output_Path", job, "stdout", server);
    tq_sheet_put_number(sheet, "Priority", tq_json_get_number(job, "priority", 0));
    tq_sheet_put_time(sheet, "qtime", number_of(job, "submit_ms"));
    tq_sheet_put_text(sheet, "Rerunable",
                      tq_json_get_flag(job, "is_rerunnable") ? "True" : "False");
    put_request(sheet, job);
    tq_sheet_put_number(sheet, "session_id", number_of(job, "pid"));
    tq_sheet_put(sheet, "Variable_List", variable_list(json_object_get(job, "environment")));
    tq_sheet_put_text(sheet, "euser", tq_json_get_text(job, "user", NULL));
    tq_sheet_put_text(sheet, "egroup", tq_json_get_text(job, "group", NULL));
    tq_sheet_put_text(sheet, "slurm_job", tq_json_get_text(job, "slurm_job", NULL));
    put_progress(sheet, job);
    put_array(sheet, job);
    put_stored(sheet, job, "");
    return sheet;
}
