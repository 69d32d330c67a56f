/* Slurm's settings, through the importer. */
#include <stdlib.h>

#include "config/draft_write.h"
#include "config/slurm_files.h"
#include "config/text_stream.h"
#include "live/slurm/asking.h"
#include "live/slurm/mirror_parts.h"
#include "live/slurm/spelling.h"

static const char *const commands[] = {
    [TQ_SHOWN_CONFIG] = "scontrol show config",
    [TQ_SHOWN_NODES] = "scontrol show nodes",
    [TQ_SHOWN_PARTITIONS] = "scontrol show partitions",
    [TQ_SHOWN_RESERVATIONS] = "scontrol show reservations",
    [TQ_SHOWN_SHARES] = "sshare",
    [TQ_SHOWN_QOS] = "sacctmgr show qos",
    [TQ_SHOWN_ASSOCIATIONS] = "sacctmgr show assoc",
};

static struct tq_span before(struct tq_span line, const char *text)
{
    const char *found = memmem(line.text, line.length, text, strlen(text));
    return (struct tq_span){ line.text, found ? (size_t)(found - line.text) : line.length };
}

/* `key` is as " Nodes=". */
static struct tq_span value_of(struct tq_span line, const char *key)
{
    size_t start = before(line, key).length + strlen(key);
    struct tq_span value = start <= line.length ? before(tq_span_after(line, start), " ") : line;
    return start > line.length || tq_log_is(value, "(null)") ? tq_log_span("") : value;
}

/* A node's state comes from the listing, and what follows its Reason is anybody's text. */
static bool edit_node(struct tq_mirror *mirror, struct tq_span line, FILE *out)
{
    (void)mirror;
    line = before(before(before(line, " Reason="), " Comment="), " Extra=");
    fprintf(out, "%.*s State=IDLE\n", (int)line.length, line.text);
    return true;
}

const struct tq_mirror_reservation *tq_mirror_reservation_of(const struct tq_mirror *mirror,
                                                             const struct tq_slurm_listed_job *job)
{
    for (size_t at = 0; *job->reservation && at < mirror->reservations.count; at++)
        if (job->stage == TQ_SLURM_WAITING &&
            tq_slurm_lists(tq_log_span(job->reservation), mirror->reservations.items[at].name))
            return &mirror->reservations.items[at];
    return NULL;
}

const char *tq_mirror_guest(struct tq_mirror *mirror, const struct tq_slurm_listed_job *job)
{
    const struct tq_mirror_reservation *own = tq_mirror_reservation_of(mirror, job);
    return own && !own->is_magnetic
               ? tq_slurm_print(&mirror->listing.arena, "%s@reservation-%zu", job->user,
                                (size_t)(own - mirror->reservations.items) + 1)
               : job->user;
}

static bool list_guests(struct tq_mirror *mirror, const struct tq_mirror_reservation *reservation,
                        FILE *out)
{
    struct tq_names users = { 0 };
    bool has_memory = true;
    for (size_t at = 0; has_memory && at < mirror->listing.job_count; at++) {
        const struct tq_slurm_listed_job *job = &mirror->listing.jobs[at];
        if (tq_mirror_reservation_of(mirror, job) != reservation ||
            tq_names_find(&users, job->user) != TQ_NO_NAME)
            continue;
        const char *guest = tq_mirror_guest(mirror, job);
        has_memory = guest && tq_names_add(&users, job->user) != TQ_NO_NAME;
        fprintf(out, "%s,", has_memory ? guest : "");
    }
    tq_names_free(&users);
    return has_memory;
}

/* twinq's reservations admit users, and Slurm's only the jobs that ask. So those jobs get users of
 * their own, and nobody else is admitted. */
static bool edit_reservation(struct tq_mirror *mirror, struct tq_span line, FILE *out)
{
    struct tq_arena *arena = &mirror->listing.arena;
    line = before(line, " Comment=");
    struct tq_span name = before(tq_span_after(line, strlen("ReservationName=")), " StartTime=");
    struct tq_span nodes = value_of(line, " Nodes="), flags = value_of(line, " Flags=");
    int64_t start_s = tq_log_count(value_of(line, " StartTime="));
    struct tq_mirror_reservation reservation = {
        .name = tq_arena_copy(arena, name.text, name.length),
        .nodes = tq_arena_copy(arena, nodes.text, nodes.length),
        .start_ms = tq_min(start_s, TQ_LAST_TIME_MS / TQ_SECOND_MS) * TQ_SECOND_MS,
        .is_flexible = tq_slurm_lists(flags, "FLEX"),
        .is_magnetic = tq_slurm_lists(flags, "MAGNETIC"),
    };
    if (!reservation.name || !reservation.nodes || !TQ_PUSH(mirror->reservations, reservation))
        return false;
    fprintf(out, "%.*s%s", (int)line.length, line.text,
            reservation.is_magnetic ? "" : " Accounts=(null) Groups=(null) QOS=(null) Users=");
    bool has_memory =
        reservation.is_magnetic ||
        list_guests(mirror, &mirror->reservations.items[mirror->reservations.count - 1], out);
    fputc('\n', out);
    return has_memory;
}

