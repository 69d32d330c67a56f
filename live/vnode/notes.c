#include "live/vnode/notes.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/text_stream.h"
#include "core/base/table.h"
#include "live/system.h"
#include "live/vnode/kit.h"
#include "live/vnode/meeting.h"

/* 127.1.0.0 to 127.254.255.255, less those that end in 0 or 255, which some programs refuse. */
#define FIRST_LOOPBACK 0x7f010000U
#define LOOPBACK_BLOCKS (UINT64_C(254) * 256)
#define USABLE_IN_BLOCK 254

static const char *note_path(char path[PATH_MAX], const char *meeting, const char *kind,
                             uint32_t number)
{
    snprintf(path, PATH_MAX, "%s/%s%" PRIu32, meeting, kind, number);
    return path;
}

/* Another vnode may remove the folder for as long as it is empty. */
static const char *begin_draft(const struct tq_vnode *vnode, char draft[PATH_MAX])
{
    note_path(draft, vnode->meeting, ".draft-", vnode->number);
    while (mknod(draft, S_IFREG | 0600, 0) != 0 && errno == ENOENT)
        tq_vnode_insist(mkdir(vnode->meeting, 0700) == 0 || errno == EEXIST, "make the folder",
                        vnode->meeting);
    return draft;
}

void tq_note_post(const struct tq_vnode *vnode, const char *kind, uint32_t number,
                  const struct tq_card *card)
{
    char draft[PATH_MAX], path[PATH_MAX];
    tq_vnode_write(begin_draft(vnode, draft),
                   card ? tq_vnode_text("%s %s %s\n", card->address, card->port, card->key) : "",
                   0600);
    tq_vnode_insist(rename(draft, note_path(path, vnode->meeting, kind, number)) == 0, "write",
                    path);
}

void tq_card_withdraw(const struct tq_vnode *vnode)
{
    char path[PATH_MAX];
    unlink(note_path(path, vnode->meeting, TQ_NOTE_READY, vnode->number));
    rmdir(vnode->meeting);
}

/* Opening the folder makes NFS ask its server. */
int64_t tq_meeting_stamp(const struct tq_vnode *vnode)
{
    struct stat status = { 0 };
    int folder = open(vnode->meeting, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return 0;
    fstat(folder, &status);
    close(folder);
    return status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
}

bool tq_note_is_there(const char *meeting, const char *kind, uint32_t number)
{
    char path[PATH_MAX];
    return access(note_path(path, meeting, kind, number), F_OK) == 0;
}

bool tq_card_read(const char *meeting, uint32_t number, struct tq_card *card)
{
    char path[PATH_MAX], text[TQ_MOST_NOTE_SIZE];
    return tq_read_small_file(note_path(path, meeting, TQ_NOTE_READY, number), text, sizeof text) &&
           sscanf(text, "%15s %5s %127[^\n]", card->address, card->port, card->key) == 3;
}

void tq_vnode_address(const struct tq_vnode *vnode, uint32_t number, char address[INET_ADDRSTRLEN])
{
    if (vnode->address) {
        snprintf(address, INET_ADDRSTRLEN, "%s", vnode->address);
        return;
    }
    const uint64_t count = LOOPBACK_BLOCKS * USABLE_IN_BLOCK;
    uint64_t first = tq_hash_bytes(0, vnode->meeting, strlen(vnode->meeting)) % count;
    uint32_t place = (uint32_t)((first + number) % count);
    uint32_t bits =
        htonl(FIRST_LOOPBACK + (place / USABLE_IN_BLOCK << 8) + place % USABLE_IN_BLOCK + 1);
    inet_ntop(AF_INET, &bits, address, INET_ADDRSTRLEN);
}

void tq_write_hosts(const struct tq_vnode *vnode)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = tq_text_stream_open(&text, &size);
    tq_vnode_insist(out, "list", "the hosts");
    for (uint32_t number = 0; number < vnode->count; number++) {
        struct tq_card card = { .address = "#" };
        if (!vnode->address || number == vnode->number)
            tq_vnode_address(vnode, number, card.address);
        else
            tq_card_read(vnode->meeting, number, &card);
        /* The job may be reading the file, so each line keeps its place. */
        fprintf(out, "%-15s " TQ_HOST_PREFIX "%" PRIu32 "\n", card.address, number);
    }
    static const char *others;
    others = others ? others : tq_vnode_read("/etc/hosts");
    fputs(others, out);
    tq_vnode_insist(fclose(out) == 0, "list", "the hosts");
    tq_vnode_write(tq_kit_path(vnode, TQ_KIT_HOSTS), text, 0644);
    free(text);
}
