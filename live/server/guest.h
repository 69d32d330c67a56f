/* What the files of live/server/adoption.h share. */
#ifndef TQ_LIVE_SERVER_GUEST_H
#define TQ_LIVE_SERVER_GUEST_H

#include <stdio.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/units.h"
#include "live/cluster/sight.h"
#include "live/server/links.h"
#include "live/server/server.h"

#define TQ_HANDED_BACK "handed back to Slurm"

struct tq_adoption {
    json_t *links;
    json_t *standings; /* by job, until an event tells of it */
    int64_t last_event;
    uint64_t generation;                /* of the deployment, plus one, at the last listing */
    bool is_site_new, has_job_finished; /* since then */
    int64_t handed_back_ms;
    int64_t reminder_ms; /* when to tell of stranded jobs; 0 while there are none */
};

/* One listing on its way through. */
struct tq_review {
    struct tq_server *server;
    struct tq_adoption *adoption;
    struct tq_slurm_sight *sight;
    struct tq_slurm_inquiry inquiry;
    json_t *let_through; /* by array: how many members run, or may */
    size_t stranded;     /* still held for twinq, though all is handed back */
    size_t readings;     /* of terms */
};

/* One of its jobs. */
struct tq_guest {
    struct tq_review *review;
    struct tq_server *server;
    const struct tq_slurm_listed_job *job;
    struct tq_slurm_mark mark;
    json_t *link; /* NULL if it has none yet */
    bool is_link_changed;
};

/* guest.c */

/* Its id here, or 0. */
uint64_t tq_guest_id(const struct tq_guest *guest);

/* As tq_link_standing; NULL if it has no job here. Valid until that job changes. */
const json_t *tq_guest_standing(const struct tq_guest *guest);
void tq_guest_forget_standing(struct tq_guest *guest);

bool tq_guest_is_under_way(const struct tq_guest *guest);

/* Sets a key of its link, which it makes if need be. Takes over `value`; NULL removes the key. */
void tq_guest_note(struct tq_guest *guest, const char *key, json_t *value);
void tq_guest_note_text(struct tq_guest *guest, const char *key, const char *text);
void tq_guest_unlink(struct tq_guest *guest);

/* Cancels its job here, if that is unfinished. */
void tq_guest_cancel(struct tq_guest *guest, const char *cause);

/* guest_stages.c */

/* Compares the two sides, and takes the steps that are missing. */
void tq_guest_follow(struct tq_guest *guest);

/* guest_terms.c */

/* For one that waits: submits it, or follows a change of its request. False if that is put off. */
bool tq_guest_follow_terms(struct tq_guest *guest);

/* Whichever side has changed its limit, the other follows. */
void tq_guest_follow_limit(struct tq_guest *guest);

/* For one that has begun without the core: gives it an attempt on its nodes. False if it cannot. */
bool tq_guest_take_over(struct tq_guest *guest);

/* guest_holds.c */

/* Whether it takes one of the places that its array's throttle allows. */
bool tq_guest_is_let_through(const struct tq_guest *guest);

/* Why the core must not start a waiting one, or NULL. Valid until the next call. */
const char *tq_guest_find_gate(struct tq_guest *guest, bool was_let_through);

/* NULL lifts it. */
void tq_guest_set_gate(struct tq_guest *guest, const char *gate);

/* Those that Slurm was asked for, and releases too. */
void tq_guest_take_up_holds(struct tq_guest *guest);

/* Has Slurm show how it stands here. */
void tq_guest_write_mark(struct tq_guest *guest);

#endif
