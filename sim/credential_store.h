/* Copies of credentials that outlive the core which gave them, each stored once. A zeroed store is
 * empty. */
#ifndef TQ_SIM_CREDENTIAL_STORE_H
#define TQ_SIM_CREDENTIAL_STORE_H

#include "core/base/tuples.h"
#include "core/credentials.h"

struct tq_credential_store {
    struct tq_names names;
    struct tq_tuples tuples;
    TQ_ARRAY(struct tq_credentials *) copies; /* by tuple */
};

/* No name may be NULL. NULL without memory, after which the store can only be freed. */
const struct tq_credentials *tq_credential_store_add(struct tq_credential_store *store,
                                                     const struct tq_credentials *credentials);

void tq_credential_store_free(struct tq_credential_store *store);

#endif
