/* Every command that shadow mode runs. None changes anything. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "live/slurm/asking.h"
#include "live/slurm/mirror_parts.h"
#include "live/slurm/running.h"
#include "live/slurm/spelling.h"

struct asker {
    struct tq_mirror *mirror;
    int64_t limit_ms;
    struct tq_span *shown;
    struct tq_error *err;
};

static int show(const struct asker *asker, enum tq_shown what, const char *const *words)
{
    struct tq_slurm_command command = { 0 };
    return tq_slurm_ask(&asker->mirror->listing.arena, words, NULL, &command, asker->err) == 0
               ? tq_slurm_run(&command, asker->limit_ms, &asker->shown[what], asker->err)
               : -1;
}

static int show_all(const struct asker *asker, enum tq_shown what, const char *kind)
{
    return show(asker, what,
                (const char *[]){ "scontrol", "--all", "--oneliner", "show", kind, NULL });
}

static int leave_out(const struct asker *asker, const char *what, const char *why)
{
    const char *phrase = tq_slurm_print(&asker->mirror->listing.arena, "%s, since %s", what, why);
    return phrase && tq_mirror_leave_out(asker->mirror, phrase, NULL)
               ? 0
               : tq_out_of_memory(asker->err);
}

static struct tq_span setting(const struct asker *asker, const char *key)
{
    return tq_slurm_shown_setting(asker->shown[TQ_SHOWN_CONFIG], key);
}

static bool hides(const struct asker *asker, const char *kind)
{
    return geteuid() != 0 && tq_slurm_lists(setting(asker, "PrivateData"), kind);
}

static int note_private_data(const struct asker *asker)
{
    static const char *const kinds[][2] = {
        { "reservations", "the reservations that you may not use" },
        { "partitions", "the partitions that you may not use" },
        { "usage", "other users' usage" },
        { "users", "other users' limits" },
        { "accounts", "other accounts' limits" },
        { "jobs", "other users' waiting jobs, and when their running ones end" },
    };
    asker->mirror->hides_jobs = hides(asker, "jobs");
    asker->mirror->hides_reservations = hides(asker, "reservations");
    for (size_t at = 0; at < TQ_COUNT_OF(kinds); at++)
        if (hides(asker, kinds[at][0]) &&
            leave_out(asker, kinds[at][1], "PrivateData hides that from all but operators") != 0)
            return -1;
    return 0;
}

static int ask_for_site(const struct asker *asker)
{
    struct tq_slurm_command command;
    if (tq_slurm_ask_for_settings(&asker->mirror->listing, &command, asker->err) != 0 ||
        tq_slurm_run(&command, asker->limit_ms, &asker->shown[TQ_SHOWN_CONFIG], asker->err) != 0 ||
        note_private_data(asker) != 0)
        return -1;
    int status = show_all(asker, TQ_SHOWN_NODES, "nodes");
    if (hides(asker, "nodes") && (status != 0 || !strstr(asker->shown[TQ_SHOWN_NODES].text, "=")))
        return tq_failure(asker->err, "PrivateData hides the nodes from all but operators");
    if (status != 0 || show_all(asker, TQ_SHOWN_PARTITIONS, "partitions") != 0 ||
        show_all(asker, TQ_SHOWN_RESERVATIONS, "reservations") != 0)
        return -1;
    return show_all(asker, TQ_SHOWN_LICENCES, "licenses");
}

static int ask_database(const struct asker *asker)
{
    if (show(asker, TQ_SHOWN_SHARES, (const char *[]){ "sshare", "--all", "--parsable2", NULL }) !=
            0 &&
        leave_out(asker, "shares and accrued usage", asker->err->cause) != 0)
        return -1;
    if (!tq_log_is(setting(asker, "AccountingStorageType"), "accounting_storage/slurmdbd"))
        return 0;
    struct tq_span name = setting(asker, "ClusterName");
    const char *cluster =
        tq_slurm_print(&asker->mirror->listing.arena, "cluster=%.*s", (int)name.length, name.text);
    if (!cluster)
        return tq_out_of_memory(asker->err);
    const char *levels[] = { "sacctmgr", "--parsable2", "show", "qos", NULL };
    const char *tree[] = { "sacctmgr", "--parsable2", "show", "assoc", "tree", cluster, NULL };
    return show(asker, TQ_SHOWN_QOS, levels) == 0 && show(asker, TQ_SHOWN_ASSOCIATIONS, tree) == 0
               ? 0
               : leave_out(asker, "the database's limits", asker->err->cause);
}

typedef int taker(struct tq_slurm_listing *listing, const struct tq_slurm_command *command,
                  const char *output, size_t size, struct tq_error *err);

static int take_details(struct tq_slurm_listing *listing, const struct tq_slurm_command *command,
                        const char *output, size_t size, struct tq_error *err)
{
    (void)command;
    return tq_slurm_take_details(listing, output, size, err);
}

static int list(const struct asker *asker, const struct tq_slurm_command *command, taker *take)
{
    struct tq_span output;
    if (tq_slurm_run(command, asker->limit_ms, &output, asker->err) != 0)
        return -1;
    int status = take(&asker->mirror->listing, command, output.text, output.length, asker->err);
    free((char *)output.text);
    return status;
}

/* The controller's clock may be ahead of this machine's. */
static void set_time(struct tq_mirror *mirror)
{
    mirror->now_ms = time(NULL) * TQ_SECOND_MS;
    for (size_t at = 0; at < mirror->listing.job_count; at++) {
        const struct tq_slurm_listed_job *job = &mirror->listing.jobs[at];
        int64_t past_ms = job->stage == TQ_SLURM_RUNNING ? job->start_ms : job->submit_ms;
        mirror->now_ms = tq_max(mirror->now_ms, past_ms);
    }
}

/* These go last and together, since they change the fastest. */
static int ask_for_listing(const struct asker *asker)
{
    struct tq_slurm_listing *listing = &asker->mirror->listing;
    struct tq_slurm_command command;
    if (tq_slurm_ask_for_nodes(listing, &command, asker->err) != 0 ||
        list(asker, &command, tq_slurm_take_nodes) != 0 ||
        tq_slurm_ask_for_jobs(listing, NULL, &command, asker->err) != 0 ||
        list(asker, &command, tq_slurm_take_jobs) != 0)
        return -1;
    set_time(asker->mirror);
    if (tq_slurm_ask_for_details(listing, NULL, &command, asker->err) != 0 ||
        (list(asker, &command, take_details) != 0 &&
         leave_out(asker, "throttles, excluded nodes and each node's share of a job",
                   asker->err->cause) != 0))
        return -1;
    struct tq_span config = asker->shown[TQ_SHOWN_CONFIG];
    return tq_slurm_take_settings(listing, config.text, config.length, asker->err);
}

int tq_mirror_ask(struct tq_mirror *mirror, int64_t limit_ms, struct tq_span shown[TQ_SHOWN_COUNT],
                  struct tq_error *err)
{
    struct tq_error fault;
    struct asker asker = { mirror, limit_ms, shown, &fault };
    return ask_for_site(&asker) == 0 && ask_database(&asker) == 0 && ask_for_listing(&asker) == 0
               ? 0
               : tq_failure(err, "cannot read Slurm: %s", fault.cause);
}
