/* Who holds a job. The core knows only whether it is held, and until when. */
#ifndef TQ_LIVE_SERVER_HOLDS_H
#define TQ_LIVE_SERVER_HOLDS_H

#include "live/server/job_rows.h"

/* Those that the owner has asked for, and so may lift. */
struct tq_own_holds {
    bool is_held;
    int64_t until_ms; /* or 0 */
};

struct tq_own_holds tq_own_holds_of(const struct tq_job_row *row);

/* Each saves the row. The second loads it, and leaves a job that has finished. */
int tq_change_own_holds(struct tq_server *server, struct tq_job_row *row, struct tq_own_holds own,
                        struct tq_error *err);
int tq_set_own_holds(struct tq_server *server, uint64_t id, struct tq_own_holds own,
                     struct tq_error *err);

/* Adds to a reply of `rehearse` how the job would be held with these. `row` is NULL for a new one.
 */
void tq_rehearse_own_holds(const struct tq_server *server, const struct tq_job_row *row,
                           struct tq_own_holds own, json_t *reply);

/* Gives an unfinished job a hold that its owner may lift. `cause` is its message until then. */
void tq_hold_for_cause(struct tq_server *server, uint64_t id, const char *cause);

/* Makes an unfinished job's holds those `named` by their letters. `cause`, which may be NULL, is
 * its message while it has any. */
void tq_set_holds(struct tq_server *server, uint64_t id, const char *named, const char *cause);

/* If so, a job is judged without its owner's holds, behind which a filter's would not be seen. */
bool tq_filters_may_hold(const struct tq_server *server);

#endif
