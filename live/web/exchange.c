#include "live/web/exchange.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "live/server/request_line.h"
#include "live/web/origin.h"
#include "live/web/page_files.h"
#include "live/web/routes.h"

#define JSON_TYPE "application/json"
#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"
#define BEARER "Bearer "

static const unsigned statuses[TQ_REFUSAL_KIND_COUNT] = {
    [TQ_REFUSED_BAD_REQUEST] = MHD_HTTP_BAD_REQUEST,
    [TQ_REFUSED_UNKNOWN_JOB] = MHD_HTTP_NOT_FOUND,
    [TQ_REFUSED_NOT_ALLOWED] = MHD_HTTP_FORBIDDEN,
    [TQ_REFUSED_WRONG_STATE] = MHD_HTTP_CONFLICT,
    [TQ_REFUSED_UNKNOWN_QUEUE] = MHD_HTTP_BAD_REQUEST,
    [TQ_REFUSED_REJECTED] = MHD_HTTP_BAD_REQUEST,
    [TQ_REFUSED_TOO_MANY] = MHD_HTTP_TOO_MANY_REQUESTS,
    [TQ_REFUSED_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
    [TQ_REFUSED_NOT_SIGNED_IN] = MHD_HTTP_UNAUTHORIZED,
};

/* Takes over `reply`. */
static struct tq_http_response in_json(unsigned status, json_t *reply)
{
    struct tq_http_response response = { status, JSON_TYPE, NULL, json_dumps(reply, JSON_COMPACT) };
    json_decref(reply);
    return response;
}

static struct tq_http_response refused(const struct tq_refusal *refusal)
{
    bool has_failed = refusal->error.kind == TQ_ERROR_FAILURE;
    return in_json(statuses[has_failed ? TQ_REFUSED_UNAVAILABLE : refusal->kind],
                   tq_refusal_to_reply(refusal));
}

static struct tq_http_response turned_away(unsigned status, const char *error, const char *message)
{
    json_t *reply = json_pack("{s:b, s:s}", "ok", false, "error", error);
    tq_json_put_text(reply, "message", message);
    return in_json(status, reply);
}

static bool is_method(const struct tq_http_request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

static bool only_gets(const struct tq_http_request *request)
{
    return is_method(request, "GET") || is_method(request, "HEAD");
}

static bool is_from_elsewhere(const struct tq_web_front *front,
                              const struct tq_http_request *request)
{
    const char *site = request->fetch_site;
    return (request->origin && !tq_is_own_origin(request->origin, request->host, front->url)) ||
           (site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0);
}

/* The value of `search`, say, is a text even if it is all digits. */
static json_t *typed(const char *key, json_t *text)
{
    static const char *const text_keys[] = { "search", "name", "user", "nodes", "text", NULL };
    for (const char *const *text_key = text_keys; *text_key; text_key++)
        if (strcmp(key, *text_key) == 0)
            return json_incref(text);
    size_t weight;
    struct tq_error err;
    const char *bytes = json_string_value(text);
    json_t *value = tq_weigh_request_line(bytes, strlen(bytes), &weight, &err) == 0
                        ? json_loads(bytes, JSON_DECODE_ANY, NULL)
                        : NULL;
    return value ? value : json_incref(text);
}

static json_t *read_query(const json_t *query, struct tq_error *err)
{
    if (!query) {
        (void)tq_bad_input(err, "the query is not UTF-8 text");
        return NULL;
    }
    json_t *keys = json_object();
    for (size_t i = 0; i < json_array_size(query); i++) {
        const char *key = json_string_value(json_array_get(json_array_get(query, i), 0));
        if (json_object_get(keys, key)) {
            (void)tq_bad_input(err, "the query gives \"%.64s\" twice", key);
            json_decref(keys);
            return NULL;
        }
        json_object_set_new(keys, key, typed(key, json_array_get(json_array_get(query, i), 1)));
    }
    return keys;
}

static json_t *read_body(const struct tq_http_request *request, struct tq_error *err)
{
    size_t weight;
    if (json_array_size(request->query) > 0) {
        (void)tq_bad_input(err, "a POST has its keys in its body, and not in the query");
        return NULL;
    }
    if (request->body_size == 0)
        return json_object();
    return tq_weigh_request_line(request->body, request->body_size, &weight, err) == 0
               ? tq_read_request_line(request->body, request->body_size, err)
               : NULL;
}

static bool says_json(const char *type)
{
    return type && strcspn(type, "; ") == strlen(JSON_TYPE) &&
           strncasecmp(type, JSON_TYPE, strlen(JSON_TYPE)) == 0;
}

/* The operation's keys; or NULL, with the answer to the mistake in `fault`. */
static json_t *read_keys(const struct tq_http_request *request, struct tq_http_response *fault)
{
    const struct tq_route *route = tq_route_find(request->path);
    bool posts = is_method(request, "POST");
    struct tq_error err;
    json_t *keys = NULL;
    if (!route) {
        *fault = turned_away(MHD_HTTP_NOT_FOUND, "unknown-route", "there is no such route");
    } else if (!posts && (route->changes || !only_gets(request))) {
        *fault = turned_away(MHD_HTTP_METHOD_NOT_ALLOWED, "bad-request",
                             route->changes ? "this takes POST" : "this takes GET or POST");
        fault->allowed_methods = route->changes ? "POST" : "GET, HEAD, POST";
    } else if (request->body_size > TQ_MOST_BODY_BYTES) {
        *fault = turned_away(MHD_HTTP_CONTENT_TOO_LARGE, "bad-request",
                             "a request may be at most 2 MiB; `twinq submit` takes larger jobs");
    } else if (request->body_size > 0 && !(posts && says_json(request->content_type))) {
        *fault = turned_away(MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "bad-request",
                             "a body goes with POST and Content-Type: " JSON_TYPE);
    } else if (!(keys = posts ? read_body(request, &err) : read_query(request->query, &err))) {
        *fault = turned_away(MHD_HTTP_BAD_REQUEST, "bad-request", err.cause);
    }
    return keys;
}

static struct tq_http_response answered(const struct tq_http_request *request, json_t *reply)
{
    if (strcmp(request->path, TQ_METRICS_PATH) != 0)
        return in_json(MHD_HTTP_OK, reply);
    char *text = strdup(tq_json_get_text(reply, "text", ""));
    json_decref(reply);
    return (struct tq_http_response){ MHD_HTTP_OK, METRICS_TYPE, NULL, text };
}

/* Takes over `token`. A mistake is told only to who is signed in, so the errand is always asked. */
static struct tq_http_response operate(const struct tq_web_front *front,
                                       const struct tq_http_request *request, json_t *token)
{
    struct tq_http_response fault = { 0 };
    struct tq_refusal refusal = { 0 };
    json_t *keys = read_keys(request, &fault);
    json_t *call = json_pack("{s:o, s:s*, s:o*}", "token", token, "path",
                             keys ? request->path : NULL, "request", keys);
    json_t *reply = front->call(front->self, call, &refusal);
    if (reply && fault.status) {
        json_decref(reply);
        return fault;
    }
    free(fault.body);
    return reply ? answered(request, reply) : refused(&refusal);
}

struct tq_http_response tq_exchange(const struct tq_web_front *front,
                                    const struct tq_http_request *request)
{
    struct tq_page_file file;
    if (!tq_is_own_host(request->host, front->url))
        return turned_away(MHD_HTTP_FORBIDDEN, "not-allowed",
                           "this page is not served under that host's name; see --web-url in "
                           "`twinq serve --help`");
    /* A link on another site may lead to the page. */
    bool is_followed_link = !request->origin && strcmp(request->path, "/") == 0;
    if (is_from_elsewhere(front, request) && !is_followed_link)
        return turned_away(MHD_HTTP_FORBIDDEN, "not-allowed",
                           "requests from other sites are refused");
    if (only_gets(request) && tq_page_find(request->path, &file))
        return (struct tq_http_response){ MHD_HTTP_OK, file.media_type, NULL, strdup(file.text) };
    const char *credentials = request->authorization;
    json_t *token = credentials && strncasecmp(credentials, BEARER, strlen(BEARER)) == 0
                        ? json_string(credentials + strlen(BEARER))
                        : NULL;
    return token ? operate(front, request, token)
                 : turned_away(MHD_HTTP_UNAUTHORIZED, "not-signed-in",
                               "sign in with the link that `twinq web` prints, or send its token "
                               "as \"Authorization: Bearer TOKEN\"");
}
