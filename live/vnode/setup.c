#include "live/vnode/setup.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "live/paths.h"
#include "live/vnode/channel.h"
#include "live/vnode/container.h"
#include "live/vnode/disk.h"
#include "live/vnode/helper.h"
#include "live/vnode/kit.h"
#include "live/vnode/namespaces.h"
#include "live/vnode/ssh_client.h"

/* That daemon would answer from the machine's own hosts and users. */
#define NAME_CACHE_FOLDER "/var/run/nscd"

static void take_name(const struct tq_vnode *vnode)
{
    const char *name = tq_vnode_text(TQ_HOST_PREFIX "%" PRIu32, vnode->number);
    tq_vnode_insist(sethostname(name, strlen(name)) == 0 && setenv("HOSTNAME", name, 1) == 0 &&
                        setenv("TWINQ_SCRATCH", vnode->scratch, 1) == 0,
                    "take the name", name);
    if (access(NAME_CACHE_FOLDER, F_OK) == 0)
        tq_mount_memory(NAME_CACHE_FOLDER, NULL);
}

static void mount_buckets(const struct tq_vnode *vnode, struct tq_vnode_parts *parts, tq_view *view)
{
    const char *folder = tq_vnode_text("%s/buckets", vnode->own);
    parts->buckets = tq_buckets_mount(vnode, folder);
    tq_view_add_buckets(view, vnode, folder);
}

/* Apptainer has settings among the job's variables. It may unpack the image, which is not to count
 * against the job's disk. */
static const char *const *variables_for_apptainer(const struct tq_vnode *vnode)
{
    static tq_words variables;
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "TMPDIR=", strlen("TMPDIR=")) != 0)
            tq_vnode_words_add(&variables, *variable, NULL);
    tq_vnode_words_add(&variables, tq_vnode_text("TMPDIR=%s", vnode->own), NULL);
    return variables.items;
}

static void start_agent(const struct tq_vnode *vnode, struct tq_vnode_parts *parts, tq_view *view,
                        const tq_words *self)
{
    tq_words words = { 0 };
    int links[2];
    if (vnode->is_image_file)
        tq_apptainer_words(vnode, view, &words);
    else
        tq_bubblewrap_words(vnode, view, &words);
    for (size_t i = 0; i < self->count; i++)
        tq_vnode_words_add(&words, self->items[i], NULL);
    tq_vnode_words_add(&words, "agent", NULL);
    parts->container = words.items[0];
    tq_vnode_insist(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, links) == 0, "run",
                    parts->container);
    const struct tq_letter letter = {
        .kind = TQ_LETTER_SETTLE,
        .files = { tq_pack_texts(vnode->directory, (const char *const *)environ),
                   parts->gate.door },
        .file_count = vnode->is_host ? 2 : 1,
    };
    const struct tq_helper container = {
        .words = words.items,
        .variables = vnode->is_image_file ? variables_for_apptainer(vnode) : NULL,
        .input = links[1],
    };
    tq_vnode_insist(tq_letter_send(links[0], &letter) &&
                        (parts->container_pid = tq_helper_start(vnode, &container)) > 0,
                    "run", parts->container);
    parts->agent = links[0];
    close(links[1]);
    tq_letter_close_files(&letter);
    free(words.items);
}

void tq_vnode_set_up(const struct tq_vnode *vnode, struct tq_vnode_parts *parts)
{
    char program[PATH_MAX];
    tq_words self = { 0 };
    tq_view view = { 0 };
    *parts = (struct tq_vnode_parts){ 0 };
    tq_vnode_insist(tq_program_path(program, "twinq-vnode"), "find", "twinq-vnode");
    tq_enter_namespaces();
    mount_buckets(vnode, parts, &view);
    if (vnode->is_host)
        tq_kit_open(vnode);
    tq_kit_carry(vnode, program, &self);
    if (vnode->is_host) {
        tq_gate_open(&parts->gate, vnode, program);
        tq_ssh_client_equip(vnode, &self);
        take_name(vnode);
        tq_write_hosts(vnode);
        tq_view_add_host(&view, vnode, tq_disk_open(vnode));
    }
    start_agent(vnode, parts, &view, &self);
    free(self.items);
    free(view.items);
}
