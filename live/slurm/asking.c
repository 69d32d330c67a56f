#include "live/slurm/asking.h"

#include <string.h>
#include <unistd.h>

#include "config/slurm_files.h"
#include "config/texts.h"

/* Each of these would filter or reshape a listing, even when it is empty. */
static const char upsetting[] = "SQUEUE_* SINFO_* SCONTROL_* SLURM_CLUSTERS=* SLURM_JSON=* "
                                "SLURM_YAML=*";

const char *tq_slurm_print(struct tq_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = tq_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

static bool must_go(const char *setting, const char *own)
{
    return tq_slurm_is(setting, upsetting) &&
           !(own && strncmp(setting, own, strcspn(own, "=") + 1) == 0);
}

/* NULL without memory. */
static const char **shield(struct tq_arena *arena, const char *const *words, const char *own)
{
    size_t word_count = tq_count_texts(words), count = 0;
    size_t most = word_count + tq_count_texts((const char *const *)environ) + 2;
    const char **all = tq_arena_alloc(arena, most * sizeof *all);
    for (char **setting = environ; all && *setting; setting++) {
        if (!must_go(*setting, own))
            continue;
        if (count == 0)
            all[count++] = "env";
        all[count] = tq_slurm_print(arena, "--unset=%.*s", (int)strcspn(*setting, "="), *setting);
        if (!all[count++])
            return NULL;
    }
    if (all)
        memcpy(all + count, words, word_count * sizeof *all);
    return all;
}

int tq_slurm_ask(struct tq_arena *arena, const char *const *words, const char *variable,
                 struct tq_slurm_command *command, struct tq_error *err)
{
    const char *variables[] = {
        "SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0", "TZ=UTC0", "LC_ALL=C", variable, NULL
    };
    const char **kept = tq_arena_alloc(arena, sizeof variables);
    command->program = words[0];
    command->words = shield(arena, words, variable);
    if (!kept || !command->words)
        return tq_out_of_memory(err);
    command->variables = memcpy(kept, variables, sizeof variables);
    return 0;
}
