#include "live/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/utf8.h"
#include "core/base/units.h"

#define REPLACEMENT "\xef\xbf\xbd"
/* A character's bytes after its first. So many are read on each side of a piece. */
#define MOST_FOLLOWING 3

/* Where the character starts that a cut before byte `at` would split; else `at`. */
static int64_t start_of_split(const char *bytes, int64_t count, int64_t at)
{
    if (at < count && !tq_utf8_is_following(bytes[at]))
        return at;
    for (int64_t start = at - 1; start >= tq_max(at - MOST_FOLLOWING, 0); start--)
        if (!tq_utf8_is_following(bytes[start]))
            return start + (int64_t)tq_utf8_size(bytes[start]) > at ? start : at;
    return at;
}

static bool read_piece(struct tq_log_piece *piece, int fd, int64_t offset, unsigned cuts)
{
    int64_t base = tq_max(offset - MOST_FOLLOWING, 0), start = offset - base;
    int64_t count = pread(fd, piece->room, sizeof piece->room, base);
    if (count < start) /* it may have been emptied just now */
        return count >= 0;
    int64_t end = tq_min(start + TQ_LOG_PIECE_SIZE, count);
    while ((cuts & TQ_LOG_WHOLE_AT_START) && start < end &&
           start_of_split(piece->room, count, start) != start)
        start++;
    if (end < count || (cuts & TQ_LOG_MAY_GROW))
        end = tq_max(start_of_split(piece->room, count, end), start);
    piece->offset = base + start;
    piece->next = base + end;
    piece->file_size = tq_max(piece->file_size, base + count);
    piece->bytes = piece->room + start;
    return true;
}

bool tq_log_read(struct tq_log_piece *piece, const char *path, int64_t offset, unsigned cuts)
{
    struct stat status;
    piece->offset = piece->next = piece->file_size = 0;
    piece->bytes = piece->room;
    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return true;
    piece->file_size = status.st_size;
    if (offset == TQ_LOG_TAIL)
        offset = tq_max(status.st_size - TQ_LOG_PIECE_SIZE, 0);
    if (offset == status.st_size) {
        piece->offset = piece->next = offset;
        return true;
    }
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_read = read_piece(piece, fd, offset > status.st_size ? 0 : offset, cuts);
    int cause = errno;
    close(fd);
    errno = cause;
    return is_read;
}

/* 0 if no character that can be shown starts there. */
static size_t size_of_character(const char *at, const char *end)
{
    if (!(*at & 0x80))
        return *at != 0;
    int64_t size = (int64_t)tq_utf8_size(*at);
    json_t *checked = size <= end - at ? json_stringn(at, (size_t)size) : NULL;
    size_t sound_size = json_string_length(checked);
    json_decref(checked);
    return sound_size;
}

json_t *tq_log_text(const struct tq_log_piece *piece)
{
    size_t count = (size_t)(piece->next - piece->offset);
    char *mended = malloc(count * strlen(REPLACEMENT) + 1), *to = mended;
    if (!mended)
        return NULL;
    for (const char *at = piece->bytes, *end = at + count; at < end;) {
        size_t size = size_of_character(at, end);
        to = size ? mempcpy(to, at, size) : stpcpy(to, REPLACEMENT);
        at += size ? size : 1;
    }
    json_t *text = json_stringn_nocheck(mended, (size_t)(to - mended));
    free(mended);
    return text;
}
