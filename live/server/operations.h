/* The operations of docs/protocol.md. */
#ifndef TQ_LIVE_SERVER_OPERATIONS_H
#define TQ_LIVE_SERVER_OPERATIONS_H

#include "live/server/server.h"

tq_operation tq_op_submit, tq_op_modify, tq_op_rehearse;
tq_operation tq_op_jobs, tq_op_job, tq_op_counts, tq_op_attempts, tq_op_events;
tq_operation tq_op_cancel, tq_op_hold, tq_op_release, tq_op_requeue, tq_op_signal;
tq_operation tq_op_info, tq_op_site, tq_op_nodes, tq_op_set_nodes, tq_op_reserve, tq_op_reload;
tq_operation tq_op_state, tq_op_journal;
tq_operation tq_op_sign_in, tq_op_sign_out, tq_op_bearer;

/* Carries out a request on behalf of that user, and returns a new reply. */
json_t *tq_operate(struct tq_server *server, uid_t uid, gid_t gid, json_t *request);

bool tq_request_only_looks(const json_t *request);

#endif
