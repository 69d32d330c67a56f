/* What every node does before any starts a process. */
#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "live/batch/children.h"
#include "live/batch/folder.h"
#include "live/batch/relay.h"
#include "live/launcher/hosting.h"

/* Returns NULL, or else the folder that is at fault, with errno set. */
static const char *make_folders(const struct tq_briefing *briefing)
{
    if (!tq_make_own_folder(briefing->folder) || !tq_write_briefed_files(briefing))
        return briefing->folder;
    return tq_make_own_folder(briefing->scratch) ? NULL : briefing->scratch;
}

/* A prologue has written to the first process's. One that is missing is made later. */
static bool empty_stream(const struct tq_briefing *briefing, const char *path)
{
    const struct tq_briefed_process *first = briefing->processes;
    bool is_prologues = strcmp(path, first->output) == 0 || strcmp(path, first->error) == 0;
    return !(briefing->prologue && is_prologues) && truncate(path, 0) == 0;
}

/* Processes on several nodes may write to one file. */
static void empty_streams(const struct tq_relay *relay)
{
    const struct tq_briefing *briefing = &relay->parcel.briefing;
    if (briefing->numbers.appends || briefing->process_count == 1)
        return;
    for (size_t i = 0; i < briefing->process_count; i++) {
        if (!tq_relay_runs_process(relay, i))
            continue;
        empty_stream(briefing, briefing->processes[i].output);
        empty_stream(briefing, briefing->processes[i].error);
    }
}

/* What Slurm's own daemons use, which may be a name. */
static bool ask_address(const struct tq_relay *relay, char name[NI_MAXHOST])
{
    const char *words[] = { "sinfo",   "--all",     "--noheader",  "--Node",
                            "--nodes", relay->name, "--format=%o", NULL };
    int answer = memfd_create("twinq-address", MFD_CLOEXEC);
    if (answer < 0)
        return false;
    bool is_told = tq_child_run(&(struct tq_child){ .words = words, .output = answer }) &&
                   pread(answer, name, NI_MAXHOST - 1, 0) > 0;
    close(answer);
    name[strcspn(name, " \n")] = 0;
    return is_told;
}

static bool find_address(struct tq_relay *relay)
{
    char name[NI_MAXHOST] = { 0 }, *address = tq_needed(tq_arena_alloc(&relay->arena, NI_MAXHOST));
    struct addrinfo *found = NULL;
    if (!ask_address(relay, name)) {
        tq_relay_fail(relay, TQ_OUTCOME_NODE_FAILED, "sinfo does not tell the address of %s",
                      relay->name);
        return false;
    }
    if (getaddrinfo(name, NULL, &(struct addrinfo){ .ai_family = AF_INET }, &found) != 0) {
        tq_relay_fail(relay, TQ_OUTCOME_FAILED, "the NodeAddr of %s, %s, has no IPv4 address",
                      relay->name, name);
        return false;
    }
    getnameinfo(found->ai_addr, found->ai_addrlen, address, NI_MAXHOST, NULL, 0, NI_NUMERICHOST);
    freeaddrinfo(found);
    relay->address = address;
    return true;
}

static bool prepare_meeting(struct tq_relay *relay)
{
    const struct tq_briefing *briefing = &relay->parcel.briefing;
    if (tq_lists_variable(briefing->processes->environment, TQ_PARTY_VARIABLE))
        return find_address(relay);
    if (relay->count == 1 || !tq_is_hosting(briefing))
        return true;
    char *folder = tq_needed(tq_arena_alloc(&relay->arena, PATH_MAX));
    relay->notes.folder = folder;
    if (tq_hosting_folder(briefing, folder) && tq_notes_open(&relay->notes))
        return find_address(relay);
    tq_relay_fail(relay, TQ_OUTCOME_NODE_FAILED, "cannot watch %s on %s: %s", folder, relay->name,
                  strerror(errno));
    return false;
}

bool tq_relay_prepare(struct tq_relay *relay)
{
    const char *path = make_folders(&relay->parcel.briefing);
    if (path && errno != ENOSPC && errno != EDQUOT) /* a full disk is no fault of the job's */
        tq_relay_fail(relay, TQ_OUTCOME_FAILED, TQ_NO_SCRATCH, path, relay->name, strerror(errno));
    if (path)
        return false;
    empty_streams(relay);
    return prepare_meeting(relay);
}
