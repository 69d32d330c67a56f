#include "live/web/routes.h"

#include <string.h>

#include "core/base/array.h"
#include "live/web/attempt_views.h"
#include "live/web/drafting.h"
#include "live/web/survey_views.h"

static int pass_on(const struct tq_errand *errand, json_t *request, json_t *reply,
                   struct tq_refusal *refusal)
{
    /* A request that waited for an event would keep its process. */
    json_object_del(request, "wait");
    tq_errand_complete_submission(errand, request);
    return tq_errand_ask_server(errand, json_incref(request), reply, refusal);
}

static int sign_out(const struct tq_errand *errand, json_t *request, json_t *reply,
                    struct tq_refusal *refusal)
{
    (void)request;
    return tq_errand_ask_server(
        errand, json_pack("{s:s, s:s}", "op", "sign-out", "token", errand->token), reply, refusal);
}

/* Those that change the site are left out: a stolen token must not deploy a site command. */
static const struct tq_route routes[] = {
    { "/api/info", pass_on, false },
    { "/api/site", pass_on, false },
    { "/api/nodes", pass_on, false },
    { "/api/jobs", pass_on, false },
    { "/api/job", pass_on, false },
    { "/api/attempts", pass_on, false },
    { "/api/counts", pass_on, false },
    { "/api/events", pass_on, false },
    { "/api/submit", pass_on, true },
    { "/api/modify", tq_web_modify, true },
    { "/api/cancel", pass_on, true },
    { "/api/hold", pass_on, true },
    { "/api/release", pass_on, true },
    { "/api/requeue", pass_on, true },
    { "/api/queue", tq_web_queue, false },
    { "/api/plan", tq_web_plan, false },
    { "/api/shares", tq_web_shares, false },
    { TQ_METRICS_PATH, tq_web_metrics, false },
    { "/api/sign-out", sign_out, true },
    { "/api/output", tq_web_output, false },
    { "/api/usage", tq_web_usage, false },
    { "/api/choices", tq_web_choices, false },
    { "/api/preview", tq_web_preview, false },
    { "/api/read-file", tq_web_read_file, false },
    { "/api/write-file", tq_web_write_file, false },
};

const struct tq_route *tq_route_find(const char *path)
{
    for (size_t i = 0; i < TQ_COUNT_OF(routes); i++)
        if (strcmp(path, routes[i].path) == 0)
            return &routes[i];
    return NULL;
}
