/* An attempt's record, as in docs/protocol.md. */
#ifndef TQ_LIVE_SERVER_ATTEMPT_RECORDS_H
#define TQ_LIVE_SERVER_ATTEMPT_RECORDS_H

#include "live/server/work.h"

/* A new one, with a new id, for a start or a drop. */
json_t *tq_attempt_record(struct tq_server *server, const struct tq_decision *decision);

/* One of a record's `runs`. Its `node` is not set. */
struct tq_run tq_run_in_record(const json_t *run);

bool tq_attempt_is_suspended(const json_t *record);

/* Adds the cores of a record's runs to a map by node, for tq_put_nodes. */
void tq_add_cores_by_node(json_t *cores, const json_t *record);

/* Adds an attempt's use to a record's `used`. */
void tq_add_use(json_t *record, const struct tq_use *use);

/* Writes one that is under way. */
void tq_attempt_save(struct tq_server *server, const struct tq_underway *attempt);

/* Writes one that has its `end_ms`. `samples` may be NULL. */
void tq_attempt_save_ended(struct tq_server *server, const json_t *record, const json_t *samples);

#endif
