/* What the store keeps of each job that a user has sent to Slurm, until Slurm forgets it. A link
 * is a map:
 *   uid, submit_ms, restarts   which tell it from a later job with the same id
 *   job          its id here, unless it was refused
 *   refusal      why it was, or why its latest terms were; and is_crowded_out, if that may pass
 *   terms, print, throttle     what it asked for when that was last read, and a hash of the listing
 *   count        that of its mark, when its holds were last taken up
 *   gate         why it has a system hold of ours
 *   unpin        one or two words for `scontrol update` that undo a pin
 *   unpinned     how many attempts it had had when it was last seen without a pin
 *   is_respelt   its terms have not been read since a pin came off
 *   is_found     its terms are those that it ran with; and is_uncounted, if the core had no room
 *   ended_after  how many restarts it had had when it was seen to have ended
 *   returned_as  its enum tq_mark_state when it was handed back */
#ifndef TQ_LIVE_SERVER_LINKS_H
#define TQ_LIVE_SERVER_LINKS_H

#include "live/server/store.h"
#include "live/slurm/mark.h"

/* The setting that has the time of the latest handing back that the server has taken up. */
#define TQ_HANDBACK_SETTING "handed_back_ms"

/* A new map of them all, by Slurm's ids. */
json_t *tq_links_load(struct tq_store *store);

/* NULL removes it. */
void tq_link_save(struct tq_store *store, const char *id, const json_t *link);

bool tq_link_is_of(const json_t *link, const struct tq_slurm_listed_job *job);

/* Whether somebody has requeued it since it ended, which makes it another job here. */
bool tq_link_is_revived(const json_t *link, const struct tq_slurm_listed_job *job);

/* How its job here stands: a new map with its record's holds, attempts, limit_ms, outcome and
 * message, and its hold_cause and is_cancelled. One that has been pruned has an outcome too. */
json_t *tq_link_standing(struct tq_store *store, const json_t *link);

/* What its mark should say. `standing` is NULL if it has no job here. */
enum tq_mark_state tq_link_state(const json_t *link, const json_t *standing);

/* Whether an attempt may have left a pin on it. */
bool tq_link_may_be_pinned(const json_t *link, const json_t *standing);

/* The same, for a waiting job that has other nodes than it asked for. */
bool tq_link_is_pinned(const json_t *link, const struct tq_slurm_listed_job *job);

/* Notes how a pin can be undone, for a job that has none. */
void tq_link_note_unpin(json_t *link, const struct tq_slurm_listed_job *job);

#endif
