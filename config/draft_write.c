#include "config/draft_write.h"

#include <stdlib.h>
#include <string.h>

#include "config/config.h"
#include "config/draft_store.h"
#include "config/text_stream.h"
#include "config/vocabulary.h"
#include "config/yaml_read.h"

#define MOST_SHOWN 20 /* settings of one cause, on a terminal */

TQ_VOCABULARY(section_order, "nodes", "licences", "queues", "qos", "pools", "policy", "sim",
              "accounts", "users", "reservations", "events")
TQ_VOCABULARY(node_lists, "names", "nodes", "drain", "down", "up", "move")

static void write_omissions(const struct tq_site_draft *draft, const char *margin, size_t most,
                            FILE *out)
{
    char cause_margin[16];
    char setting_margin[16];
    snprintf(cause_margin, sizeof cause_margin, "%s  ", margin);
    snprintf(setting_margin, sizeof setting_margin, "%s      ", margin);
    fprintf(out, "%s%s\n", margin,
            draft->omissions.count ? TQ_OMISSIONS_HEADING
                                   : "Every setting that affects scheduling is honoured.");
    for (size_t cause = 0; cause < draft->causes.texts.count; cause++) {
        tq_draft_write_wrapped(cause_margin, draft->causes.texts.items[cause], out);
        size_t count = 0;
        for (size_t i = 0; i < draft->omissions.count; i++)
            if (draft->omissions.items[i].cause == cause && count++ < most)
                tq_draft_write_wrapped(setting_margin, draft->omissions.items[i].text, out);
        if (count > most)
            fprintf(out, "%sand %zu more, which the site file lists\n", setting_margin,
                    count - most);
    }
}

static const char *list_sources(struct tq_site_draft *draft)
{
    const char *list = "";
    size_t count = draft->sources.texts.count;
    for (size_t i = 0; i < count; i++) {
        const char *path = draft->sources.texts.items[i];
        const char *slash = strrchr(path, '/');
        const char *name = strcmp(path, "-") == 0 ? "standard input" : slash ? slash + 1 : path;
        const char *joint = i == 0 ? " from " : i + 1 == count ? " and " : ", ";
        list = tq_draft_format(draft, "%s%s%s", list, joint, name);
    }
    return list;
}

static void write_paragraph(const char *text, FILE *out)
{
    tq_draft_write_wrapped("# ", text, out);
    fputs("#\n", out);
}

static void write_file(struct tq_site_draft *draft, FILE *out)
{
    write_paragraph(tq_draft_format(draft, "A site for twinq, imported%s.", list_sources(draft)),
                    out);
    if (draft->top->comment)
        write_paragraph(draft->top->comment, out);
    for (size_t i = 0; i < draft->notes.texts.count; i++)
        write_paragraph(draft->notes.texts.items[i], out);
    write_omissions(draft, "# ", SIZE_MAX, out);
    for (size_t i = 0; section_order(i); i++)
        if (tq_draft_find(draft->top, section_order(i)))
            tq_draft_write_section(tq_draft_find(draft->top, section_order(i)), out);
    size_t index;
    for (const struct tq_draft_item *item = draft->top->first; item; item = item->next)
        if (!tq_find_word(section_order, item->key, &index))
            tq_draft_write_section(item, out);
}

static const char *make_text(struct tq_site_draft *draft)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = tq_text_stream_open(&text, &size);
    if (!out)
        return NULL;
    write_file(draft, out);
    bool is_whole = fclose(out) == 0;
    const char *copy = is_whole ? tq_arena_copy(&draft->arena, text, size) : NULL;
    free(text);
    return draft->lacks_memory ? NULL : copy;
}

static int check_loads(struct tq_site_draft *draft, const char *text, struct tq_error *err)
{
    struct tq_error fault;
    const struct tq_value *tree = tq_yaml_read_text(&draft->arena, NULL, text, &fault);
    struct tq_config_sources sources = { .trees = &tree, .tree_count = 1 };
    struct tq_config *config = tree ? tq_config_load(&sources, &fault) : NULL;
    bool loads = config;
    tq_config_destroy(config);
    if (!loads)
        tq_error_fill(err, fault.kind, NULL, 0, "these files make no valid site: %s", fault.cause);
    return loads ? 0 : -1;
}

const char *tq_draft_finish(struct tq_site_draft *draft, struct tq_error *err)
{
    tq_draft_make_classes(draft);
    struct tq_draft_item *sim = tq_draft_section(draft, "sim");
    tq_draft_set(sim, "recorded_jobs", "admit");
    tq_draft_comment(sim, "recorded_jobs",
                     "Jobs that really ran are let past rules that have changed since. To test a "
                     "tighter bound, write judge.");
    tq_draft_comment(draft->top, "nodes",
                     "Like nodes are one class. Raise its count (or its max, if it is off until "
                     "needed) to add nodes, which join its queues; lower it to take away the last "
                     "ones. The ... after the names allows both.");
    size_t index;
    for (size_t i = 0; i < draft->items.count; i++) {
        struct tq_draft_item *item = draft->items.items[i];
        if (item->kind == TQ_DRAFT_NAMES && tq_find_word(node_lists, item->key, &index))
            tq_draft_fold_names(item);
    }
    const char *text = draft->lacks_memory ? NULL : make_text(draft);
    if (!text) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    return check_loads(draft, text, err) == 0 ? text : NULL;
}

static size_t count_entries(const struct tq_site_draft *draft, const char *key)
{
    const struct tq_draft_item *section = tq_draft_find(draft->top, key);
    size_t count = 0;
    for (const struct tq_draft_item *item = section ? section->first : NULL; item;
         item = item->next)
        count += item->kind != TQ_DRAFT_REMOVED;
    return count;
}

static void write_contents(const struct tq_site_draft *draft, FILE *out)
{
    static const char *const sections[][2] = { { "queues", "queue" },
                                               { "qos", "QOS level" },
                                               { "accounts", "account" },
                                               { "reservations", "reservation" },
                                               { "events", "event" } };
    char line[512];
    size_t classes = count_entries(draft, "nodes");
    int length =
        snprintf(line, sizeof line, "Imported %zu node%s in %zu class%s", draft->nodes.count,
                 draft->nodes.count == 1 ? "" : "s", classes, classes == 1 ? "" : "es");
    for (size_t i = 0; i < TQ_COUNT_OF(sections); i++) {
        size_t count = count_entries(draft, sections[i][0]);
        if (count)
            length += snprintf(line + length, sizeof line - (size_t)length, ", %zu %s%s", count,
                               sections[i][1], count == 1 ? "" : "s");
    }
    snprintf(line + length, sizeof line - (size_t)length, ".");
    tq_draft_write_wrapped("", line, out);
}

void tq_draft_report(const struct tq_site_draft *draft, FILE *out)
{
    write_contents(draft, out);
    for (size_t i = 0; i < draft->notes.texts.count; i++) {
        fputc('\n', out);
        tq_draft_write_wrapped("", draft->notes.texts.items[i], out);
    }
    fputc('\n', out);
    write_omissions(draft, "", MOST_SHOWN, out);
}
