/* Results by their keys, in memory and in a folder that several processes may share. Each process
 * appends to a file of its own, so no lock is needed, and a kill can tear only a file's end. */
#ifndef TQ_EXPERIMENTS_JOURNAL_H
#define TQ_EXPERIMENTS_JOURNAL_H

#include "core/base/error.h"
#include "experiments/fingerprint.h"

/* As it lies in a file. */
struct tq_memo {
    uint64_t checksum; /* of all that follows */
    struct tq_fingerprint key;
    uint64_t size;
    unsigned char bytes[];
};

struct tq_journal;

/* `folder` is made if need be, and read; with NULL, nothing is stored. Returns NULL and fills `err`
 * on failure. */
struct tq_journal *tq_journal_open(const char *folder, struct tq_error *err);

/* Accepts NULL. */
void tq_journal_destroy(struct tq_journal *journal);

/* NULL if there is none. Valid for the journal's life. */
const struct tq_memo *tq_journal_find(const struct tq_journal *journal, struct tq_fingerprint key);

/* Each returns 0, or -1 with `err` filled. */

/* Takes `memo`, which has its key, size and bytes, and came from malloc. */
int tq_journal_add(struct tq_journal *journal, struct tq_memo *memo, struct tq_error *err);

/* Reads what others have added. */
int tq_journal_refresh(struct tq_journal *journal, struct tq_error *err);

/* Leaves one file, whose name and bytes depend only on which results there are. */
int tq_journal_compact(struct tq_journal *journal, struct tq_error *err);

#endif
