/* A draft's items as YAML. libyaml writes no comments, so the layout is made here. */
#include <ctype.h>
#include <string.h>

#include "config/config.h"
#include "config/draft_store.h"
#include "config/utf8.h"
#include "config/yaml_read.h"

#define COMMENT_COLUMNS 80
#define LINE_COLUMNS 100

/* The bytes of the character at `text`, or 0 if it is not UTF-8, is a control, breaks a line or
 * turns the direction of writing. */
static size_t plain_size(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] != 0x7f;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (strnlen(text, size) != size || !tq_is_utf8(text, size))
        return 0;
    bool is_odd = (bytes[0] == 0xc2 && bytes[1] < 0xa0) ||
                  (bytes[0] == 0xe2 && bytes[1] == 0x80 && bytes[2] >= 0xa8 && bytes[2] <= 0xae) ||
                  (bytes[0] == 0xef && bytes[1] == 0xbf && bytes[2] >= 0xbe) ||
                  strncmp(text, "\xef\xbb\xbf", 3) == 0;
    return is_odd ? 0 : size;
}

static void write_plainly(const char *text, const char *end, FILE *out)
{
    for (size_t size; text < end; text += size ? size : 1) {
        size = plain_size(text);
        fwrite(size ? text : "?", 1, size ? size : 1, out);
    }
}

/* Where a line of `room` bytes ends: at a space, else after a comma, else at the next of those. */
static const char *find_break(const char *text, size_t room)
{
    size_t length = strcspn(text, "\n");
    if (length <= room)
        return text + length;
    const char *space = memrchr(text + 1, ' ', room);
    const char *comma = memrchr(text, ',', room);
    if (space && (!comma || strcspn(space + 1, " \n") <= room))
        return space;
    return comma ? comma + 1 : text + room + strcspn(text + room, " \n");
}

void tq_draft_write_wrapped(const char *margin, const char *text, FILE *out)
{
    size_t room = COMMENT_COLUMNS - strlen(margin);
    while (*text) {
        const char *end = find_break(text, room);
        fputs(margin, out);
        write_plainly(text, end, out);
        fputc('\n', out);
        text = end + strspn(end, " \n");
    }
}

static bool may_be_bare(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) ||
           (text[length] && strchr("_-.+/|", text[length])) ||
           (text[length] == ':' && isdigit((unsigned char)text[length + 1])))
        length++;
    bool starts_well = isalnum((unsigned char)text[*text == '-']) || *text == '_';
    return (starts_well || strcmp(text, TQ_MORE_NAMES) == 0) && !text[length] &&
           !tq_yaml_is_null(text);
}

/* Gives the columns that it takes. With no `out` it only counts, and so do those below. */
static size_t put(const char *text, FILE *out)
{
    if (out)
        fputs(text, out);
    return strlen(text);
}

static size_t put_text(const char *text, FILE *out)
{
    if (may_be_bare(text))
        return put(text, out);
    size_t width = put("\"", out);
    for (size_t size; *text; text += size ? size : 1) {
        char piece[8];
        size = plain_size(text);
        if (size)
            snprintf(piece, sizeof piece, "%s%.*s", strchr("\"\\", *text) ? "\\" : "", (int)size,
                     text);
        else
            snprintf(piece, sizeof piece, "\\x%02x", (unsigned char)*text);
        width += put(piece, out);
    }
    return width + put("\"", out);
}

/* A queue, an account or a member counts even if it has no keys. */
static bool is_named_entry(const struct tq_draft_item *item)
{
    const struct tq_draft_item *parent = item->parent;
    if (!item->key || !parent->key)
        return false;
    if (parent->parent->parent)
        return strcmp(parent->key, "users") == 0;
    return strcmp(parent->key, "policy") != 0 && strcmp(parent->key, "sim") != 0;
}

static bool is_shown(const struct tq_draft_item *item);

/* The first that is shown from this one on. */
static const struct tq_draft_item *shown(const struct tq_draft_item *item)
{
    while (item && !is_shown(item))
        item = item->next;
    return item;
}