typedef bool editor(struct tq_mirror *mirror, struct tq_span line, FILE *out);

/* Of the lines that begin with `opening`. NULL without memory. */
static const char *edit(struct tq_mirror *mirror, struct tq_span text, const char *opening,
                        editor *edit_line)
{
    char *edited = NULL;
    size_t size = 0;
    FILE *out = tq_text_stream_open(&edited, &size);
    bool has_memory = out;
    while (has_memory && text.length > 0) {
        struct tq_span line = tq_log_cut(&text, '\n');
        has_memory = !tq_log_starts(line, opening) || edit_line(mirror, line, out);
    }
    has_memory &= out && fclose(out) == 0;
    const char *kept = has_memory ? tq_arena_copy(&mirror->listing.arena, edited, size) : NULL;
    free(edited);
    return kept;
}

/* Those of the database are in no setting. */
static bool add_licences(struct tq_mirror *mirror, struct tq_span text)
{
    while (text.length > 0) {
        struct tq_span line = tq_log_cut(&text, '\n');
        struct tq_span name = value_of(line, "LicenseName=");
        int64_t count = tq_log_count(value_of(line, " Total="));
        const char *key = tq_arena_copy(&mirror->listing.arena, name.text, name.length);
        if (!key)
            return false;
        if (*key && count >= 0)
            tq_draft_set_number(tq_draft_section(mirror->draft, "licences"), key,
                                tq_min(count, TQ_MAX_LICENCE_COUNT));
    }
    return true;
}

static const char *refuse_include(const struct tq_import *import, const char *path,
                                  struct tq_error *err)
{
    (void)import;
    (void)tq_bad_input(err, "it names the file %s", path);
    return NULL;
}

/* Of the first `count` texts. */
static int import(struct tq_mirror *mirror, const char *const *texts, size_t count,
                  struct tq_span licences, struct tq_error *err)
{
    struct tq_import_file files[TQ_SHOWN_COUNT];
    struct tq_arena arena = { 0 };
    tq_draft_destroy(mirror->draft);
    struct tq_import import = { files, .draft = mirror->draft = tq_draft_create(), .arena = &arena,
                                .read = refuse_include };
    for (size_t at = 0; at < count; at++)
        if (texts[at] && *texts[at])
            files[import.file_count++] = (struct tq_import_file){ commands[at], texts[at] };
    int status = import.draft ? tq_slurm_importer.import(&import, err) : tq_out_of_memory(err);
    tq_arena_free(&arena);
    if (status != 0)
        return -1;
    if (!add_licences(mirror, licences))
        return tq_out_of_memory(err);
    return (mirror->site = tq_draft_finish(mirror->draft, err)) ? 0 : -1;
}

static const char *describe(struct tq_mirror *mirror, const struct tq_error *fault)
{
    return tq_slurm_print(&mirror->listing.arena, "%s%s%s", fault->file, *fault->file ? ": " : "",
                          fault->cause);
}

int tq_mirror_import(struct tq_mirror *mirror, const struct tq_span shown[TQ_SHOWN_COUNT],
                     struct tq_error *err)
{
    const char *texts[TQ_SHOWN_LICENCES];
    for (size_t at = 0; at < TQ_COUNT_OF(texts); at++) {
        bool is_whole = shown[at].length > 0 && shown[at].text[shown[at].length - 1] == '\n';
        texts[at] = is_whole && (at < TQ_SHOWN_SHARES || tq_slurm_is_table(shown[at].text))
                        ? shown[at].text
                        : NULL;
    }
    if (!(texts[TQ_SHOWN_NODES] = edit(mirror, shown[TQ_SHOWN_NODES], "NodeName=", edit_node)) ||
        !(texts[TQ_SHOWN_RESERVATIONS] =
              edit(mirror, shown[TQ_SHOWN_RESERVATIONS], "ReservationName=", edit_reservation)))
        return tq_out_of_memory(err);
    if (!*texts[TQ_SHOWN_NODES])
        return tq_failure(err, "Slurm shows no nodes");
    struct tq_error fault;
    if (import(mirror, texts, TQ_COUNT_OF(texts), shown[TQ_SHOWN_LICENCES], &fault) == 0)
        return 0;
    const char *cause = describe(mirror, &fault);
    const char *gap =
        cause ? tq_slurm_print(&mirror->listing.arena, "all that the database has, since %s", cause)
              : NULL;
    if (!gap || !tq_mirror_leave_out(mirror, gap, NULL))
        return tq_out_of_memory(err);
    if (import(mirror, texts, TQ_SHOWN_SHARES, shown[TQ_SHOWN_LICENCES], &fault) == 0)
        return 0;
    cause = describe(mirror, &fault);
    return cause ? tq_failure(err, "cannot import Slurm's settings: %s", cause)
                 : tq_out_of_memory(err);
}
