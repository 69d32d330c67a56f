#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/live_client.h"
#include "cli/server/commands.h"
#include "cli/site_options.h"
#include "core/base/units.h"
#include "live/server/clock.h"
#include "live/server/redeploy.h"
#include "live/server/site_commands.h"
#include "live/server/site_fitting.h"
#include "live/server/state_folder.h"
#include "live/server/turn.h"
#include "live/server/web_address.h"
#include "live/server/web_process.h"
#include "live/site_sources.h"

static const int watched_signals[] = { SIGTERM, SIGINT, SIGHUP };

enum {
    OPTION_WEB = 256,
    OPTION_WEB_URL
};

struct service {
    struct tq_site_options site;
    const char *web_address, *web_url;
    struct tq_web_address web;
    struct tq_server server;
    uv_loop_t loop;
    uv_signal_t signals[TQ_COUNT_OF(watched_signals)];
    char folder[PATH_MAX];
    json_t *sources, *fitted, *warnings;
};

static const struct argp_option options[] = {
    { "web", OPTION_WEB, "[HOST:]PORT", 0, "Serve the web page, by default on 127.0.0.1", 0 },
    { "web-url", OPTION_WEB_URL, "URL", 0, "Where browsers find the page, if behind a proxy", 0 },
    { 0 },
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct service *service = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &service->site;
    else if (key == OPTION_WEB)
        service->web_address = argument;
    else if (key == OPTION_WEB_URL)
        service->web_url = argument;
    else if (key == ARGP_KEY_END && service->web_url && !service->web_address)
        argp_error(state, "--web-url needs --web, to which the proxy sends its requests");
    else
        return tq_parse_site_alone(key, argument, state);
    return 0;
}

static const struct argp_child children[] = { { &tq_site_argp, 0, NULL, 0 }, { 0 } };

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .children = children,
    .doc =
        "Run real jobs on this machine or through Slurm, for you alone or, as root, for everyone.\v"
        "A site with no `nodes` is this machine's cores, memory and GPUs. TWINQ_STATE names the "
        "folder for the store and the socket. SIGHUP reloads the site; SIGTERM or Ctrl-C stops "
        "the server, and jobs go on.",
};

static void prepare_process(void)
{
    /* Else the store could come to be opened as standard error. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", O_RDWR);
    (void)close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &descriptors);
    }
    umask(022);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* A notice is then one write, which no site command's output can cut in two. */
    setvbuf(stderr, NULL, _IOLBF, 0);
}

static void print_warnings(json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        tq_print_warning("%s", json_string_value(json_array_get(warnings, i)));
    json_array_clear(warnings);
}

static void tell_of_failure(struct tq_server *server, const char *what, const struct tq_error *err)
{
    char line[TQ_NUMBER_TEXT_SIZE] = "";
    if (err->file[0] && err->line)
        snprintf(line, sizeof line, ":%lu", err->line);
    tq_server_notice(server, "%s, so the last one is still served: %s%s%s%s", what, err->file, line,
                     err->file[0] ? ": " : "", err->cause);
}

static void say(struct tq_server *server, const struct tq_deed *deed)
{
    (void)server;
    fprintf(stderr, "twinq: %s\n", json_string_value(deed->details));
}

/* A change that cannot be stored is taken back. */
static void say_once_stored(struct tq_server *server, const char *text)
{
    tq_turn_put_off(server, (struct tq_deed){ .act = say, .details = json_string(text) });
}

static void reload(struct service *service)
{
    struct tq_error err;
    struct tq_server *server = &service->server;
    json_t *sources = tq_store_setting(server->store, TQ_SOURCES_SETTING);
    json_t *site = tq_resolve_site_again(sources, &err);
    if (site && tq_reload(server, json_string_value(site), NULL, service->warnings, &err) == 0) {
        say_once_stored(server, "reloaded the site");
        print_warnings(service->warnings);
    } else {
        json_array_clear(service->warnings);
        tell_of_failure(server, "the site cannot be reloaded", &err);
    }
    json_decref(site);
    json_decref(sources);
}

static void on_signal(uv_signal_t *handle, int number)
{
    if (number == SIGHUP)
        reload(handle->data);
    else
        uv_stop(handle->loop);
}

static void take_up_given_site(struct service *service)
{
    struct tq_error err;
    struct tq_server *server = &service->server;
    const struct tq_deployment *served = tq_engine_deployment(server->engine);
    const json_t *site = json_object_get(served->description, "site");
    if (json_equal(site, json_object_get(service->fitted, "site")) &&
        tq_json_get_flag(served->description, "is_discovered") ==
            tq_json_get_flag(service->fitted, "is_discovered"))
        json_array_extend(service->warnings, served->warnings);
    else if (tq_deploy_site(server, service->fitted, NULL, service->warnings, &err) == 0)
        say_once_stored(server, "this site replaces the one that was served last");
    else
        tell_of_failure(server, "this site cannot be deployed until a later `twinq reload`", &err);
    json_t *sources = tq_store_setting(server->store, TQ_SOURCES_SETTING);
    if (!json_equal(sources, service->sources))
        tq_store_set(server->store, TQ_SOURCES_SETTING, service->sources);
    json_decref(sources);
}

static void put_amount(int64_t thousandths, const char *noun)
{
    char text[TQ_NUMBER_TEXT_SIZE];
    tq_format_milli(text, thousandths);
    fprintf(stderr, "%s %s%s", text, noun, thousandths == TQ_MILLI ? "" : "s");
}

