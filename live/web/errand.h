/* One request of docs/web-api.md. It has a process of its own, which runs as the signed-in user, so
 * it may block, and can do only what that user's commands can. */
#ifndef TQ_LIVE_WEB_ERRAND_H
#define TQ_LIVE_WEB_ERRAND_H

#include "live/client.h"

struct tq_errand {
    struct tq_client *server;
    int survey_fd; /* the calling end of the surveyor's channel */
    const char *user, *home, *token;
};

/* Adds its answer to `reply` and returns 0, or returns -1 with `refusal` filled. Each is a line in
 * live/web/routes.c. `request` has the operation's name as `op`. */
typedef int tq_web_operation(const struct tq_errand *errand, json_t *request, json_t *reply,
                             struct tq_refusal *refusal);

/* Each takes over `request`, and adds all keys of the answer to `reply`. They return 0, or -1 with
 * `refusal` filled. */
int tq_errand_ask_server(const struct tq_errand *errand, json_t *request, json_t *reply,
                         struct tq_refusal *refusal);
int tq_errand_ask_surveyor(const struct tq_errand *errand, json_t *request, json_t *reply,
                           struct tq_refusal *refusal);

/* Gives the request's `submission`, if it has one, what a command would: a directory and a umask.
 */
void tq_errand_complete_submission(const struct tq_errand *errand, json_t *request);

/* After so long, an errand is given up and killed. */
#define TQ_ERRAND_LIMIT_MS 30000

/* Answers a call of the gateway's, which has a `token`, a `path` and the `request`. It makes this
 * process the token's user, for good. */
void tq_errand_run(int call_fd, int survey_fd);

#endif
