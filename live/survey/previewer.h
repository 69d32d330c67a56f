/* The process that keeps the core's state at hand for previews, each of which a child works out. */
#ifndef TQ_LIVE_SURVEY_PREVIEWER_H
#define TQ_LIVE_SURVEY_PREVIEWER_H

/* Answers the calls of a channel by tq_preview, until it closes. */
void tq_previewer_run(const char *state_folder, int answering_fd);

#endif
