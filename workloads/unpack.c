#include "workloads/unpack.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* No text starts with it, so it marks even a file that is cut off after one byte. */
#define GZIP_FIRST_BYTE 0x1f
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

struct tq_unpacker {
    FILE *file;
    bool is_gzip;
    bool is_between_members; /* the only place where a gzip file may end */
    z_stream zlib;
    unsigned char packed[32 << 10];
};

static int read_file(FILE *file, void *block, int size, struct tq_error *err)
{
    size_t got = fread(block, 1, (size_t)size, file);
    return ferror(file) ? tq_bad_input(err, "%s", strerror(errno)) : (int)got;
}

static FILE *open_stream(const char *path, const char *text)
{
    if (text)
        return fmemopen((char *)text, strlen(text), "r");
    return strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
}

static int start(struct tq_unpacker *unpacker, const char *path, const char *text,
                 struct tq_error *err)
{
    unpacker->file = open_stream(path, text);
    if (!unpacker->file)
        return tq_bad_input(err, "%s", strerror(errno));
    unpacker->is_gzip = ungetc(getc(unpacker->file), unpacker->file) == GZIP_FIRST_BYTE;
    if (unpacker->is_gzip && inflateInit2(&unpacker->zlib, GZIP_WINDOW_BITS) != Z_OK)
        return tq_out_of_memory(err);
    return 0;
}

struct tq_unpacker *tq_unpacker_open(const char *path, const char *text, struct tq_error *err)
{
    struct tq_unpacker *unpacker = calloc(1, sizeof *unpacker);
    if ((unpacker ? start(unpacker, path, text, err) : tq_out_of_memory(err)) == 0)
        return unpacker;
    tq_unpacker_close(unpacker);
    return NULL;
}

void tq_unpacker_close(struct tq_unpacker *unpacker)
{
    if (!unpacker)
        return;
    if (unpacker->is_gzip)
        inflateEnd(&unpacker->zlib);
    if (unpacker->file && unpacker->file != stdin)
        fclose(unpacker->file);
    free(unpacker);
}

bool tq_unpacker_is_gzip(const struct tq_unpacker *unpacker)
{
    return unpacker->is_gzip;
}

/* Returns 1 if there may be more, 0 at the end of the file, or -1. */
static int inflate_some(struct tq_unpacker *unpacker, struct tq_error *err)
{
    z_stream *zlib = &unpacker->zlib;
    if (zlib->avail_in == 0) {
        int size = read_file(unpacker->file, unpacker->packed, sizeof unpacker->packed, err);
        if (size < 0 || (size == 0 && unpacker->is_between_members))
            return size;
        zlib->next_in = unpacker->packed;
        zlib->avail_in = (uInt)size;
    }
    if (unpacker->is_between_members)
        inflateReset(zlib);
    int status = inflate(zlib, Z_NO_FLUSH);
    unpacker->is_between_members = status == Z_STREAM_END;
    switch (status) {
    case Z_OK:
    case Z_STREAM_END:
        return 1;
    case Z_MEM_ERROR:
        return tq_out_of_memory(err);
    case Z_BUF_ERROR:
        return tq_bad_input(err, "the gzip file is cut off");
    default:
        return tq_bad_input(err, "the gzip file is corrupt, or has other bytes after its end");
    }
}

int tq_unpacker_read(struct tq_unpacker *unpacker, char *block, int size, struct tq_error *err)
{
    if (!unpacker->is_gzip)
        return read_file(unpacker->file, block, size, err);
    z_stream *zlib = &unpacker->zlib;
    zlib->next_out = (unsigned char *)block;
    zlib->avail_out = (uInt)size;
    int status = 1;
    while (status > 0 && zlib->avail_out > 0)
        status = inflate_some(unpacker, err);
    return status < 0 ? -1 : size - (int)zlib->avail_out;
}
