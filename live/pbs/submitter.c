#include "live/pbs/submitter.h"

#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/version.h"
#include "live/pbs/flags.h"
#include "workloads/log_text.h"

#define FIRST_WAIT_MS 10
#define LONGEST_WAIT_MS 1000

static bool is_folder(const char *path, struct stat *file)
{
    return path && path[0] == '/' && stat(path, file) == 0 && S_ISDIR(file->st_mode);
}

static const char *kept(struct tq_pbs_draft *draft, const char *text)
{
    return tq_pbs_copy(draft, tq_log_span(text));
}

static int find_directory(struct tq_pbs_draft *draft)
{
    /* It keeps the links by which the user came. */
    char *directory = get_current_dir_name();
    if (!directory)
        return tq_pbs_fault(draft, NULL, "cannot tell the working directory: %s", strerror(errno));
    draft->directory = kept(draft, directory);
    free(directory);
    if (!tq_pbs_is_utf8(draft->directory))
        return tq_pbs_fault(draft, NULL, "the working directory's name is not UTF-8");
    return 0;
}

/* The accounts of services, such as Galaxy's, often have no shell and no home. */
static bool is_usable_shell(const char *shell)
{
    const char *name = strrchr(shell, '/');
    return name && strcmp(name, "/nologin") != 0 && strcmp(name, "/false") != 0 &&
           access(shell, X_OK) == 0;
}

int tq_pbs_find_submitter(struct tq_pbs_draft *draft)
{
    char host[HOST_NAME_MAX + 1] = "";
    struct stat file;
    if (find_directory(draft) != 0)
        return -1;
    gethostname(host, sizeof host - 1);
    draft->host = kept(draft, host);
    const struct passwd *entry = getpwuid(geteuid());
    draft->user = entry ? kept(draft, entry->pw_name) : tq_pbs_print(draft, "%u", geteuid());
    draft->shell =
        entry && is_usable_shell(entry->pw_shell) ? kept(draft, entry->pw_shell) : "/bin/sh";
    draft->home = entry && is_folder(entry->pw_dir, &file) ? kept(draft, entry->pw_dir)
                  : is_folder(getenv("HOME"), &file)       ? kept(draft, getenv("HOME"))
                                                           : draft->directory;
    return 0;
}

int tq_pbs_reach_server(struct tq_pbs_draft *draft, int64_t patience_s)
{
    while (!(draft->client = tq_client_connect(&draft->refusal)) && patience_s-- > 0)
        sleep(1);
    json_t *info = draft->client ? tq_client_call(draft->client, json_pack("{s:s}", "op", "info"),
                                                  &draft->refusal)
                                 : NULL;
    if (!info)
        return -1;
    draft->server = kept(draft, tq_json_get_text(info, "name", ""));
    json_decref(info);
    return 0;
}

bool tq_pbs_answers_question(const struct tq_pbs_draft *draft, const char *help)
{
    if (tq_pbs_is_on(draft, "--help"))
        fputs(help, stdout);
    else if (tq_pbs_is_on(draft, "--version"))
        puts("Version: twinq " TQ_VERSION);
    else
        return false;
    return true;
}

json_t *tq_pbs_call_once(json_t *request, struct tq_refusal *refusal)
{
    struct tq_client *client = tq_client_connect(refusal);
    json_t *reply = client ? tq_client_call(client, json_incref(request), refusal) : NULL;
    json_decref(request);
    tq_client_close(client);
    return reply;
}

json_t *tq_pbs_finished_job(int64_t id, bool *is_gone)
{
    struct tq_refusal refusal = { 0 };
    json_t *reply =
        tq_pbs_call_once(json_pack("{s:s, s:[I]}", "op", "jobs", "ids", (json_int_t)id), &refusal);
    json_t *job = json_array_get(json_object_get(reply, "jobs"), 0);
    *is_gone = reply && !job;
    job = tq_json_says(job, "state", "finished") ? json_incref(job) : NULL;
    json_decref(reply);
    return job;
}

int tq_pbs_next_wait_ms(int last_ms)
{
    return (int)tq_min(last_ms + last_ms / 2 + FIRST_WAIT_MS, LONGEST_WAIT_MS);
}
