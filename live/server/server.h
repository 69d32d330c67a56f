/* The server: what its files share. It works in turns. A turn takes requests and ends, gives them
 * to the core, makes one pass, and commits. Only then does it start, signal or answer anything. */
#ifndef TQ_LIVE_SERVER_SERVER_H
#define TQ_LIVE_SERVER_SERVER_H

#include "live/executor.h"
#include "live/server/connections.h"
#include "live/server/engine.h"

struct tq_adoption;
struct tq_clock;
struct tq_people;
struct tq_site_commands;
struct tq_turn;
struct tq_upkeep;
struct tq_work;

struct tq_server {
    uv_loop_t *loop;
    const char *folder; /* absolute */
    bool is_shared;     /* it runs as root, and serves everyone */
    struct tq_store *store;
    struct tq_engine *engine;
    const struct tq_executor *executor;
    void *executor_self;
    struct tq_connections *connections;
    struct tq_clock *clock;
    struct tq_site_commands *commands;
    struct tq_people *people;
    struct tq_upkeep *upkeep;
    struct tq_work *work; /* the attempts under way: live/server/work.h */
    struct tq_turn *turn;
    struct tq_adoption *adoption; /* NULL until Slurm's jobs are listed */
    const char *web_url;          /* NULL if it serves no page */
};

struct tq_caller {
    uid_t uid;
    gid_t gid;
    const char *user; /* its number, if it has no name */
    bool is_operator;
};

/* Adds its answer to `reply` and returns 0; or changes nothing, and returns -1 with `refusal`
 * filled. Each is a line in live/server/operations.c, which also says who may call it. */
typedef int tq_operation(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                         json_t *reply, struct tq_refusal *refusal);

/* Takes up the work that the store holds, and begins to listen. `server` comes with all but its
 * executor, `connections`, and those from `people` on. Returns 0, or -1 with `err` filled;
 * call tq_server_end either way. */
int tq_server_begin(struct tq_server *server, struct tq_error *err);

/* Ends the turn, and undoes tq_server_begin. Jobs go on. The loop must then run, to close its
 * handles. */
void tq_server_end(struct tq_server *server);

/* Valid until the next step. */
const struct tq_server_settings *tq_server_settings(const struct tq_server *server);

/* As in PBS's job ids. Valid until the next step. */
const char *tq_server_name(const struct tq_server *server);

/* The time of this turn, on the core's clock. */
int64_t tq_server_now_ms(struct tq_server *server);

/* These may be called from any of the loop's callbacks, and see to it that a turn ends. */

/* Gives the core an event at the time of this turn, and takes up its decisions. Returns 0, or -1
 * with `err` filled. */
int tq_server_step(struct tq_server *server, struct tq_event *event, struct tq_error *err);

/* As tq_engine_deploy, and all parts of the server take up the new settings. */
int tq_server_deploy(struct tq_server *server, json_t *description, struct tq_error *err);

/* Records an event for clients to follow. Takes over `details`, which may be NULL. */
void tq_server_tell(struct tq_server *server, const char *kind, json_t *details);

/* A line on standard error, and an event of the kind `notice`. */
void tq_server_notice(struct tq_server *server, const char *format, ...) TQ_PRINTF(2, 3);

#endif
