#include "workloads/json_file.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "config/tree.h"

/* Follows the nesting of a document, byte by byte. */
struct nesting {
    int depth;
    bool in_text, after_backslash;
};

static void follow(struct nesting *nesting, char byte)
{
    if (nesting->after_backslash)
        nesting->after_backslash = false;
    else if (byte == '"')
        nesting->in_text = !nesting->in_text;
    else if (nesting->in_text)
        nesting->after_backslash = byte == '\\';
    else
        nesting->depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
}

static struct tq_span without_mark(struct tq_span bytes)
{
    bool has_mark = bytes.length >= 3 && memcmp(bytes.text, "\xef\xbb\xbf", 3) == 0;
    return tq_span_after(bytes, has_mark ? 3 : 0);
}

static bool starts_with_key(struct tq_span rest, const char *key)
{
    size_t length = strlen(key);
    if (rest.length <= length || memcmp(rest.text, key, length) != 0 || rest.text[length] != '"')
        return false;
    rest = tq_span_after(rest, length + 1);
    while (rest.length > 0 && strchr(" \t\n", *rest.text))
        rest = tq_span_after(rest, 1);
    return rest.length > 0 && *rest.text == ':';
}

bool tq_json_head_has_key(struct tq_span head, int depth, const char *key)
{
    struct nesting nesting = { 0 };
    head = without_mark(head);
    for (size_t at = 0; at < head.length; at++) {
        char byte = head.text[at];
        follow(&nesting, byte);
        if (nesting.depth <= 0 && !strchr(" \t\n", byte))
            return false;
        if (byte == '"' && nesting.in_text && nesting.depth == depth &&
            starts_with_key(tq_span_after(head, at + 1), key))
            return true;
    }
    return false;
}

struct source {
    struct tq_input *input;
    struct tq_error *err;
    struct tq_span unread;
    struct nesting nesting;
    bool has_begun, has_failed;
};

static size_t give_bytes(void *buffer, size_t room, void *self)
{
    struct source *source = self;
    while (source->unread.length == 0) {
        int status = tq_input_next_bytes(source->input, &source->unread, source->err);
        source->has_failed = status < 0;
        if (status <= 0)
            return (size_t)status;
        if (!source->has_begun)
            source->unread = without_mark(source->unread);
        source->has_begun = true;
    }
    size_t size = source->unread.length < room ? source->unread.length : room;
    for (size_t at = 0; at < size; at++) {
        follow(&source->nesting, source->unread.text[at]);
        if (source->nesting.depth > TQ_MAX_TREE_DEPTH) {
            source->has_failed = true;
            return (size_t)tq_bad_input(source->err, "JSON may be nested at most %d deep",
                                        TQ_MAX_TREE_DEPTH);
        }
    }
    memcpy(buffer, source->unread.text, size);
    source->unread = tq_span_after(source->unread, size);
    return size;
}

int tq_json_file_read(struct tq_input *input,
                      int (*read)(json_t *root, struct tq_trace *trace, struct tq_error *err),
                      struct tq_trace *trace, struct tq_error *err)
{
    struct source source = { .input = input, .err = err };
    json_error_t fault;
    errno = 0; /* jansson mostly takes a failed allocation for bad syntax */
    json_t *root = json_load_callback(give_bytes, &source, 0, &fault);
    int status = source.has_failed ? -1 : 0;
    if (status == 0 && root)
        status = read(root, trace, err);
    else if (status == 0 && errno == ENOMEM)
        status = tq_out_of_memory(err);
    else if (status == 0)
        status = tq_bad_input_at(
            err, NULL, (unsigned long)tq_max(fault.line, 0), "not valid JSON: %s",
            tq_span_excerpt((struct tq_span){ fault.text, strlen(fault.text) }).text);
    json_decref(root);
    return status;
}

int64_t tq_json_thousandths(const json_t *value)
{
    const int64_t most = TQ_NEVER_MS / 2;
    int64_t parsed;
    if (json_is_number(value))
        return llround(
            fmax(fmin(json_number_value(value) * TQ_MILLI, (double)most), -(double)most));
    struct tq_span text = tq_json_span(value);
    return tq_parse_milli(text.text, text.length, &parsed) ? tq_max(tq_min(parsed, most), -most)
                                                           : TQ_NO_TIME;
}

json_t *tq_json_first(const json_t *object, ...)
{
    va_list keys;
    va_start(keys, object);
    json_t *value = NULL;
    for (const char *key; !value && (key = va_arg(keys, const char *));)
        value = json_object_get(object, key);
    va_end(keys);
    return value;
}

struct tq_span tq_json_span(const json_t *value)
{
    return (struct tq_span){ json_is_string(value) ? json_string_value(value) : "",
                             json_string_length(value) };
}
