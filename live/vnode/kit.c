#include "live/vnode/kit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/vnode/helper.h"
#include "live/vnode/namespaces.h"

#define LIBRARIES "lib"

const char *tq_kit_path(const struct tq_vnode *vnode, const char *name)
{
    return tq_vnode_text("%s/kit/%s", vnode->own, name);
}

void tq_kit_open(const struct tq_vnode *vnode)
{
    static const char *const folders[] = { TQ_KIT_PROGRAMS, TQ_KIT_GATE, LIBRARIES };
    tq_mount_memory(tq_vnode_make_folder(tq_kit_path(vnode, "")), "mode=700");
    for (size_t i = 0; i < TQ_COUNT_OF(folders); i++)
        tq_vnode_make_folder(tq_kit_path(vnode, folders[i]));
    const char *link = tq_kit_path(vnode, TQ_KIT_MEETING);
    tq_vnode_insist(symlink(vnode->meeting, link) == 0, "make", link);
    tq_vnode_write(tq_kit_path(vnode, TQ_KIT_NAME_SERVICES),
                   "passwd: files\ngroup: files\nshadow: files\nhosts: files dns\n", 0644);
}

/* Returns its path inside. */
static const char *carry_file(const struct tq_vnode *vnode, const char *path)
{
    const char *name = tq_vnode_text(LIBRARIES "/%s", basename(path));
    const char *target = tq_kit_path(vnode, name);
    if (access(target, F_OK) != 0)
        tq_mount_bind(path, tq_vnode_write(target, "", 0600));
    return tq_vnode_text(TQ_KIT_INSIDE "/%s", name);
}

/* The loader lists a library as "NAME => PATH (ADDRESS)", and itself as "PATH (ADDRESS)". Returns
 * its own path inside, or NULL if the program is static. */
static const char *carry_libraries(const struct tq_vnode *vnode, const char *program)
{
    const char *variables[] = { "LD_TRACE_LOADED_OBJECTS=1", NULL };
    const char *words[] = { program, NULL }, *loader = NULL;
    char *lines =
        tq_helper_run(vnode, &(struct tq_helper){ .words = words, .variables = variables });
    for (char *line; (line = strsep(&lines, "\n"));) {
        char *arrow = strstr(line, " => /"), *end = strstr(line, " (0x");
        const char *path = strchr(arrow ? arrow : line, '/');
        if (!path || !end)
            continue;
        *end = 0;
        const char *inside = carry_file(vnode, path);
        loader = line[strspn(line, " \t")] == '/' ? inside : loader;
    }
    return loader;
}

void tq_kit_carry(const struct tq_vnode *vnode, const char *path, tq_words *words)
{
    const char *loader = vnode->image ? carry_libraries(vnode, path) : NULL;
    if (loader)
        tq_vnode_words_add(words, loader, "--library-path", TQ_KIT_INSIDE "/" LIBRARIES, NULL);
    tq_vnode_words_add(words, vnode->image ? carry_file(vnode, path) : path, NULL);
}

static const char *quoted(const char *word)
{
    const char *quote = strchr(word, '\'');
    return quote ? tq_vnode_text("'%.*s'\\'%s", (int)(quote - word), word, quoted(quote + 1))
                 : tq_vnode_text("'%s'", word);
}

const char *tq_kit_add_script(const struct tq_vnode *vnode, const char *name, const tq_words *words,
                              const char *options)
{
    const char *text = "#!/bin/sh\nexec";
    for (size_t i = 0; i < words->count; i++)
        text = tq_vnode_text("%s %s", text, quoted(words->items[i]));
    return tq_vnode_write(tq_kit_path(vnode, tq_vnode_text(TQ_KIT_PROGRAMS "/%s", name)),
                          tq_vnode_text("%s %s \"$@\"\n", text, options), 0700);
}

const char *tq_kit_add_program(const struct tq_vnode *vnode, const char *path, const char *options)
{
    tq_words words = { 0 };
    tq_kit_carry(vnode, path, &words);
    const char *script = tq_kit_add_script(vnode, basename(path), &words, options);
    free(words.items);
    return script;
}
