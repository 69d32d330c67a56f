#include "analysis/refusals.h"

#include <stdlib.h>
#include <string.h>

bool tq_refusals_add(struct tq_refusals *refusals, enum tq_reason reason, const char *message)
{
    if (!message || !*message)
        return true;
    size_t number = tq_names_find(&refusals->messages, message);
    if (number != TQ_NO_NAME)
        refusals->list.items[number].count++;
    if (number != TQ_NO_NAME || refusals->list.count == TQ_MOST_REFUSALS)
        return true;
    number = tq_names_add(&refusals->messages, message);
    return number != TQ_NO_NAME &&
           TQ_PUSH(refusals->list,
                   (struct tq_refusal){ refusals->messages.texts.items[number], reason, 1 });
}

static int commonest_first(const void *left, const void *right)
{
    const struct tq_refusal *a = left, *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->message, b->message);
}

void tq_refusals_rank(struct tq_refusals *refusals)
{
    if (refusals->list.count > 0)
        qsort(refusals->list.items, refusals->list.count, sizeof(struct tq_refusal),
              commonest_first);
}

void tq_refusals_free(struct tq_refusals *refusals)
{
    free(refusals->list.items);
    tq_names_free(&refusals->messages);
}
