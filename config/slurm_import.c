/* Recognises Slurm's files, and reads them in an order that does not depend on the user's. */
#include <stdlib.h>
#include <string.h>

#include "config/slurm_site.h"

/* A later one overrides an earlier: the running daemon knows better than its file. */
enum stage {
    MAIN_CONF,
    OTHER_CONF,
    SHOWN,
    DUMP,
    TABLE,
    STAGE_COUNT
};

/* Whether some line sets one of `keys`. */
static bool sets(const char *text, const char *keys)
{
    for (; *text; text = strchrnul(text, '\n'), text += *text == '\n') {
        char key[64] = "";
        text += strspn(text, " \t");
        size_t length = strcspn(text, "= \t\n");
        memcpy(key, text, length < sizeof key ? length : 0);
        bool has_value = text[length + strspn(text + length, " \t")] == '=';
        if ((has_value || tq_slurm_is(key, "Include")) && tq_slurm_is(key, keys))
            return true;
    }
    return false;
}

static bool recognises(const char *head)
{
    return tq_slurm_is_dump(head) || tq_slurm_is_table(head) ||
           strncmp(head, "No reservations in the system", 29) == 0 ||
           sets(head, "ClusterName Slurmctld* ControlMachine NodeName NodeSet PartitionName "
                      "ReservationName Scheduler* SelectType* PriorityType PriorityWeight* "
                      "PreemptType AccountingStorage* Name AutoDetect Include");
}

static enum stage stage_of(const char *text)
{
    if (tq_slurm_is_dump(text))
        return DUMP;
    if (tq_slurm_is_table(text))
        return TABLE;
    if (tq_slurm_is_shown(text))
        return SHOWN;
    return sets(text, "ClusterName SlurmctldHost ControlMachine Include") ? MAIN_CONF : OTHER_CONF;
}

struct turn {
    enum stage stage;
    size_t index;
    const char *path, *text;
};

static int by_stage(const void *left, const void *right)
{
    const struct turn *a = left;
    const struct turn *b = right;
    if (a->stage != b->stage)
        return a->stage < b->stage ? -1 : 1;
    int order = sets(b->text, "ClusterName") - sets(a->text, "ClusterName");
    return order ? order : strcmp(a->path, b->path);
}

static void read_files(struct tq_slurm *slurm)
{
    const struct tq_import *import = slurm->import;
    struct turn *turns = tq_arena_alloc(import->arena, import->file_count * sizeof *turns);
    slurm->is_read = tq_arena_alloc(import->arena, import->file_count * sizeof *slurm->is_read);
    if (!tq_slurm_has(slurm, turns && slurm->is_read) || !turns)
        return;
    for (size_t i = 0; i < import->file_count; i++) {
        const struct tq_import_file *file = &import->files[i];
        turns[i] = (struct turn){ stage_of(file->text), i, file->path, file->text };
        slurm->shows_nodes |= turns[i].stage == SHOWN && strstr(file->text, " CPUTot=");
    }
    qsort(turns, import->file_count, sizeof *turns, by_stage);
    for (size_t i = 0; i < import->file_count && !slurm->has_failed; i++) {
        const struct turn *turn = &turns[i];
        if (slurm->is_read[turn->index] || (i && strcmp(turn->text, turn[-1].text) == 0))
            continue;
        slurm->is_read[turn->index] = true;
        if (turn->stage == DUMP)
            tq_slurm_read_dump(slurm, &import->files[turn->index]);
        else if (turn->stage == TABLE)
            tq_slurm_read_table(slurm, &import->files[turn->index]);
        else
            tq_slurm_read_conf(slurm, turn->index);
    }
}

static void say_what_is_missing(struct tq_slurm *slurm)
{
    if (!slurm->cluster->settings)
        tq_draft_note(slurm->draft, "No file gives the scheduler's settings, so these are Slurm's "
                                    "defaults. Add slurm.conf, or `scontrol show config`.");
    else if (!tq_slurm_peek(slurm->cluster, "SelectType"))
        tq_draft_note(slurm->draft,
                      "No file sets SelectType, so jobs share nodes, as from Slurm 23.11 on. "
                      "Before that each had whole nodes. `scontrol show config` settles it.");
    if (!tq_slurm_is(tq_slurm_peek(slurm->cluster, "AccountingStorageType"), "*slurmdbd"))
        return;
    if (!slurm->first[TQ_SLURM_ASSOCIATION])
        tq_draft_note(slurm->draft, "Accounts, their shares and their limits are in Slurm's "
                                    "database. Add the file of `sacctmgr dump CLUSTER`.");
    if (!slurm->first[TQ_SLURM_QOS])
        tq_draft_note(slurm->draft, "QOS levels and their limits are in Slurm's database. Add the "
                                    "output of `sacctmgr -P show qos`.");
}

static int import_slurm(const struct tq_import *import, struct tq_error *err)
{
    static void (*const steps[])(struct tq_slurm *) = {
        read_files,
        say_what_is_missing,
        tq_slurm_draft_nodes,
        tq_slurm_draft_queues,
        tq_slurm_draft_power,
        tq_slurm_draft_scheduler,
        tq_slurm_draft_accounts,
        tq_slurm_draft_priority,
        tq_slurm_draft_preemption,
        tq_slurm_draft_limits,
        tq_slurm_draft_calendar,
        tq_slurm_list_the_rest,
    };
    struct tq_slurm slurm = { .import = import, .draft = import->draft, .err = err };
    slurm.cluster = tq_slurm_add(&slurm, TQ_SLURM_CLUSTER, "", (struct tq_draft_origin){ 0 });
    for (size_t i = 0; i < TQ_COUNT_OF(steps) && !slurm.has_failed; i++)
        steps[i](&slurm);
    tq_names_free(&slurm.keys);
    free(slurm.named.items);
    return slurm.has_failed ? -1 : 0;
}

const struct tq_importer tq_slurm_importer = {
    .takes = "slurm.conf, gres.conf and the output of scontrol, sacctmgr and sshare",
    .recognises = recognises,
    .import = import_slurm,
};
