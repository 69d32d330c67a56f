/* Results by their keys, in memory and in a folder that several processes may share. */
#ifndef TQ_EXPERIMENTS_JOURNAL_H
#define TQ_EXPERIMENTS_JOURNAL_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

struct tq_fingerprint {
    uint64_t words[2];
};

struct tq_memo {
    struct tq_fingerprint key;
    uint64_t size;
    uint64_t checksum;
    unsigned char bytes[];
};

#endif
