/* The programs that a vnode needs, such as bwrap and sshd. Each dies with twinq-vnode. */
#ifndef TQ_LIVE_VNODE_HELPER_H
#define TQ_LIVE_VNODE_HELPER_H

#include "live/vnode/vnode.h"

struct tq_helper {
    const char *const *words;     /* the first is a path */
    const char *const *variables; /* NULL for none */
    int input, output;            /* or 0 for no input, and for output to its log */
    const char *log;              /* a path; NULL for one that is named after the program */
    /* May be NULL. It is called in the new process, and returns false with errno set. */
    bool (*prepare)(const struct tq_vnode *vnode);
};

/* The job's PATH, and then where systems keep programs. */
char *tq_helper_folders(void);

/* In those folders. NULL if it is nowhere. */
const char *tq_helper_find(const char *name);

/* The same, but it gives up, naming `what_needs` it and Debian's `package`. */
const char *tq_helper_need(const char *name, const char *what_needs, const char *package);

/* It runs in the vnode's own folder, and writes to a log there. Returns its id, or -1 with errno
 * set. */
pid_t tq_helper_start(const struct tq_vnode *vnode, const struct tq_helper *helper);

/* Waits for it, and returns what it wrote. Gives up if it fails. */
char *tq_helper_run(const struct tq_vnode *vnode, const struct tq_helper *helper);

/* The end of what the helper with that path wrote, as one line. */
const char *tq_helper_last_words(const struct tq_vnode *vnode, const char *path);

#endif
