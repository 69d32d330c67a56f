#include "config/xml_read.h"

#include <expat.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config/utf8.h"

struct reader {
    XML_Parser parser;
    struct tq_arena *arena;
    const char *origin;
    struct tq_error *err;
    bool has_failed;
    unsigned long lines_skipped;
    size_t depth;
    struct tq_xml_element **places[TQ_MAX_TREE_DEPTH + 1]; /* for the next element, by depth */
    struct tq_xml_element *leaf; /* the open element, until it has a child */
    TQ_ARRAY(char) text;         /* of that */
};

static unsigned long line_of(const struct reader *reader)
{
    return reader->lines_skipped + XML_GetCurrentLineNumber(reader->parser);
}

/* With no cause, for lack of memory. */
static void stop(struct reader *reader, const char *cause)
{
    (void)(cause ? tq_bad_input_at(reader->err, reader->origin, line_of(reader), "%s", cause)
                 : tq_out_of_memory(reader->err));
    reader->has_failed = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void open_element(void *self, const char *name, const char **attributes)
{
    struct reader *reader = self;
    if (reader->depth == TQ_MAX_TREE_DEPTH) {
        stop(reader, "XML may be nested at most 64 deep");
        return;
    }
    const char *colon = strrchr(name, ':');
    name = colon ? colon + 1 : name;
    struct tq_xml_element *element = tq_arena_alloc(reader->arena, sizeof *element);
    if (!element || !(element->name = tq_arena_copy(reader->arena, name, strlen(name))) ||
        !(element->attributes = tq_arena_copy_texts(reader->arena, attributes, 0))) {
        stop(reader, NULL);
        return;
    }
    element->line = line_of(reader);
    reader->leaf = element;
    reader->text.count = 0;
    *reader->places[reader->depth] = element;
    reader->places[reader->depth++] = &element->next;
    reader->places[reader->depth] = &element->first_child;
}

static void add_text(void *self, const char *text, int length)
{
    struct reader *reader = self;
    if (!reader->leaf || length <= 0)
        return;
    if (!TQ_RESERVE(reader->text, reader->text.count + (size_t)length)) {
        stop(reader, NULL);
        return;
    }
    memcpy(reader->text.items + reader->text.count, text, (size_t)length);
    reader->text.count += (size_t)length;
}

static void close_element(void *self, const char *name)
{
    struct reader *reader = self;
    (void)name;
    if (reader->leaf && reader->text.count > 0 &&
        !(reader->leaf->text =
              tq_arena_copy(reader->arena, reader->text.items, reader->text.count)))
        stop(reader, NULL);
    reader->leaf = NULL;
    reader->depth -= !reader->has_failed;
}

static void refuse_doctype(void *self, const char *name, const char *system, const char *public,
                           int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    stop(self, "XML with a DOCTYPE is not read, since its entities could name other files");
}

const struct tq_xml_element *tq_xml_read(struct tq_arena *arena, const char *origin,
                                         const char *text, size_t length, struct tq_error *err)
{
    struct tq_xml_element *root = NULL;
    struct reader reader = { .arena = arena, .origin = origin, .err = err, .places = { &root } };
    for (; length > 0 && strchr(" \t\r\n", *text); length--)
        reader.lines_skipped += *text++ == '\n';
    reader.parser = XML_ParserCreate(tq_is_utf8(text, length) ? "UTF-8" : "ISO-8859-1");
    if (!reader.parser) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, open_element, close_element);
    XML_SetCharacterDataHandler(reader.parser, add_text);
    XML_SetStartDoctypeDeclHandler(reader.parser, refuse_doctype);
    bool is_sound = XML_Parse(reader.parser, text, length > INT_MAX ? INT_MAX : (int)length,
                              XML_TRUE) == XML_STATUS_OK;
    if (!is_sound && !reader.has_failed)
        (void)tq_bad_input_at(err, origin, line_of(&reader), "faulty XML: %s",
                              XML_ErrorString(XML_GetErrorCode(reader.parser)));
    XML_ParserFree(reader.parser);
    free(reader.text.items);
    return is_sound ? root : NULL;
}

const char *tq_xml_attribute(const struct tq_xml_element *element, const char *name)
{
    for (const char **pair = element->attributes; *pair; pair += 2)
        if (strcasecmp(pair[0], name) == 0)
            return *pair[1] ? pair[1] : NULL;
    return NULL;
}

const struct tq_xml_element *tq_xml_find(const struct tq_xml_element *element, const char *name)
{
    while (element && strcasecmp(element->name, name) != 0)
        element = element->next;
    return element;
}
