/* A generated workload, named where a trace would be: "generate:jobs=20000,load=0.9". */
#ifndef TQ_WORKLOADS_RECIPE_H
#define TQ_WORKLOADS_RECIPE_H

#include "workloads/generate.h"

/* Whether `text` is "generate:", with or without keys after it. */
bool tq_is_recipe(const char *text);

struct tq_recipe;

/* The keys are the options of `twinq generate`. Returns NULL and fills `err` on failure. */
struct tq_recipe *tq_recipe_create(const char *text, struct tq_error *err);

/* Accepts NULL. */
void tq_recipe_destroy(struct tq_recipe *recipe);

/* `seed` is mixed with the recipe's own. `load` replaces the recipe's unless it is 0, and `growth`
 * adds to it, with more users and jobs in the same time. Returns NULL and fills `err` on failure.
 */
struct tq_trace *tq_recipe_make(const struct tq_recipe *recipe, const struct tq_site *site,
                                uint64_t seed, double load, double growth, struct tq_error *err);

#endif
