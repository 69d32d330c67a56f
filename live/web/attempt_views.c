#include "live/web/attempt_views.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/base/array.h"
#include "live/log_file.h"
#include "live/one_attempt.h"
#include "live/use_series.h"

static int check_numbers(const json_t *request, struct tq_refusal *refusal)
{
    static const char *const keys[] = { "job", "attempt", "vnode", "offset" };
    for (size_t i = 0; i < TQ_COUNT_OF(keys); i++)
        if ((i == 0 || json_object_get(request, keys[i])) &&
            tq_json_get_number(request, keys[i], -1) < 0)
            return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                             "\"%s\" must be a whole number, from 0", keys[i]);
    return 0;
}

static int check_known(const struct tq_errand *errand, int64_t job, struct tq_refusal *refusal)
{
    json_t *jobs = tq_client_gather(errand->server,
                                    json_pack("{s:s, s:[I]}", "op", "jobs", "ids", (json_int_t)job),
                                    "jobs", refusal);
    int status = !jobs                   ? -1
                 : json_array_size(jobs) ? 0
                                         : tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB,
                                                     "job %lld is not known", (long long)job);
    json_decref(jobs);
    return status;
}

/* The record that the request names, or else the latest. It is empty if none has started, and NULL
 * with `refusal` filled on failure. */
static json_t *attempt_of(const struct tq_errand *errand, const json_t *request, bool with_samples,
                          struct tq_refusal *refusal)
{
    if (check_numbers(request, refusal) != 0)
        return NULL;
    int64_t job = tq_json_get_number(request, "job", 0);
    int64_t id = tq_json_get_number(request, "attempt", -1);
    if (id < 0 && (id = tq_find_latest_attempt(errand->server, job, NULL, NULL, refusal)) == 0)
        return check_known(errand, job, refusal) == 0 ? json_object() : NULL;
    return id < 0 ? NULL : tq_fetch_attempt(errand->server, job, id, with_samples, refusal);
}

int tq_web_usage(const struct tq_errand *errand, json_t *request, json_t *reply,
                 struct tq_refusal *refusal)
{
    json_t *attempt = attempt_of(errand, request, true, refusal);
    if (!attempt)
        return -1;
    tq_put_use_series(reply, attempt);
    json_decref(attempt);
    return 0;
}

static int find_path(const json_t *attempt, const json_t *request, const char **path,
                     struct tq_refusal *refusal)
{
    const json_t *outputs = json_object_get(attempt, "outputs");
    const char *stream =
        json_object_get(request, "stream") ? tq_json_get_text(request, "stream", "") : "stdout";
    if (strcmp(stream, "stdout") != 0 && strcmp(stream, "stderr") != 0)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "\"stream\" must be stdout or stderr");
    if (!json_object_get(attempt, "start_ms"))
        return tq_refuse(refusal, TQ_REFUSED_WRONG_STATE, "that has not run, so it has no output");
    if (!outputs)
        return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                         "only its owner or an operator may see the output of job %lld",
                         (long long)tq_json_get_number(attempt, "job", 0));
    if (!json_array_size(outputs))
        return tq_refuse(refusal, TQ_REFUSED_WRONG_STATE,
                         "twinq does not know the files to which that writes");
    int64_t vnode = tq_json_get_number(request, "vnode", -1);
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const json_t *output = json_array_get(outputs, i);
        *path = tq_json_get_text(output, stream, "");
        if (tq_json_get_number(output, "vnode", 0) == vnode || vnode < 0)
            return 0;
    }
    return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "that attempt runs no command on vnode %lld",
                     (long long)vnode);
}

/* An attempt opens its files a moment after it has started. */
static int put_piece(json_t *reply, const char *path, int64_t offset, bool is_finished,
                     struct tq_refusal *refusal)
{
    static struct tq_log_piece piece;
    unsigned cuts = TQ_LOG_WHOLE_AT_START | (is_finished ? 0 : TQ_LOG_MAY_GROW);
    /* A path such as /dev/stderr would lead to the server's log. */
    if (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr))
        return tq_failure(&refusal->error, "cannot open /dev/null: %s", strerror(errno));
    if (!tq_log_read(&piece, path, offset, cuts) && (errno != ENOENT || is_finished))
        return tq_refuse(refusal, errno == EACCES ? TQ_REFUSED_NOT_ALLOWED : TQ_REFUSED_WRONG_STATE,
                         "cannot read %.300s: %s", path, strerror(errno));
    tq_json_put_text(reply, "path", path);
    tq_json_put_number(reply, "offset", piece.offset);
    tq_json_put_number(reply, "next", piece.next);
    tq_json_put_number(reply, "size", piece.file_size);
    tq_json_put_flag(reply, "is_finished", is_finished);
    return json_object_set_new(reply, "text", tq_log_text(&piece)) == 0
               ? 0
               : tq_out_of_memory(&refusal->error);
}

/* The record is fetched first, so a reply that says that it has finished lacks nothing. */
int tq_web_output(const struct tq_errand *errand, json_t *request, json_t *reply,
                  struct tq_refusal *refusal)
{
    const char *path = NULL;
    json_t *attempt = attempt_of(errand, request, false, refusal);
    int status = attempt && find_path(attempt, request, &path, refusal) == 0
                     ? put_piece(reply, path, tq_json_get_number(request, "offset", TQ_LOG_TAIL),
                                 json_object_get(attempt, "end_ms") != NULL, refusal)
                     : -1;
    json_decref(attempt);
    return status;
}
