#include "live/server/handback.h"

#include <argp.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/server/commands.h"
#include "live/client.h"
#include "live/deployment.h"
#include "live/paths.h"
#include "live/server/stored_state.h"

enum {
    OPTION_UNDO = 256,
    OPTION_NO_STORE
};

struct arguments {
    bool undoes, is_store_lost;
};

static const struct argp_option options[] = {
    { "undo", OPTION_UNDO, NULL, 0, "Let the server and job_submit.lua take jobs again", 0 },
    { "no-store", OPTION_NO_STORE, NULL, 0,
      "The server is gone with its state folder, so go by what Slurm shows alone", 0 },
    { 0 },
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == ARGP_KEY_ARG)
        argp_error(state, "it takes no arguments; for a state folder, set TWINQ_STATE=%s",
                   argument);
    if (key != OPTION_UNDO && key != OPTION_NO_STORE)
        return ARGP_ERR_UNKNOWN;
    *(key == OPTION_UNDO ? &arguments->undoes : &arguments->is_store_lost) = true;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc = "Hand all jobs that twinq holds in Slurm back to Slurm's own scheduler, and take no "
           "more.\vRun it as root on the server's machine, whether or not the server runs. Holds "
           "that owners and operators have asked for stay. Jobs from qsub and `twinq submit` that "
           "have not begun wait in twinq until --undo.",
};

static bool is_served(void)
{
    struct tq_refusal refusal = { 0 };
    struct tq_client *client = tq_client_connect(&refusal);
    tq_client_close(client);
    return client;
}

/* With another server's folder, the one that manages Slurm would hold the jobs again. */
static int check_folder(const char *folder, struct tq_error *err)
{
    char path[PATH_MAX + sizeof "/" TQ_STORE_NAME];
    snprintf(path, sizeof path, "%s/" TQ_STORE_NAME, folder);
    if (access(path, R_OK) != 0)
        return errno == ENOENT
                   ? tq_failure(err,
                                "%.300s has no store; set TWINQ_STATE to the server's folder, or "
                                "give --no-store if that is lost",
                                folder)
                   : tq_failure(err, "only root or the server's user may do that: %.300s: %s", path,
                                strerror(errno));
    struct tq_store *store = tq_store_open(folder, false, err);
    json_t *description = store ? tq_stored_part(store, TQ_PART_DEPLOYMENT) : NULL;
    struct tq_deployment *deployment =
        description ? tq_deployment_create(description, NULL, err) : NULL;
    int status = store && (deployment || !description) ? 0 : -1;
    if (status == 0 && is_served() &&
        (!deployment || deployment->config->server.executor != TQ_EXECUTOR_SLURM))
        status = tq_failure(err, "this server does not run jobs through Slurm; stop it first");
    tq_deployment_destroy(deployment);
    json_decref(description);
    tq_store_close(store);
    return status;
}

static void print_count(size_t count, const char *fate)
{
    if (count)
        printf("%7zu %s\n", count, fate);
}

static void print_report(const struct tq_handback *handback)
{
    puts("Slurm schedules its jobs again, until `twinq handback --undo`.");
    print_count(handback->released, "released");
    print_count(handback->held, "left held, as their owners or operators asked");
    print_count(handback->running, "left running");
    print_count(handback->resumed, "resumed, which twinq had suspended");
    print_count(handback->cancelled, "cancelled, as they had been in twinq");
    print_count(handback->left_waiting,
                "from qsub or `twinq submit` left waiting in twinq, which starts nothing now");
}

static int carry_out(const struct arguments *arguments, struct tq_error *err)
{
    char folder[PATH_MAX] = "";
    (void)tq_state_folder(folder, true);
    if (arguments->is_store_lost && is_served())
        return tq_bad_input(err, "the server runs, so leave --no-store out");
    if (!arguments->is_store_lost && check_folder(folder, err) != 0)
        return -1;
    struct tq_handback handback = { .folder = folder,
                                    .is_store_lost = arguments->is_store_lost,
                                    .is_served = is_served };
    struct tq_error cause;
    if ((arguments->undoes ? tq_take_again(folder, &cause) : tq_hand_back(&handback, &cause)) != 0)
        return tq_failure(err, "%.600s. It is not complete; run it again", cause.cause);
    if (!arguments->undoes)
        print_report(&handback);
    else
        puts(is_served() ? "twinq takes the jobs of its partitions again."
                         : "New jobs are held again, and wait until the server runs.");
    return fflush(stdout) == 0 ? 0
                               : tq_failure(err, "cannot write the result: %s", strerror(errno));
}

int tq_run_handback(int argc, char **argv)
{
    struct arguments arguments = { 0 };
    struct tq_error err;
    if (argp_parse(&parser, argc, argv, 0, NULL, &arguments) != 0)
        return TQ_EXIT_FAILURE;
    return carry_out(&arguments, &err) == 0 ? TQ_EXIT_SUCCESS : tq_report_error(&err);
}
