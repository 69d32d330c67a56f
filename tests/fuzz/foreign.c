/* Other systems' text. The first byte says what the parts after it are:
 *   i  files for `twinq import`
 *   s  what Slurm's commands print, in the order in which shadow mode runs them, with "^" for a
 * mark p  a relay's post, or srun's errors b  a file with a bucket's keys; the profile */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "config/draft_write.h"
#include "live/batch/batch.h"
#include "live/slurm/mirror.h"
#include "live/slurm/running.h"
#include "live/srun_errors.h"
#include "live/vnode/bucket_keys.h"
#include "tests/fuzz/fuzz.h"
#include "workloads/import.h"

static void import(const struct fuzz_part *parts)
{
    static const char *const names[] = { "a.conf", "b.conf", "c.conf", "d.conf" };
    const char *paths[TQ_COUNT_OF(names)];
    size_t count = 0;
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++) {
        paths[i] = fuzz_file(names[i], parts[i]);
        count += parts[i].text != NULL;
    }
    struct tq_error err;
    struct tq_site_draft *draft =
        tq_import_site(paths, count, &(struct tq_read_options){ 0 }, &err);
    if (draft && tq_draft_finish(draft, &err))
        tq_draft_report(draft, fuzz_sink());
    tq_draft_destroy(draft);
}

static const struct fuzz_part *outputs;
static size_t commands_run;

FUZZ_WRAP(int, tq_slurm_run, const struct tq_slurm_command *command, int64_t limit_ms,
          struct tq_span *output, struct tq_error *err)
{
    (void)limit_ms;
    if (commands_run == FUZZ_MAX_PARTS || !outputs[commands_run].text)
        return tq_failure(err, "%s is missing", command->program);
    struct fuzz_part part = outputs[commands_run++];
    char *text;
    FILE *out = open_memstream(&text, &output->length);
    for (size_t i = 0; i < part.size; i++)
        if (part.text[i] == '^' && command->mark)
            fputs(command->mark, out);
        else
            fputc(part.text[i], out);
    fclose(out);
    output->text = text;
    return 0;
}

static void shadow(const struct fuzz_part *parts)
{
    struct tq_error err;
    struct tq_mirror mirror = { 0 };
    struct tq_live_snapshot today;
    outputs = parts;
    commands_run = 0;
    (void)tq_mirror_take(&mirror, TQ_SECOND_MS, &today, &err);
    tq_live_snapshot_free(&today);
    tq_mirror_free(&mirror);
}

static void read_post(const struct fuzz_part *parts)
{
    struct tq_ending ending = { 0 };
    struct tq_arena arena = { 0 };
    char cause[256];
    (void)tq_batch_read_post(parts[0].text, &ending, &arena);
    json_decref(ending.samples);
    tq_arena_free(&arena);
    (void)tq_word_srun_errors(parts[0].text, cause, sizeof cause);
}

static void read_bucket_keys(const struct fuzz_part *parts)
{
    struct tq_error err;
    struct tq_arena arena = { 0 };
    struct tq_bucket_keys keys = { 0 };
    if (tq_bucket_keys_read(fuzz_file("keys", parts[0]), parts[1].text, &arena, &keys, &err) == 0)
        (void)tq_bucket_keys_locate(&keys, &arena, &err);
    tq_arena_free(&arena);
}

/* Such as n[1-99999], which is rightly slow. */
static bool has_wide_range(const uint8_t *bytes, size_t size)
{
    bool is_in_brackets = false;
    for (size_t i = 0, digits = 0; i < size; i++) {
        is_in_brackets = bytes[i] == '[' || (is_in_brackets && bytes[i] != ']');
        digits = is_in_brackets && isdigit(bytes[i]) ? digits + 1 : 0;
        if (digits > 4 && bytes[i - digits] == '-')
            return true;
    }
    return false;
}

int fuzz_foreign(const uint8_t *bytes, size_t size)
{
    static const char letters[] = "ispb";
    static void (*const readers[])(const struct fuzz_part *) = { import, shadow, read_post,
                                                                 read_bucket_keys };
    const char *letter = size ? memchr(letters, *bytes, TQ_COUNT_OF(readers)) : NULL;
    if (!letter || has_wide_range(bytes, size))
        return 0;
    return fuzz_confined(bytes + 1, size - 1, readers[letter - letters]);
}
