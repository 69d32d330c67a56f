#include "config/text_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"

struct text_stream {
    TQ_ARRAY(char) bytes;
    bool is_cut;
    char **text;
    size_t *size;
};

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
    struct text_stream *stream = cookie;
    if (stream->is_cut || !TQ_RESERVE(stream->bytes, stream->bytes.count + size + 1)) {
        stream->is_cut = true;
        errno = ENOMEM;
        return 0;
    }
    memcpy(stream->bytes.items + stream->bytes.count, bytes, size);
    stream->bytes.count += size;
    return (ssize_t)size;
}

static int seek_back(void *cookie, off64_t *offset, int whence)
{
    struct text_stream *stream = cookie;
    if (whence != SEEK_SET)
        *offset += (off64_t)stream->bytes.count;
    if ((size_t)*offset > stream->bytes.count)
        return -1;
    stream->bytes.count = (size_t)*offset;
    return 0;
}

static int hand_over(void *cookie)
{
    struct text_stream *stream = cookie;
    bool is_whole = !stream->is_cut && TQ_PUSH(stream->bytes, '\0');
    *stream->text = is_whole ? stream->bytes.items : NULL;
    *stream->size = is_whole ? stream->bytes.count - 1 : 0;
    if (!is_whole)
        free(stream->bytes.items);
    free(stream);
    return is_whole ? 0 : EOF;
}

FILE *tq_text_stream_open(char **text, size_t *size)
{
    static const cookie_io_functions_t functions = { .write = write_bytes,
                                                     .seek = seek_back,
                                                     .close = hand_over };
    struct text_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return NULL;
    stream->text = text;
    stream->size = size;
    FILE *file = fopencookie(stream, "w", functions);
    if (!file)
        free(stream);
    return file;
}
