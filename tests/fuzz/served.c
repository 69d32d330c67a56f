#include "tests/fuzz/served.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/client.h"
#include "live/server/clock.h"
#include "live/server/endings.h"
#include "live/server/operations.h"
#include "live/server/site_commands.h"
#include "live/server/turn.h"
#include "live/server/work.h"
#include "tests/fuzz/fuzz.h"

#define OTHER_USER 54321

static const char site[] = "nodes:\n"
                           "  std: {count: 2, cores: 2, memory: 8G, disk: 1T, features: [ib]}\n"
                           "  gpu: {count: 1, cores: 2, memory: 16G, gpus: 2}\n"
                           "queues: {batch: {default: true}, short: {max_time: 1h}}\n"
                           "licences: {matlab: 2}\n";

static uv_loop_t loop;
static struct tq_server server;

/* The executor. Since it has the names of the real ones, the linker leaves those out. */

static void *create(const struct tq_executor_setting *setting, struct tq_error *err)
{
    (void)err;
    return setting->loop;
}

#define IGNORE(name, ...)                                                                          \
    static void name(void *self __attribute__((unused)), __VA_ARGS__)                              \
    {                                                                                              \
    }
#define UNUSED(type, name) type name __attribute__((unused))

typedef void job_visitor(void *asker, uint64_t job);

IGNORE(deploy, UNUSED(const struct tq_deployment *, deployment))
IGNORE(start, UNUSED(const struct tq_launch *, launch))
IGNORE(stop, UNUSED(uint64_t, id), UNUSED(int64_t, grace_ms), UNUSED(int64_t, delay_ms),
       UNUSED(bool, checkpoints))
IGNORE(set_suspended, UNUSED(uint64_t, id), UNUSED(bool, is_suspended))
IGNORE(allow, UNUSED(uint64_t, id), UNUSED(int64_t, allowed_ms))
IGNORE(send_signal, UNUSED(uint64_t, id), UNUSED(int, number))
IGNORE(forget, UNUSED(uint64_t, id))
IGNORE(visit_open_jobs, UNUSED(job_visitor *, visit), UNUSED(void *, asker))

static void do_nothing(void *self)
{
    (void)self;
}

static json_t *not_enforced(void *self)
{
    (void)self;
    return json_array();
}

static enum tq_finding adopt(void *self, uint64_t id)
{
    (void)self;
    return id % 2 ? TQ_FOUND_BEGUN : TQ_FOUND_NEVER_BEGUN;
}

static bool measure(void *self, uint64_t id, struct tq_use *use, json_t **samples)
{
    (void)self, (void)id;
    *use = (struct tq_use){ .ran_ms = 2000, .cpu_ms = 900, .memory_mib = 5, .peak_memory_mib = 7 };
    if (samples)
        *samples = json_pack("[[iii], [iii]]", 1000, 500, 7, 2000, 900, 5);
    return true;
}

#define IDLE_EXECUTOR(its_name)                                                                    \
    {                                                                                              \
        .name = (its_name), .create = create, .destroy = do_nothing, .deploy = deploy,             \
        .not_enforced = not_enforced, .start = start, .adopt = adopt, .adopted_all = do_nothing,   \
        .stop = stop, .set_suspended = set_suspended, .allow = allow, .signal = send_signal,       \
        .measure = measure, .forget = forget, .close_job = forget,                                 \
        .visit_open_jobs = visit_open_jobs                                                         \
    }

const struct tq_executor tq_local_executor = IDLE_EXECUTOR("local");
const struct tq_executor tq_slurm_executor = IDLE_EXECUTOR("slurm");

/* The disk has room, so a stall is the server's own fault. */
static void end_turn(void)
{
    uv_run(&loop, UV_RUN_NOWAIT);
    struct tq_error err;
    const char *stall = tq_turn_stall(&server);
    fuzz_require(!stall || tq_failure(&err, "%.500s", stall) == 0, &err);
}

void fuzz_server_stop(void)
{
    if (!fuzz_server_is_running())
        return;
    tq_server_end(&server);
    tq_site_commands_close(server.commands);
    tq_clock_close(server.clock);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    tq_engine_close(server.engine);
    tq_store_close(server.store);
    server = (struct tq_server){ 0 };
}

void fuzz_server_restart(void)
{
    fuzz_server_stop();
    struct tq_error err;
    json_t *description = json_pack("{s:s}", "site", site);
    server = (struct tq_server){
        .loop = &loop, .folder = fuzz_folder(), .is_shared = true, .web_url = FUZZ_WEB_URL
    };
    if (uv_loop_init(&loop) != 0)
        abort();
    fuzz_require((server.store = tq_store_open(server.folder, true, &err)), &err);
    fuzz_require((server.engine = tq_engine_open(server.store, description, &err)), &err);
    json_decref(description);
    server.clock = tq_clock_open(&server);
    server.commands = tq_site_commands_open(&server);
    fuzz_require(tq_server_begin(&server, &err) == 0, &err);
    end_turn();
}

void fuzz_server_start(void)
{
    fuzz_server_stop();
    fuzz_file(TQ_STORE_NAME, (struct fuzz_part){ 0 });
    fuzz_file(TQ_STORE_NAME "-wal", (struct fuzz_part){ 0 });
    fuzz_file(TQ_STORE_NAME "-shm", (struct fuzz_part){ 0 });
    /* A folder in its place spares each start the setting aside of room. */
    mkdir(fuzz_file("reserve", (struct fuzz_part){ 0 }), 0700);
    fuzz_server_restart();
}

bool fuzz_server_is_running(void)
{
    return server.loop;
}

json_t *fuzz_server_ask(bool as_operator, json_t *request)
{
    if (!fuzz_server_is_running())
        fuzz_server_start();
    (void)tq_server_now_ms(&server);
    json_t *reply = tq_operate(&server, as_operator ? geteuid() : OTHER_USER, getegid(), request);
    if (!reply || json_dumpb(reply, NULL, 0, JSON_COMPACT) == 0)
        abort();
    end_turn();
    return reply;
}

FUZZ_WRAP(json_t *, tq_client_call, struct tq_client *client, json_t *request,
          struct tq_refusal *refusal)
{
    (void)client;
    json_t *copy = json_deep_copy(request), *reply = fuzz_server_ask(true, copy);
    json_decref(copy);
    json_decref(request);
    if (tq_refusal_from_reply(reply, refusal) == 0)
        return reply;
    json_decref(reply);
    return NULL;
}

FUZZ_WRAP(json_t *, tq_client_gather, struct tq_client *client, json_t *request, const char *key,
          struct tq_refusal *refusal)
{
    json_t *page = wrap_tq_client_call(client, request, refusal);
    json_t *items = json_incref(json_object_get(page, key));
    json_decref(page);
    return items;
}

struct countdown {
    size_t left;
    uint64_t attempt;
};

static void count_down(void *self, struct tq_underway *attempt)
{
    struct countdown *countdown = self;
    if (countdown->left-- == 0)
        countdown->attempt = attempt->id;
}

void fuzz_server_end_attempt(size_t which, enum tq_outcome outcome)
{
    size_t count = tq_work_attempt_count(server.work);
    if (count == 0)
        return;
    struct countdown countdown = { .left = which % count };
    tq_work_visit(server.work, count_down, &countdown);
    tq_take_up_ending(&server, &(struct tq_ending){ .attempt = countdown.attempt,
                                                    .outcome = outcome,
                                                    .exit_code = outcome != TQ_OUTCOME_COMPLETED });
    end_turn();
}
