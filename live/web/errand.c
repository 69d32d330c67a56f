#include "live/web/errand.h"

#include <pwd.h>
#include <stdio.h>
#include <string.h>

#include "live/channel.h"
#include "live/paths.h"
#include "live/web/account.h"
#include "live/web/routes.h"

#define DEFAULT_UMASK 022

static int add_answer(json_t *reply, json_t *answer, struct tq_refusal *refusal)
{
    if (!answer)
        return -1;
    return json_object_update_new(reply, answer) == 0 ? 0 : tq_out_of_memory(&refusal->error);
}

int tq_errand_ask_server(const struct tq_errand *errand, json_t *request, json_t *reply,
                         struct tq_refusal *refusal)
{
    return add_answer(reply, tq_client_call(errand->server, request, refusal), refusal);
}

int tq_errand_ask_surveyor(const struct tq_errand *errand, json_t *request, json_t *reply,
                           struct tq_refusal *refusal)
{
    return add_answer(
        reply, tq_channel_call(errand->survey_fd, request, TQ_ERRAND_LIMIT_MS, refusal), refusal);
}

void tq_errand_complete_submission(const struct tq_errand *errand, json_t *request)
{
    json_t *defaults = json_pack("{s:i}", "umask", DEFAULT_UMASK);
    tq_json_put_text(defaults, "directory", errand->home);
    json_object_update_missing_new(json_object_get(request, "submission"), defaults);
}

/* The server's word on whose token it is, or NULL. */
static json_t *find_bearer(const char *token, struct tq_refusal *refusal)
{
    struct tq_client *server = tq_client_connect(refusal);
    json_t *bearer =
        server ? tq_client_call(server, json_pack("{s:s, s:s}", "op", "bearer", "token", token),
                                refusal)
               : NULL;
    tq_client_close(server);
    return bearer;
}

static int carry_out(struct tq_errand *errand, const json_t *bearer, const json_t *call,
                     json_t *reply, struct tq_refusal *refusal)
{
    const struct tq_route *route = tq_route_find(tq_json_get_text(call, "path", ""));
    json_t *request = json_object_get(call, "request");
    /* The gateway has a refusal of its own, which is only for those who are signed in. */
    if (!route || !request)
        return 0;
    if (tq_json_get_flag(bearer, "is_for_metrics") && strcmp(route->path, TQ_METRICS_PATH) != 0)
        return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED, "this token is only for /metrics");
    uid_t uid = (uid_t)tq_json_get_number(bearer, "uid", -1);
    if (tq_become_user(uid, (gid_t)tq_json_get_number(bearer, "gid", -1), &refusal->error) != 0 ||
        !(errand->server = tq_client_connect(refusal)))
        return -1;
    const struct passwd *account = getpwuid(uid);
    static char home[PATH_MAX];
    snprintf(home, sizeof home, "%s", account && *account->pw_dir ? account->pw_dir : "/");
    errand->home = home;
    errand->user = tq_json_get_text(bearer, "user", "");
    tq_json_put_text(request, "op", strrchr(route->path, '/') + 1);
    /* Connecting leaves it as for a server that is away. */
    *refusal = (struct tq_refusal){ 0 };
    int status = route->run(errand, request, reply, refusal);
    tq_client_close(errand->server);
    return status;
}

void tq_errand_run(int call_fd, int survey_fd)
{
    json_t *call = tq_channel_read(call_fd);
    if (!call)
        return;
    struct tq_errand errand = { .survey_fd = survey_fd,
                                .token = tq_json_get_text(call, "token", "") };
    struct tq_refusal refusal = { 0 };
    json_t *bearer = find_bearer(errand.token, &refusal);
    json_t *reply = json_pack("{s:b}", "ok", true);
    if (!bearer || carry_out(&errand, bearer, call, reply, &refusal) != 0) {
        json_decref(reply);
        reply = tq_refusal_to_reply(&refusal);
    }
    tq_channel_answer(call_fd, reply);
    json_decref(bearer);
    json_decref(call);
}
