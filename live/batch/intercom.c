/* A line is "twinq SENDER KIND PIECE", with the piece in base 64, and a kind of + if more follows.
 */
#include "live/batch/intercom.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/base64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/batch/children.h"

#define MARK "twinq "
#define MORE '+'
/* Slurm keeps only lines of up to 1024 bytes whole. */
#define PIECE_SIZE 690
#define LINE_SIZE 1000

void tq_bytes_add(tq_bytes *bytes, const void *more, size_t size)
{
    tq_needed(TQ_RESERVE(*bytes, bytes->count + size + 1) ? bytes : NULL);
    memcpy(bytes->items + bytes->count, more, size);
    bytes->count += size;
    bytes->items[bytes->count] = 0;
}

void tq_bytes_add_text(tq_bytes *bytes, const char *text)
{
    tq_bytes_add(bytes, text, strlen(text) + 1);
}

void tq_intercom_open(struct tq_intercom *channel)
{
    channel->parts = tq_needed(calloc(channel->sender_count, sizeof *channel->parts));
    fcntl(channel->in, F_SETFL, O_NONBLOCK);
    fcntl(channel->out, F_SETFL, O_NONBLOCK);
}

void tq_intercom_send(struct tq_intercom *channel, enum tq_message_kind kind, const void *body,
                      size_t size)
{
    const uint8_t *next = body;
    for (bool is_last = channel->out < 0; !is_last;) {
        char line[LINE_SIZE];
        is_last = size <= PIECE_SIZE;
        size_t piece_size = is_last ? size : PIECE_SIZE;
        size_t length =
            (size_t)sprintf(line, MARK "%zu %c ", channel->own_number, is_last ? (char)kind : MORE);
        base64_encode_raw(line + length, piece_size, next);
        length += BASE64_ENCODE_RAW_LENGTH(piece_size);
        line[length++] = '\n';
        tq_bytes_add(&channel->unsent, line, length);
        next += piece_size;
        size -= piece_size;
    }
}

void tq_intercom_watch(const struct tq_intercom *channel, struct pollfd files[2])
{
    files[0] = (struct pollfd){ .fd = channel->in, .events = POLLIN };
    files[1] =
        (struct pollfd){ .fd = channel->unsent.count ? channel->out : -1, .events = POLLOUT };
}

static void send_some(struct tq_intercom *channel)
{
    if (!channel->unsent.count)
        return;
    ssize_t size = write(channel->out, channel->unsent.items + channel->sent_size,
                         channel->unsent.count - channel->sent_size);
    if (size < 0 && errno != EAGAIN)
        channel->out = -1;
    channel->sent_size += size > 0 ? (size_t)size : 0;
    if (channel->out < 0 || channel->sent_size == channel->unsent.count)
        channel->sent_size = channel->unsent.count = 0;
}

/* Other lines, such as a site's task prolog prints, are passed over. */
static void hear_line(struct tq_intercom *channel, char *line)
{
    size_t size = 0;
    if (strncmp(line, MARK, strlen(MARK)) != 0 || strlen(line) >= LINE_SIZE)
        return;
    size_t sender = strtoul(line + strlen(MARK), &line, 10);
    uint8_t piece[LINE_SIZE];
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (sender >= channel->sender_count || strlen(line) < 3 ||
        !base64_decode_update(&decoder, &size, piece, strlen(line + 3), line + 3))
        return;
    tq_bytes *parts = &channel->parts[sender];
    tq_bytes_add(parts, piece, size);
    if (line[1] == MORE)
        return;
    channel->hear(channel->self, &(struct tq_message){ (enum tq_message_kind)line[1], sender,
                                                       parts->items, parts->count });
    parts->count = 0;
}

static void hear_some(struct tq_intercom *channel)
{
    char bytes[1 << 16];
    ssize_t size = channel->in < 0 ? 0 : read(channel->in, bytes, sizeof bytes);
    if (size == 0 || (size < 0 && errno != EAGAIN))
        channel->in = -1;
    if (size <= 0)
        return;
    tq_bytes *unread = &channel->unread;
    tq_bytes_add(unread, bytes, (size_t)size);
    char *line = unread->items, *last = line + unread->count;
    for (char *end; (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1) {
        *end = 0;
        hear_line(channel, line);
    }
    unread->count = (size_t)(last - line);
    memmove(unread->items, line, unread->count);
}

void tq_intercom_exchange(struct tq_intercom *channel)
{
    hear_some(channel);
    send_some(channel);
}

void tq_intercom_hang_up(struct tq_intercom *channel)
{
    if (channel->out >= 0)
        close(channel->out);
    channel->out = -1;
    channel->sent_size = channel->unsent.count = 0;
}

void tq_intercom_flush(struct tq_intercom *channel)
{
    while (channel->unsent.count) {
        poll(&(struct pollfd){ .fd = channel->out, .events = POLLOUT }, 1, -1);
        send_some(channel);
    }
}
