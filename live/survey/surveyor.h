/* The process that knows the whole queue for the web page, so that the server need not be asked. It
 * reads the store, and tells only what anyone who reaches the socket may know. */
#ifndef TQ_LIVE_SURVEY_SURVEYOR_H
#define TQ_LIVE_SURVEY_SURVEYOR_H

#include "core/base/error.h"

/* Answers the calls of a channel (live/channel.h) until it closes. Returns 0, or -1 with `err`
 * filled. */
int tq_surveyor_run(const char *state_folder, int answering_fd, struct tq_error *err);

#endif
