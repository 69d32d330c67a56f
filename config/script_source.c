#include "config/script_source.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/script.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SAVE_AS_UTF8 "this is not plain UTF-8 text; save it as UTF-8"

size_t tq_script_line_length(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    length += text[length] == '\r';
    return length + (text[length] == '\n');
}

static int check_bytes(const char *bytes, size_t size, struct tq_error *err)
{
    if (size > TQ_MAX_SCRIPT_BYTES)
        return tq_bad_input(err, "a script may be at most 4 MiB long");
    if (size > 0 && bytes[0] == '\033')
        return tq_bad_input_at(err, NULL, 1, "this is compiled Lua; give the script's text");
    return memchr(bytes, '\0', size) ? tq_bad_input_at(err, NULL, 1, SAVE_AS_UTF8) : 0;
}

static int check_encoding(const char *text, struct tq_error *err)
{
    size_t length;
    for (unsigned long line = 1; (length = tq_script_line_length(text)); line++, text += length) {
        json_t *checked = json_stringn(text, length);
        if (!checked)
            return tq_bad_input_at(err, NULL, line, SAVE_AS_UTF8);
        json_decref(checked);
    }
    return 0;
}

char *tq_script_copy_source(const char *bytes, size_t size, struct tq_error *err)
{
    if (check_bytes(bytes, size, err) < 0)
        return NULL;
    size_t mark = strlen(BYTE_ORDER_MARK);
    size_t skipped = size >= mark && memcmp(bytes, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    char *text = strndup(bytes + skipped, size - skipped);
    if ((text ? check_encoding(text, err) : tq_out_of_memory(err)) < 0) {
        free(text);
        return NULL;
    }
    /* The lua command skips such a first line, but the library does not. */
    if (strncmp(text, "#!", 2) == 0)
        text[0] = text[1] = '-';
    return text;
}

/* Reads a byte more than a script may have. */
static int read_file(const char *path, char *bytes, size_t *size, struct tq_error *err)
{
    FILE *file = fopen(path, "rb");
    if (file)
        *size = fread(bytes, 1, TQ_MAX_SCRIPT_BYTES + 1, file);
    int status = !file || ferror(file) ? tq_bad_input(err, "cannot read: %s", strerror(errno)) : 0;
    if (file)
        fclose(file);
    return status;
}

char *tq_script_read_source(const char *path, struct tq_error *err)
{
    char *bytes = malloc(TQ_MAX_SCRIPT_BYTES + 1);
    size_t size = 0;
    int status = bytes ? read_file(path, bytes, &size, err) : tq_out_of_memory(err);
    char *text = status < 0 ? NULL : tq_script_copy_source(bytes, size, err);
    free(bytes);
    return text;
}
