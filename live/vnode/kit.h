/* A host's kit: its keys, its settings for ssh, and the programs that an image may lack. It lies in
 * memory, where only this vnode sees it, and inside the vnode it takes the place of /etc/ssh. */
#ifndef TQ_LIVE_VNODE_KIT_H
#define TQ_LIVE_VNODE_KIT_H

#include "live/vnode/vnode.h"

#define TQ_KIT_INSIDE "/etc/ssh"

/* Names within the kit */
#define TQ_KIT_PROGRAMS "bin"
#define TQ_KIT_MEETING "meeting" /* a link to that folder */
#define TQ_KIT_KNOWN_HOSTS "known_hosts"
#define TQ_KIT_GATE "gate" /* the folder that sshd has for its /etc */
#define TQ_KIT_HOSTS TQ_KIT_GATE "/hosts"
#define TQ_KIT_KEY TQ_KIT_GATE "/key"
#define TQ_KIT_NAME_SERVICES TQ_KIT_GATE "/nsswitch.conf"

void tq_kit_open(const struct tq_vnode *vnode);

/* As twinq-vnode itself sees it. */
const char *tq_kit_path(const struct tq_vnode *vnode, const char *name);

/* Makes one of the machine's programs fit to run inside, and adds the words that do so. For an
 * image it puts the program in the kit, with its libraries and their loader. */
void tq_kit_carry(const struct tq_vnode *vnode, const char *path, tq_words *words);

/* Adds a script to the kit's programs that runs `words`, `options` and its own arguments. `options`
 * is text for a shell. Returns the script's path outside. */
const char *tq_kit_add_script(const struct tq_vnode *vnode, const char *name, const tq_words *words,
                              const char *options);

/* Both of those for a program, under its own name. */
const char *tq_kit_add_program(const struct tq_vnode *vnode, const char *path, const char *options);

#endif
