/* Whose a job is, and lists that pick out jobs by that. */
#ifndef TQ_CORE_CREDENTIALS_H
#define TQ_CORE_CREDENTIALS_H

#include <stdbool.h>
#include <stddef.h>

enum tq_credential {
    TQ_USER,
    TQ_ACCOUNT,
    TQ_QUEUE,
    TQ_QOS,
    TQ_CREDENTIAL_COUNT
};

/* NULL and "" both mean that none is given. */
struct tq_credentials {
    const char *of[TQ_CREDENTIAL_COUNT];
};

struct tq_name_list {
    const char *const *names;
    size_t count;
};

/* An account in a list stands for those below it too. */
struct tq_audience {
    struct tq_name_list of[TQ_CREDENTIAL_COUNT];
};

static inline bool tq_audience_is_empty(const struct tq_audience *audience)
{
    size_t count = 0;
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        count += audience->of[c].count;
    return count == 0;
}

#endif
