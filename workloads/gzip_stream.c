#include "workloads/gzip_stream.h"

#include <limits.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define DEFAULT_MEMORY_LEVEL 8

struct gzip_stream {
    z_stream zlib;
    FILE *out;
};

static int compress_pending(struct gzip_stream *stream, int flush)
{
    unsigned char packed[1 << 15];
    do {
        stream->zlib.next_out = packed;
        stream->zlib.avail_out = sizeof packed;
        deflate(&stream->zlib, flush); /* fails only if misused */
        size_t size = sizeof packed - stream->zlib.avail_out;
        if (fwrite(packed, 1, size, stream->out) != size)
            return -1;
    } while (stream->zlib.avail_out == 0);
    return 0;
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
    struct gzip_stream *stream = cookie;
    stream->zlib.next_in = (const unsigned char *)bytes;
    stream->zlib.avail_in = (uInt)size;
    return size <= UINT_MAX && compress_pending(stream, Z_NO_FLUSH) == 0 ? (ssize_t)size : 0;
}

static void destroy(struct gzip_stream *stream)
{
    deflateEnd(&stream->zlib);
    free(stream);
}

static int close_stream(void *cookie)
{
    struct gzip_stream *stream = cookie;
    stream->zlib.avail_in = 0;
    int status = compress_pending(stream, Z_FINISH);
    destroy(stream);
    return status;
}

FILE *tq_gzip_stream_open(FILE *out)
{
    struct gzip_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return NULL;
    stream->out = out;
    FILE *file = NULL;
    if (deflateInit2(&stream->zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
        file = fopencookie(stream, "w",
                           (cookie_io_functions_t){ .write = write_bytes, .close = close_stream });
    if (!file)
        destroy(stream);
    return file;
}
