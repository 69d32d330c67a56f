#include "live/server/site_commands.h"

#include <stdlib.h>

#include "live/server/mail_message.h"
#include "live/server/node_power.h"
#include "live/server/node_states.h"

#define MAILS_AT_ONCE 4
#define MOST_WAITING_MAILS 10000
#define QUIET_MS 60000

struct tq_site_commands {
    struct tq_server *server;
    struct tq_node_power power;
    struct tq_child_queue mail; /* of its own, so that hung mail holds up no boot */
    uint64_t quiet_until_ms, untold_failures;
};

struct tq_site_commands *tq_site_commands_open(struct tq_server *server)
{
    struct tq_site_commands *commands = calloc(1, sizeof *commands);
    if (!commands)
        return NULL;
    commands->server = server;
    tq_node_power_init(&commands->power, server);
    tq_child_queue_init(&commands->mail, server->loop, MAILS_AT_ONCE);
    return commands;
}

void tq_site_commands_close(struct tq_site_commands *commands)
{
    if (!commands)
        return;
    size_t releases = tq_node_power_close(&commands->power);
    size_t mails = tq_child_queue_close(&commands->mail);
    if (releases || mails)
        fprintf(stderr, "twinq: stopping before %zu releases of nodes and %zu mails\n", releases,
                mails);
    free(commands);
}

void tq_site_boot(struct tq_server *server, const char *node_name)
{
    tq_node_power_boot(&server->commands->power, node_name);
}

void tq_site_release(struct tq_server *server, const char *node_name)
{
    tq_node_power_release(&server->commands->power, node_name);
}

void tq_site_resume_boots(struct tq_server *server)
{
    struct tq_error err;
    const struct tq_deployment *deployment = tq_engine_deployment(server->engine);
    uint32_t count = (uint32_t)tq_site_node_count(deployment->site);
    struct tq_node_fact *facts = tq_node_states(server, 0, count, &err);
    json_t *notes = tq_node_notes(server);
    for (uint32_t node = 0; facts && node < count; node++) {
        char name[TQ_NODE_NAME_SIZE];
        if (facts[node].power != TQ_POWER_BOOTING)
            continue;
        tq_config_node_name(deployment->config, node, name);
        if (facts[node].health == TQ_HEALTHY || tq_has_failed_to_boot(notes, name))
            tq_site_boot(server, name);
    }
    json_decref(notes);
    free(facts);
}

static void tell_of_lost_mail(struct tq_site_commands *commands, const char *job, const char *why,
                              const char *failure)
{
    uint64_t now_ms = uv_now(commands->server->loop);
    char more[80] = "";
    if (now_ms < commands->quiet_until_ms) {
        commands->untold_failures++;
        return;
    }
    if (commands->untold_failures)
        snprintf(more, sizeof more, "; nor were %llu more since the last such notice",
                 (unsigned long long)commands->untold_failures);
    commands->untold_failures = 0;
    commands->quiet_until_ms = now_ms + QUIET_MS;
    tq_server_notice(commands->server, "mail about job %s was not sent: %s%s%s", job, why, failure,
                     more);
}

static void on_mail_ended(void *self, const json_t *variables, const char *failure)
{
    if (failure)
        tell_of_lost_mail(self, tq_json_get_text(variables, "TWINQ_JOB_ID", ""),
                          "the mail command ", failure);
}

static bool send_mail(struct tq_server *server, json_t *addresses, const char *id,
                      const char *occasion, const json_t *job)
{
    const struct tq_server_settings *settings = tq_server_settings(server);
    char subject[TQ_MAIL_SUBJECT_SIZE];
    tq_mail_subject(subject, job, occasion);
    char *message = tq_mail_message(addresses, tq_server_name(server), job, occasion);
    if (!message)
        return false;
    struct tq_site_command command = {
        .text = settings->mail_command,
        .arguments = json_pack("[s]", "twinq-mail"),
        .variables = json_pack("{s:s, s:s, s:s, s:s}", "TWINQ_JOB_ID", id, "TWINQ_USER",
                               tq_json_get_text(job, "user", ""), "TWINQ_OCCASION", occasion,
                               "TWINQ_SUBJECT", subject),
        .input = message,
        .limit_ms = settings->hook_limit_ms,
        .outlives_server = true,
        .ended = on_mail_ended,
        .self = server->commands,
    };
    json_array_extend(command.arguments, addresses);
    bool is_added = tq_lane_add(&server->commands->mail, &command);
    free(message);
    return is_added;
}

void tq_site_mail(struct tq_server *server, const char *to, const char *occasion, const json_t *job)
{
    struct tq_site_commands *commands = server->commands;
    if (!tq_server_settings(server)->mail_command)
        return;
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(id, tq_json_get_number(job, "id", 0));
    json_t *addresses = json_array();
    if (!tq_add_mail_addresses(addresses, to))
        tell_of_lost_mail(commands, id, "its address is not a plain one, like ann@lab.org", "");
    else if (commands->mail.waiting_count >= MOST_WAITING_MAILS)
        tell_of_lost_mail(commands, id, "10,000 mails are waiting for the mail command", "");
    else if (!send_mail(server, addresses, id, occasion, job))
        tell_of_lost_mail(commands, id, "out of memory", "");
    json_decref(addresses);
}
