#include "live/server/server.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "live/server/adoption.h"
#include "live/server/executors.h"
#include "live/server/job_rows.h"
#include "live/server/people.h"
#include "live/server/recovery.h"
#include "live/server/turn.h"
#include "live/server/upkeep.h"
#include "live/server/work.h"

const struct tq_server_settings *tq_server_settings(const struct tq_server *server)
{
    return &tq_engine_deployment(server->engine)->config->server;
}

const char *tq_server_name(const struct tq_server *server)
{
    static struct utsname machine;
    if (!machine.nodename[0] && uname(&machine) == 0)
        machine.nodename[strcspn(machine.nodename, ".")] = '\0';
    const char *name = tq_server_settings(server)->name;
    return name ? name : machine.nodename;
}

void tq_server_notice(struct tq_server *server, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    fprintf(stderr, "twinq: %s\n", text);
    json_t *details = json_object();
    tq_json_put_text(details, "message", text);
    tq_server_tell(server, "notice", details);
}

void tq_pass_on_notice(void *self, const char *text)
{
    tq_server_notice(self, "%s", text);
}

int tq_server_deploy(struct tq_server *server, json_t *description, struct tq_error *err)
{
    if (tq_turn_stall(server))
        return tq_failure(err, "%.500s", tq_turn_stall(server));
    if (tq_engine_deploy(server->engine, description, err) != 0)
        return -1;
    tq_take_up_deployment(server);
    tq_work_renumber_duties(server);
    tq_turn_ask_for_pass(server);
    return 0;
}

static void close_if_finished(void *self, uint64_t job)
{
    struct tq_server *server = self;
    if (!tq_job_is_unfinished(server, job))
        server->executor->close_job(server->executor_self, job);
}

int tq_server_begin(struct tq_server *server, struct tq_error *err)
{
    if (!(server->work = tq_work_load(server->store, err)))
        return -1;
    if (!(server->people = tq_people_create()) || !(server->turn = tq_turn_create(server)) ||
        !(server->upkeep = tq_upkeep_create(server)))
        return tq_out_of_memory(err);
    struct tq_call_handler handler = tq_turn_call_handler(server);
    if (tq_choose_executor(server, tq_server_settings(server)->executor, err) != 0 ||
        !(server->connections =
              tq_connections_open(server->loop, server->folder, server->is_shared, &handler, err)))
        return -1;
    tq_take_up_deployment(server);
    tq_resume_work(server);
    server->executor->visit_open_jobs(server->executor_self, close_if_finished, server);
    return 0;
}

void tq_server_end(struct tq_server *server)
{
    if (server->connections)
        tq_turn_end_last(server->turn);
    tq_connections_close(server->connections);
    if (server->executor_self)
        server->executor->destroy(server->executor_self);
    tq_upkeep_destroy(server->upkeep);
    if (server->turn)
        tq_turn_destroy(server->turn);
    tq_people_destroy(server->people);
    tq_adoption_forget(server);
    tq_work_destroy(server->work);
}
