/* Which executor the server has, and what that may ask of the server. */
#ifndef TQ_LIVE_SERVER_EXECUTORS_H
#define TQ_LIVE_SERVER_EXECUTORS_H

#include "live/server/server.h"

/* Makes the first, or replaces one of another kind. Returns 0, or -1 with `err` filled and nothing
 * changed. */
int tq_choose_executor(struct tq_server *server, enum tq_executor_kind kind, struct tq_error *err);

/* Gives the deployment that is served to the executor that it names. */
void tq_deploy_executor(struct tq_server *server);

/* As tq_server_deploy, for a site that may name another executor. That is refused while attempts
 * are under way. */
int tq_deploy_with_executor(struct tq_server *server, json_t *description, struct tq_error *err);

#endif
