/* A short text that is built piece by piece, and returned by value. */
#ifndef TQ_EXPERIMENTS_SENTENCE_H
#define TQ_EXPERIMENTS_SENTENCE_H

#include "core/base/error.h"

/* Start from zero. */
struct tq_sentence {
    char text[1000];
};

/* What does not fit is left out whole, so that no character is cut in two. */
void tq_sentence_add(struct tq_sentence *sentence, const char *format, ...) TQ_PRINTF(2, 3);

#endif
