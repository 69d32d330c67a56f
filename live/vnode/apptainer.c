/* Apptainer itself gives an image its devices and its name servers. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/vnode/container.h"
#include "live/vnode/helper.h"

/* --mount takes a line of CSV. */
static const char *with_quotes_doubled(const char *text)
{
    const char *quote = strchr(text, '"');
    return quote ? tq_vnode_text("%.*s\"\"%s", (int)(quote - text), text,
                                 with_quotes_doubled(quote + 1))
                 : text;
}

void tq_apptainer_words(const struct tq_vnode *vnode, tq_view *view, tq_words *words)
{
    const char *gpus = getenv("CUDA_VISIBLE_DEVICES");
    tq_vnode_words_add(words, tq_helper_need("apptainer", "an image file", "Apptainer"), "--silent",
                       "exec", "--userns", "--cleanenv", "--no-mount=home,cwd,tmp,/etc/hosts",
                       "--pwd=/", NULL);
    if (access("/dev/fuse", R_OK | W_OK) != 0)
        tq_vnode_words_add(words, "--unsquash", NULL);
    if (gpus && *gpus)
        tq_vnode_words_add(words, "--nv", NULL);
    /* Apptainer would add the owner only to a list that the image has, and ssh needs an account. */
    tq_view_add_accounts(view, vnode,
                         "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
                         "root:x:0:\nnogroup:x:65534:\n");
    tq_view_make_mount_points(view);
    for (size_t i = 0; i < view->count; i++) {
        const struct tq_bind *bind = &view->items[i];
        tq_vnode_words_add(words,
                           tq_vnode_text("--mount=type=bind,\"src=%s\",\"dst=%s\"%s",
                                         with_quotes_doubled(bind->source),
                                         with_quotes_doubled(bind->target),
                                         bind->is_read_only ? ",ro" : ""),
                           NULL);
    }
    tq_vnode_words_add(words, vnode->image, NULL);
}
