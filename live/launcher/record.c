#include "live/launcher/record.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "core/base/table.h"
#include "live/system.h"

/* Launchers outlive an upgrade, so a server must go on reading the fronts of older formats. */
#define FORMAT UINT64_C(0x7477696e71000001)
#define READ_TRIES 8

_Static_assert(sizeof(struct tq_record_front) <= 4096, "a kill cannot split a write to one page");

#define CHECK_OF(part) tq_hash_bytes(FORMAT, (part), sizeof *(part) - sizeof(part)->check)
#define IS_SOUND(part) ((part)->check == CHECK_OF(part))

void tq_read_boot_id(char boot_id[TQ_BOOT_ID_SIZE])
{
    memset(boot_id, 0, TQ_BOOT_ID_SIZE);
    tq_read_small_file("/proc/sys/kernel/random/boot_id", boot_id, TQ_BOOT_ID_SIZE);
}

char *tq_record_compose(const struct tq_briefing *briefing, const struct tq_orders *orders,
                        const char boot_id[TQ_BOOT_ID_SIZE], size_t *size)
{
    struct tq_record_front front = { .heading.format = FORMAT, .report.exit_code = -1 };
    char *bytes = tq_briefing_encode(briefing, sizeof front, size);
    if (!bytes)
        return NULL;
    memcpy(front.heading.boot_id, boot_id, TQ_BOOT_ID_SIZE);
    front.heading.briefing_size = *size - sizeof front;
    front.heading.briefing_check = tq_hash_bytes(0, bytes + sizeof front, *size - sizeof front);
    front.heading.check = CHECK_OF(&front.heading);
    front.report.check = CHECK_OF(&front.report);
    memcpy(bytes, &front, sizeof front);
    tq_record_revise(bytes, orders);
    return bytes;
}

void tq_record_revise(char *bytes, const struct tq_orders *orders)
{
    struct tq_orders sealed = *orders;
    sealed.check = CHECK_OF(&sealed);
    memcpy(bytes + offsetof(struct tq_record_front, orders), &sealed, sizeof sealed);
}

bool tq_record_read_front(int fd, struct tq_record_front *front)
{
    for (int try = 0; try < READ_TRIES; try++) {
        if (pread(fd, front, sizeof *front, 0) != sizeof *front || !IS_SOUND(&front->heading))
            return false;
        if (IS_SOUND(&front->orders) && IS_SOUND(&front->report))
            return front->heading.format == FORMAT;
        sched_yield();
    }
    return false;
}

bool tq_record_read_orders(int fd, struct tq_orders *orders)
{
    struct tq_orders read;
    if (pread(fd, &read, sizeof read, offsetof(struct tq_record_front, orders)) != sizeof read ||
        !IS_SOUND(&read))
        return false;
    *orders = read;
    return true;
}

bool tq_record_read_briefing(int fd, const struct tq_heading *heading, struct tq_briefing *briefing,
                             struct tq_arena *arena)
{
    size_t size = heading->briefing_size;
    char *bytes = tq_arena_alloc(arena, size);
    return bytes && pread(fd, bytes, size, sizeof(struct tq_record_front)) == (ssize_t)size &&
           tq_hash_bytes(0, bytes, size) == heading->briefing_check &&
           tq_briefing_decode(briefing, bytes, size, arena);
}

bool tq_record_write_orders(int fd, struct tq_orders *orders)
{
    orders->check = CHECK_OF(orders);
    return pwrite(fd, orders, sizeof *orders, offsetof(struct tq_record_front, orders)) ==
           sizeof *orders;
}

bool tq_record_write_report(int fd, struct tq_launcher_report *report)
{
    report->check = CHECK_OF(report);
    return pwrite(fd, report, sizeof *report, offsetof(struct tq_record_front, report)) ==
           sizeof *report;
}
