#include "live/server/recovery.h"

#include "live/server/adoption.h"
#include "live/server/executors.h"
#include "live/server/node_orders.h"
#include "live/server/orders.h"
#include "live/server/people.h"
#include "live/server/site_commands.h"
#include "live/server/turn.h"
#include "live/server/work.h"

void tq_take_up_deployment(struct tq_server *server)
{
    tq_deploy_executor(server);
    tq_people_forget(server->people);
    tq_connections_limit(server->connections, tq_server_settings(server));
}

int tq_reopen_core(struct tq_server *server, struct tq_error *err)
{
    struct tq_engine *former = server->engine;
    struct tq_engine *engine =
        tq_engine_open(server->store, tq_engine_deployment(former)->description, err);
    struct tq_work *work = engine ? tq_work_load(server->store, err) : NULL;
    if (!work) {
        tq_engine_close(engine);
        return -1;
    }
    tq_adoption_forget(server);
    tq_work_destroy(server->work);
    server->work = work;
    server->engine = engine;
    tq_take_up_deployment(server);
    tq_engine_close(former);
    return 0;
}

static void adopt(void *self, struct tq_underway *attempt)
{
    struct tq_server *server = self;
    if (server->executor->adopt(server->executor_self, attempt->id) == TQ_FOUND_BEGUN)
        tq_pass_on_orders(server, attempt);
    else
        tq_order_launch(server, attempt);
}

static void resume_boots(struct tq_server *server, const struct tq_deed *deed)
{
    (void)deed;
    tq_site_resume_boots(server);
}

void tq_resume_work(struct tq_server *server)
{
    tq_work_visit(server->work, adopt, server);
    server->executor->adopted_all(server->executor_self);
    tq_pass_on_node_orders(server);
    tq_turn_put_off(server, (struct tq_deed){ .act = resume_boots });
    tq_turn_ask_for_pass(server);
}