static void greet(struct service *service)
{
    const struct tq_server *server = &service->server;
    const struct tq_deployment *deployment = tq_engine_deployment(server->engine);
    struct tq_resources capacity = tq_site_capacity(deployment->site);
    char memory[TQ_NUMBER_TEXT_SIZE];
    tq_format_size(memory, capacity.of[TQ_MEMORY_MIB]);
    fputs("twinq: serving ", stderr);
    put_amount((int64_t)tq_site_node_count(deployment->site) * TQ_MILLI, "node");
    fputs(" with ", stderr);
    put_amount(capacity.of[TQ_MILLICORES], "core");
    if (capacity.of[TQ_MEMORY_MIB])
        fprintf(stderr, ", %s of memory", memory);
    if (capacity.of[TQ_MILLIGPUS]) {
        fputs(", ", stderr);
        put_amount(capacity.of[TQ_MILLIGPUS], "GPU");
    }
    if (deployment->config->server.executor == TQ_EXECUTOR_SLURM)
        fputs(", through Slurm", stderr);
    fprintf(stderr, ", under %s, to %s\ntwinq: pid %d, state in ",
            deployment->policy.backfill->name, server->is_shared ? "every user" : "you alone",
            getpid());
    tq_print_plainly(service->folder, stderr);
    fputc('\n', stderr);
    if (server->web_url)
        fprintf(stderr, "twinq: the page is at %s; `twinq web` prints a link that signs you in\n",
                server->web_url);
    json_t *not_enforced = server->executor->not_enforced(server->executor_self);
    json_array_extend(service->warnings, not_enforced);
    json_decref(not_enforced);
    print_warnings(service->warnings);
}

static int begin_and_run(struct service *service, struct tq_error *err)
{
    struct tq_server *server = &service->server;
    server->clock = tq_clock_open(server);
    server->commands = tq_site_commands_open(server);
    int status =
        server->clock && server->commands ? tq_server_begin(server, err) : tq_out_of_memory(err);
    /* After the executor, which may have to find the server alone in its cgroup. */
    struct tq_web_process *web = NULL;
    if (status == 0 && server->web_url && !(web = tq_web_process_start(server, &service->web, err)))
        status = -1;
    if (status == 0) {
        take_up_given_site(service);
        greet(service);
        uv_run(server->loop, UV_RUN_DEFAULT);
        fputs("twinq: stopping; jobs go on, and the next server takes them up\n", stderr);
    }
    tq_web_process_stop(web);
    tq_server_end(server);
    tq_site_commands_close(server->commands);
    tq_clock_close(server->clock);
    return status;
}

static int run_loop(struct service *service, struct tq_error *err)
{
    int status = uv_loop_init(&service->loop);
    if (status != 0)
        return tq_failure(err, "cannot make the event loop: %s", uv_strerror(status));
    for (size_t i = 0; i < TQ_COUNT_OF(watched_signals); i++) {
        uv_signal_init(&service->loop, &service->signals[i]);
        service->signals[i].data = service;
        uv_signal_start(&service->signals[i], on_signal, watched_signals[i]);
    }
    status = begin_and_run(service, err);
    for (size_t i = 0; i < TQ_COUNT_OF(watched_signals); i++) {
        uv_close((uv_handle_t *)&service->signals[i], NULL);
        signal(watched_signals[i], SIG_IGN);
    }
    uv_run(&service->loop, UV_RUN_DEFAULT);
    uv_loop_close(&service->loop);
    return status;
}

static int serve(struct service *service, struct tq_error *err)
{
    struct tq_server *server = &service->server;
    *server = (struct tq_server){ .loop = &service->loop,
                                  .folder = service->folder,
                                  .is_shared = geteuid() == 0 };
    int lock = tq_state_folder_take(service->folder, server->is_shared, service->warnings, err);
    if (lock < 0)
        return -1;
    bool listens =
        service->web_address && tq_web_listen(&service->web, service->warnings, err) == 0;
    server->web_url = listens ? service->web.url : NULL;
    if ((listens || !service->web_address) &&
        (server->store = tq_store_open(service->folder, true, err)))
        server->engine = tq_engine_open(server->store, service->fitted, err);
    int status = server->engine ? run_loop(service, err) : -1;
    tq_engine_close(server->engine);
    tq_store_close(server->store);
    if (listens)
        close(service->web.fd);
    close(lock);
    return status;
}

static int read_options(struct service *service, struct tq_error *err)
{
    if (service->web_address &&
        tq_web_address_read(&service->web, service->web_address, service->web_url, err) != 0)
        return -1;
    struct tq_config_sources layers = tq_site_options_layers(&service->site);
    json_t *site = tq_resolve_site(&layers, err);
    if (site && (service->sources = tq_sources_to_json(&layers, err)))
        service->fitted = tq_fit_site(json_string_value(site), service->warnings, err);
    json_decref(site);
    return service->fitted ? 0 : -1;
}

int tq_run_server(int argc, char **argv)
{
    prepare_process();
    struct tq_error err;
    struct service service = { .warnings = json_array() };
    int status = argp_parse(&parser, argc, argv, 0, NULL, &service) == 0
                     ? read_options(&service, &err)
                     : tq_out_of_memory(&err);
    if (status == 0)
        status = serve(&service, &err);
    json_decref(service.sources);
    json_decref(service.fitted);
    json_decref(service.warnings);
    tq_site_options_free(&service.site);
    return status == 0 ? TQ_EXIT_SUCCESS : tq_report_error(&err);
}
