/* Parts: an HTTP request's head; its body; what job 1 has printed. The head is "METHOD PATH", and
 * then a line for each header, as "origin: ...", and for each key of the query, as "count=5". One
 * process plays the gateway, the errand, the surveyor and the server. */
#include <stdlib.h>
#include <string.h>

#include "live/preview.h"
#include "live/survey/knowledge.h"
#include "live/web/exchange.h"
#include "live/web/routes.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/served.h"

/* They last until a request changes something. */
static struct tq_knowledge knowledge;
static struct tq_scene scene;

static void forget_server(void)
{
    if (knowledge.folder)
        tq_knowledge_forget(&knowledge);
    knowledge = (struct tq_knowledge){ 0 };
    tq_scene_free(&scene);
    fuzz_server_stop();
}

static void start_server(void)
{
    static const char *const jobs[] = {
        "{\"command\": \"a\", \"vnodes\": 3, \"limit\": \"1h\", \"stdout\": \"out.txt\"}",
        "{\"command\": \"b\", \"cores\": 2, \"vnodes\": 3, \"name\": \"Große\"}",
        "{\"tasks\": [{\"command\": \"c\", \"sweep\": \"1-3\"}], \"after\": [2]}",
    };
    forget_server();
    fuzz_server_start();
    for (size_t i = 0; i < TQ_COUNT_OF(jobs); i++) {
        json_t *request = json_pack("{s:s, s:{s:o, s:s}}", "op", "submit", "submission", "job",
                                    json_loads(jobs[i], 0, NULL), "directory", fuzz_folder());
        json_t *reply = fuzz_server_ask(true, request);
        struct tq_refusal refusal = { 0 };
        fuzz_require(tq_refusal_from_reply(reply, &refusal) == 0, &refusal.error);
        json_decref(reply);
        json_decref(request);
    }
    tq_knowledge_init(&knowledge, fuzz_folder());
}

static int survey(json_t *request, json_t *reply, struct tq_refusal *refusal)
{
    struct tq_error *err = &refusal->error;
    const char *op = tq_json_get_text(request, "op", "");
    if (!scene.deployment)
        fuzz_require(tq_knowledge_follow(&knowledge, true, err) == 0 &&
                         tq_scene_copy(&scene, fuzz_folder(), true, err) == 0 &&
                         tq_scene_read(&scene, err) == 0,
                     err);
    if (strcmp(op, "preview") == 0)
        return tq_preview(scene.deployment, &scene.assembly.state, request, reply, refusal);
    if (strcmp(op, "metrics") == 0)
        return tq_take_census(&knowledge.roster, &knowledge.tallies, fuzz_folder(), reply, err);
    return tq_knowledge_answer(&knowledge, tq_question_named(op), request, reply, refusal);
}

static json_t *unless_refused(int status, json_t *reply)
{
    if (status == 0)
        return reply;
    json_decref(reply);
    return NULL;
}

FUZZ_WRAP(json_t *, tq_channel_call, int fd, json_t *request, int64_t patience_ms,
          struct tq_refusal *refusal)
{
    (void)fd, (void)patience_ms;
    json_t *reply = json_object();
    int status = survey(request, reply, refusal);
    json_decref(request);
    return unless_refused(status, reply);
}

static json_t *run_errand(void *self, json_t *call, struct tq_refusal *refusal)
{
    (void)self;
    const struct tq_route *route = tq_route_find(tq_json_get_text(call, "path", ""));
    json_t *request = json_object_get(call, "request"), *reply = json_pack("{s:b}", "ok", true);
    int status = 0;
    if (route && request) {
        if (!knowledge.folder || !fuzz_server_is_running())
            start_server();
        struct tq_errand errand = { .user = "ann", .home = fuzz_folder(), .token = "t" };
        tq_json_put_text(request, "op", strrchr(route->path, '/') + 1);
        status = route->run(&errand, request, reply, refusal);
        if (route->changes && status == 0)
            forget_server();
    }
    json_decref(call);
    return unless_refused(status, reply);
}

static void read_line(char *line, struct tq_http_request *request, json_t *query)
{
    const struct {
        const char *name;
        const char **value;
    } headers[] = { { "host: ", &request->host },
                    { "origin: ", &request->origin },
                    { "site: ", &request->fetch_site },
                    { "authorization: ", &request->authorization },
                    { "type: ", &request->content_type } };
    for (size_t i = 0; i < TQ_COUNT_OF(headers); i++)
        if (strncmp(line, headers[i].name, strlen(headers[i].name)) == 0)
            *headers[i].value = line + strlen(headers[i].name);
    const char *key = strsep(&line, "=");
    if (line && json_array_append_new(query, json_pack("[s, s]", key, line)) != 0)
        request->query = NULL;
}

static void exchange(const struct fuzz_part *parts)
{
    json_t *query = json_array();
    struct tq_http_request request = { .host = "localhost:8080",
                                       .authorization = "Bearer t",
                                       .content_type = "application/json",
                                       .query = query,
                                       .body = parts[1].text,
                                       .body_size = parts[1].size };
    char *rest = parts[0].text;
    request.method = strsep(&rest, " ");
    request.path = rest ? strsep(&rest, "\n") : "/";
    while (rest)
        read_line(strsep(&rest, "\n"), &request, query);
    fuzz_file("out.txt", parts[2]);
    struct tq_web_front front = { .url = FUZZ_WEB_URL, .call = run_errand };
    struct tq_http_response response = tq_exchange(&front, &request);
    if (!response.status || !response.body)
        abort();
    free(response.body);
    json_decref(query);
}

int fuzz_web(const uint8_t *bytes, size_t size)
{
    return fuzz_confined(bytes, size, exchange);
}
