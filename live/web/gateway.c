#include "live/web/gateway.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/array.h"
#include "live/channel.h"
#include "live/web/errand.h"
#include "live/web/exchange.h"

#define MOST_CONNECTIONS 512U
#define IDLE_LIMIT_S 20U
#define STACK_BYTES ((size_t)512 << 10)
/* A browser hears a refusal only once it has sent all, so up to this much is read and dropped. */
#define MOST_DROPPED_BYTES ((size_t)32 << 20)

struct upload {
    TQ_ARRAY(char) kept;
    size_t size;
};

static const char *const fixed_headers[][2] = {
    { "Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; "
                                 "frame-ancestors 'none'; object-src 'none'" },
    { "X-Content-Type-Options", "nosniff" },
    { "Cross-Origin-Opener-Policy", "same-origin" },
    { "Cross-Origin-Resource-Policy", "same-origin" },
    { "Referrer-Policy", "same-origin" },
    { "Cache-Control", "no-store" },
};

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result add_pair(void *self, enum MHD_ValueKind kind, const char *key,
                                const char *value)
{
    (void)kind;
    json_t **query = self;
    if (json_array_append_new(*query, json_pack("[ss]", key, value ? value : "")) == 0)
        return MHD_YES;
    json_decref(*query);
    *query = NULL;
    return MHD_NO;
}

static enum MHD_Result send_response(struct MHD_Connection *connection,
                                     struct tq_http_response answer)
{
    struct MHD_Response *response =
        answer.body ? MHD_create_response_from_buffer(strlen(answer.body), answer.body,
                                                      MHD_RESPMEM_MUST_FREE)
                    : NULL;
    if (!response) {
        free(answer.body);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", answer.media_type);
    for (size_t i = 0; i < TQ_COUNT_OF(fixed_headers); i++)
        MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
    if (answer.allowed_methods)
        MHD_add_response_header(response, "Allow", answer.allowed_methods);
    if (answer.status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer realm=\"twinq\"");
    enum MHD_Result result = MHD_queue_response(connection, answer.status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result respond(const struct tq_web_front *front, struct MHD_Connection *connection,
                               struct tq_http_request request)
{
    json_t *query = json_array();
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_pair, &query);
    request.query = query;
    request.host = header(connection, "Host");
    request.origin = header(connection, "Origin");
    request.fetch_site = header(connection, "Sec-Fetch-Site");
    request.authorization = header(connection, "Authorization");
    request.content_type = header(connection, "Content-Type");
    struct tq_http_response answer = tq_exchange(front, &request);
    json_decref(query);
    return send_response(connection, answer);
}

/* False to hang up. */
static bool take_in(struct upload *upload, const char *bytes, size_t size)
{
    if ((upload->size += size) > TQ_MOST_BODY_BYTES)
        return upload->size <= MOST_DROPPED_BYTES;
    if (!TQ_RESERVE(upload->kept, upload->size))
        return false;
    memcpy(upload->kept.items + upload->kept.count, bytes, size);
    upload->kept.count = upload->size;
    return true;
}

/* It is called with the headers, with each piece of the body, and once more. */
static enum MHD_Result on_request(void *self, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *size, void **state)
{
    (void)version;
    struct tq_http_request request = { .method = method, .path = path };
    struct upload *upload = *state;
    if (!upload) {
        const char *length = header(connection, "Content-Length");
        request.body_size = length ? strtoull(length, NULL, 10) : 0;
        if (request.body_size >
            (header(connection, "Expect") ? TQ_MOST_BODY_BYTES : MOST_DROPPED_BYTES))
            return respond(self, connection, request);
        return (*state = calloc(1, sizeof *upload)) ? MHD_YES : MHD_NO;
    }
    if (*size > 0) {
        bool goes_on = take_in(upload, bytes, *size);
        *size = 0;
        return goes_on ? MHD_YES : MHD_NO;
    }
    request.body = upload->kept.items;
    request.body_size = upload->size;
    return respond(self, connection, request);
}

static void on_completed(void *self, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode how)
{
    (void)self, (void)connection, (void)how;
    struct upload *upload = *state;
    if (upload)
        free(upload->kept.items);
    free(upload);
}

static json_t *call_errand(void *self, json_t *call, struct tq_refusal *refusal)
{
    return tq_channel_call(*(int *)self, call, TQ_ERRAND_LIMIT_MS, refusal);
}

int tq_gateway_run(int port_fd, const char *url, int errands_fd, struct tq_error *err)
{
    struct tq_web_front front = { url, call_errand, &errands_fd };
    /* Before there are threads that could each do it. */
    json_object_seed(0);
    if (!MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, 0, NULL,
                          NULL, on_request, &front, MHD_OPTION_LISTEN_SOCKET, port_fd,
                          MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
                          MHD_OPTION_CONNECTION_TIMEOUT, IDLE_LIMIT_S, MHD_OPTION_THREAD_STACK_SIZE,
                          STACK_BYTES, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
                          MHD_OPTION_END))
        return tq_failure(err, "libmicrohttpd does not start");
    for (;;)
        pause();
}
