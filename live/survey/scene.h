/* The site and the core's state, as the store has them at one moment. */
#ifndef TQ_LIVE_SURVEY_SCENE_H
#define TQ_LIVE_SURVEY_SCENE_H

#include "live/deployment.h"
#include "live/state_pieces.h"

/* Start from zero. */
struct tq_scene {
    char *texts; /* between the two steps: the store's rows, each ended by a NUL */
    size_t size;
    int64_t copied_ms;
    struct tq_deployment *deployment;
    struct tq_state_assembly assembly; /* its state's time is when it was copied */
};

/* It takes two steps, since no checkpoint of the store can finish while the first lasts. Each
 * returns 0, or -1 with `err` filled. */
int tq_scene_copy(struct tq_scene *scene, const char *state_folder, bool with_jobs,
                  struct tq_error *err);
int tq_scene_read(struct tq_scene *scene, struct tq_error *err);

/* Leaves it zeroed. */
void tq_scene_free(struct tq_scene *scene);

#endif
