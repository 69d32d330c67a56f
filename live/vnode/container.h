/* The programs that give a vnode its view of the files. Each function adds the program, and all of
 * its words that come before the command, and adds to `view` what its kind of image needs. */
#ifndef TQ_LIVE_VNODE_CONTAINER_H
#define TQ_LIVE_VNODE_CONTAINER_H

#include "live/vnode/view.h"

/* For a root folder, or for the machine's own. */
void tq_bubblewrap_words(const struct tq_vnode *vnode, tq_view *view, tq_words *words);

void tq_apptainer_words(const struct tq_vnode *vnode, tq_view *view, tq_words *words);

#endif
