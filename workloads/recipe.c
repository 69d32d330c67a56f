#include "workloads/recipe.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/vocabulary.h"
#include "core/base/table.h"
#include "workloads/generate_keys.h"

#define PREFIX "generate:"

struct tq_recipe {
    struct tq_generate_keys keys;
    char text[]; /* taken apart; the keys point into it */
};

bool tq_is_recipe(const char *text)
{
    return strncmp(text, PREFIX, strlen(PREFIX)) == 0;
}

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

static int read_item(struct tq_generate_keys *keys, char *item, struct tq_error *err)
{
    const char *key = trimmed(strsep(&item, "="));
    size_t index = 0;
    if (!*key && !item)
        return 0;
    if (strcmp(key, "cores") == 0)
        return tq_bad_input(err, "give the machine with --cores N or -c SITE, not in the recipe");
    if (tq_find_word(tq_kind_name, key, &index))
        return tq_bad_input(err, "join the kinds of a mix with +, as in mix=gpu:1+serial:3");
    if (!item && tq_find_word(tq_generate_key_name, key, &index))
        return tq_bad_input(err, "%s needs a value, as in generate:jobs=20000,load=0.9", key);
    return tq_generate_keys_set(keys, key, item ? trimmed(item) : NULL, err);
}

static int read_items(struct tq_recipe *recipe, struct tq_error *err)
{
    recipe->keys = tq_generate_keys_start("");
    for (char *rest = recipe->text + strlen(PREFIX); rest;)
        if (read_item(&recipe->keys, strsep(&rest, ","), err) < 0)
            return -1;
    return tq_generate_keys_finish(&recipe->keys, err);
}

struct tq_recipe *tq_recipe_create(const char *text, struct tq_error *err)
{
    size_t size = strlen(text) + 1;
    struct tq_recipe *recipe = malloc(sizeof *recipe + size);
    if (!recipe) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    memcpy(recipe->text, text, size);
    if ((tq_is_recipe(text) ? read_items(recipe, err)
                            : tq_bad_input(err, "a recipe starts with " PREFIX)) == 0)
        return recipe;
    snprintf(err->file, sizeof err->file, "%s", text);
    free(recipe);
    return NULL;
}

void tq_recipe_destroy(struct tq_recipe *recipe)
{
    free(recipe);
}

/* 0 stays 0. */
static size_t grown(size_t count, double growth, double most)
{
    return count ? (size_t)fmin(fmax(round((double)count * (1 + growth)), 1), most) : 0;
}

struct tq_trace *tq_recipe_make(const struct tq_recipe *recipe, const struct tq_site *site,
                                uint64_t seed, double load, double growth, struct tq_error *err)
{
    struct tq_generate_options options = recipe->keys.options;
    options.seed = tq_hash_word(tq_hash_word(1, options.seed), seed);
    options.load = (load > 0 ? load : options.load) * (1 + growth);
    /* More people submit more jobs in the same time. The generator refuses too many jobs. */
    options.jobs = grown(options.jobs, growth, 0x1p53);
    options.users = grown(options.users, growth, TQ_MAX_GENERATED_USERS);
    struct tq_generated_load offered;
    return tq_generate(site, &options, &offered, err);
}