static bool is_shown(const struct tq_draft_item *item)
{
    if (item->kind == TQ_DRAFT_REMOVED || item->kind == TQ_DRAFT_TEXT)
        return item->kind == TQ_DRAFT_TEXT;
    return shown(item->first) || (item->kind == TQ_DRAFT_MAP && is_named_entry(item));
}

static size_t put_flow(const struct tq_draft_item *item, FILE *out)
{
    if (item->kind == TQ_DRAFT_TEXT)
        return put_text(item->text, out);
    const struct tq_draft_item *first = shown(item->first);
    if (item->kind == TQ_DRAFT_NAMES && !shown(first->next))
        return put_text(first->key, out);
    bool is_map = item->kind == TQ_DRAFT_MAP;
    size_t width = put(is_map ? "{" : "[", out);
    for (const struct tq_draft_item *child = first; child; child = shown(child->next)) {
        /* A comment needs a line of its own. */
        width += child->comment ? LINE_COLUMNS : 0;
        width += put(child == first ? "" : ", ", out);
        if (child->key)
            width += put_text(child->key, out);
        width += put(is_map ? ": " : "", out);
        if (item->kind != TQ_DRAFT_NAMES)
            width += put_flow(child, out);
    }
    return width + put(is_map ? "}" : "]", out);
}

static void write_long_names(const struct tq_draft_item *item, size_t start, FILE *out)
{
    size_t column = start + put("[", out);
    const struct tq_draft_item *first = shown(item->first);
    for (const struct tq_draft_item *name = first; name; name = shown(name->next)) {
        if (name != first && column + put_text(name->key, NULL) + 3 > LINE_COLUMNS) {
            column = start + 1;
            fprintf(out, ",\n%*s", (int)column, "");
        } else if (name != first) {
            column += put(", ", out);
        }
        column += put_text(name->key, out);
    }
    fputs("]\n", out);
}

static void write_comment(const struct tq_draft_item *item, int indent, FILE *out)
{
    char margin[32];
    snprintf(margin, sizeof margin, "%*s# ", indent, "");
    if (item->comment)
        tq_draft_write_wrapped(margin, item->comment, out);
}

static void write_entry(const struct tq_draft_item *item, int indent, FILE *out);

static void write_block(const struct tq_draft_item *item, int indent, FILE *out)
{
    const struct tq_draft_item *first = shown(item->first);
    /* The first key of a map in a list goes on the line of its dash. */
    bool shares_line = !item->key && !first->comment;
    fputs(shares_line ? " " : "\n", out);
    for (const struct tq_draft_item *child = first; child; child = shown(child->next)) {
        write_comment(child, indent, out);
        if (child != first || !shares_line)
            fprintf(out, "%*s", indent, "");
        write_entry(child, indent, out);
    }
}

/* The indentation has been written. */
static void write_entry(const struct tq_draft_item *item, int indent, FILE *out)
{
    size_t column = (size_t)indent + 1 + (item->key ? put_text(item->key, out) : 0);
    column += put(item->key ? ":" : "-", out);
    bool is_nested = item->kind == TQ_DRAFT_MAP || item->kind == TQ_DRAFT_LIST;
    bool fits = indent && column + put_flow(item, NULL) <= LINE_COLUMNS;
    if (is_nested && shown(item->first) && (!fits || item->kind == TQ_DRAFT_LIST)) {
        write_block(item, indent + 2, out);
        return;
    }
    fputc(' ', out);
    if (item->kind == TQ_DRAFT_NAMES && !fits && shown(shown(item->first)->next)) {
        write_long_names(item, column, out);
        return;
    }
    put_flow(item, out);
    fputc('\n', out);
}

void tq_draft_write_section(const struct tq_draft_item *section, FILE *out)
{
    if (!is_shown(section))
        return;
    fputc('\n', out);
    write_comment(section, 0, out);
    write_entry(section, 0, out);
}
