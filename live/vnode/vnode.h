/* The state of twinq-vnode as it looks after one vnode, and what its parts share.
 *
 * It has a mount namespace of its own, so nothing that it mounts can outlast it, and its helpers
 * die with it. So the parts that set a vnode up have nothing to undo: they give up, which exits. */
#ifndef TQ_LIVE_VNODE_VNODE_H
#define TQ_LIVE_VNODE_VNODE_H

#include <jansson.h>
#include <stdint.h>
#include <sys/types.h>

#include "core/base/array.h"
#include "core/base/error.h"

typedef TQ_ARRAY(const char *) tq_words;

struct tq_vnode {
    const json_t *plan;  /* see live/vnode_plan.h */
    const char *command; /* empty if it has none */
    uint32_t number, count;
    bool is_host;
    bool is_loose;         /* it waits for no other */
    const char *address;   /* of this machine, or NULL if all vnodes are on it */
    const char *directory; /* the working folder, with no link in it */
    const char *scratch;   /* the job's */
    const char *attempt;   /* the attempt's folder */
    const char *meeting;   /* see live/vnode/meeting.h */
    const char *own;       /* a folder for this vnode alone */
    const char *image;     /* its path, or NULL */
    bool is_image_file;    /* and so Apptainer's */
};

/* Reads the plan from the variables, and makes the folders. */
void tq_vnode_open(struct tq_vnode *vnode, const char *command);

/* Makes that the attempt's message, and exits. */
_Noreturn void tq_vnode_give_up(const char *format, ...) TQ_PRINTF(1, 2);

/* Gives up unless `is_done`, saying that it cannot do that, and what errno says. */
void tq_vnode_insist(bool is_done, const char *deed, const char *object);

/* It lasts as long as the process. */
char *tq_vnode_text(const char *format, ...) TQ_PRINTF(1, 2);

/* The path, with the job's HOME for a leading ~. */
const char *tq_vnode_from_home(const char *path);

/* Appends words, up to a NULL. A NULL that does not count stays at the end. */
void tq_vnode_words_add(tq_words *words, ...) __attribute__((sentinel));

/* Makes a folder and all above it. Returns `path`. */
const char *tq_vnode_make_folder(const char *path);

/* Replaces what a file holds, in place. Returns `path`. */
const char *tq_vnode_write(const char *path, const char *text, mode_t mode);

/* All of a file, or an empty text if it cannot be read. It lasts as long as the process. */
char *tq_vnode_read(const char *path);

#endif
