#include "live/batch/parcel.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* Nodes of another build or byte order refuse it. */
#define FORMAT                                                                                     \
    (UINT64_C(0x7471700100000000) + (sizeof(struct tq_briefing) << 16) +                           \
     sizeof(struct tq_parcel_run))
#define MOST_SIZE (UINT64_C(1) << 30)

/* The runs, the processes' runs and the briefing follow it. */
struct front {
    uint64_t format, run_count, process_count;
    int64_t allowed_ms, kill_delay_ms;
};

/* Its size comes first, and then the bytes compressed. */
static char *as_line(const char *bytes, uint64_t size)
{
    uLongf packed_size = compressBound(size);
    uint8_t *packed = malloc(sizeof size + packed_size);
    char *line = NULL;
    if (packed && compress2(packed + sizeof size, &packed_size, (const Bytef *)bytes, size,
                            Z_BEST_SPEED) == Z_OK) {
        memcpy(packed, &size, sizeof size);
        line = calloc(BASE64_ENCODE_RAW_LENGTH(sizeof size + packed_size) + 1, 1);
    }
    if (line)
        base64_encode_raw(line, sizeof size + packed_size, packed);
    free(packed);
    return line;
}

static char *from_line(const char *line, uint64_t *size, struct tq_arena *arena)
{
    size_t length = strlen(line), packed_size = 0;
    uint8_t *packed = malloc(BASE64_DECODE_LENGTH(length) + 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    char *bytes = NULL;
    if (packed && base64_decode_update(&decoder, &packed_size, packed, length, line) &&
        packed_size > sizeof *size) {
        memcpy(size, packed, sizeof *size);
        bytes = *size <= MOST_SIZE ? tq_arena_alloc(arena, *size) : NULL;
    }
    uLongf room = bytes ? *size : 0;
    if (bytes && uncompress((Bytef *)bytes, &room, packed + sizeof *size,
                            packed_size - sizeof *size) != Z_OK)
        bytes = NULL;
    free(packed);
    return bytes;
}

static size_t lead_of(const struct front *front)
{
    return sizeof *front + front->run_count * sizeof(struct tq_parcel_run) +
           front->process_count * sizeof(uint64_t);
}

char *tq_parcel_write(const struct tq_parcel *parcel)
{
    const struct front front = { FORMAT, parcel->run_count, parcel->briefing.process_count,
                                 parcel->allowed_ms, parcel->kill_delay_ms };
    size_t size;
    char *bytes = tq_briefing_encode(&parcel->briefing, lead_of(&front), &size);
    if (!bytes)
        return NULL;
    char *end = mempcpy(bytes, &front, sizeof front);
    end = mempcpy(end, parcel->runs, front.run_count * sizeof *parcel->runs);
    memcpy(end, parcel->process_runs, front.process_count * sizeof *parcel->process_runs);
    char *line = as_line(bytes, size);
    free(bytes);
    return line;
}

bool tq_parcel_read(struct tq_parcel *parcel, const char *line, struct tq_arena *arena)
{
    uint64_t size = 0;
    struct front front;
    char *bytes = from_line(line, &size, arena);
    if (!bytes || size < sizeof front)
        return false;
    memcpy(&front, bytes, sizeof front);
    if (front.format != FORMAT || !front.run_count || lead_of(&front) > size)
        return false;
    *parcel = (struct tq_parcel){ .allowed_ms = front.allowed_ms,
                                  .kill_delay_ms = front.kill_delay_ms,
                                  .runs = (void *)(bytes + sizeof front),
                                  .run_count = front.run_count };
    parcel->process_runs = (void *)(parcel->runs + front.run_count);
    return tq_briefing_decode(&parcel->briefing, bytes + lead_of(&front), size - lead_of(&front),
                              arena);
}

char *tq_parcel_line_of(FILE *script)
{
    char *last = NULL, *next = NULL;
    for (size_t room = 0; getline(&next, &room, script) > 0; room = 0) {
        free(last);
        last = next;
        next = NULL;
    }
    free(next);
    return last;
}
