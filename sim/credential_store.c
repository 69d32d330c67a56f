#include "sim/credential_store.h"

#include <stdlib.h>

const struct tq_credentials *tq_credential_store_add(struct tq_credential_store *store,
                                                     const struct tq_credentials *credentials)
{
    size_t names[TQ_CREDENTIAL_COUNT];
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if ((names[c] = tq_names_add(&store->names, credentials->of[c])) == TQ_NO_NAME)
            return NULL;
    size_t number = tq_tuples_add(&store->tuples, names, TQ_CREDENTIAL_COUNT);
    if (number == TQ_NO_NAME)
        return NULL;
    if (number < store->copies.count)
        return store->copies.items[number];
    struct tq_credentials *copy = malloc(sizeof *copy);
    if (!copy || !TQ_PUSH(store->copies, copy)) {
        free(copy);
        return NULL;
    }
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        copy->of[c] = store->names.texts.items[names[c]];
    return copy;
}

void tq_credential_store_free(struct tq_credential_store *store)
{
    for (size_t i = 0; i < store->copies.count; i++)
        free(store->copies.items[i]);
    free(store->copies.items);
    tq_tuples_free(&store->tuples);
    tq_names_free(&store->names);
}
