#include "live/client.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "live/paths.h"

struct tq_client {
    FILE *socket; /* for reading; writes go to its descriptor */
    char *line;
    size_t room;
};

static int connect_in(const char *folder)
{
    int folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0)
        return -1;
    struct sockaddr_un address = tq_socket_address(folder_fd);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_connected = fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
    int cause = errno;
    close(folder_fd);
    if (!is_connected && fd >= 0)
        close(fd);
    errno = cause;
    return is_connected ? fd : -1;
}

struct tq_client *tq_client_connect(struct tq_refusal *refusal)
{
    char folder[PATH_MAX];
    refusal->kind = TQ_REFUSED_UNAVAILABLE;
    errno = ENAMETOOLONG;
    int fd = tq_state_folder(folder, true) ? connect_in(folder) : -1;
    if (fd < 0) {
        (void)tq_failure(&refusal->error,
                         "no server answers in %.300s (%s); start one with `twinq serve`, or set "
                         "TWINQ_STATE to its folder",
                         folder, strerror(errno));
        return NULL;
    }
    return tq_client_adopt(fd, refusal);
}

struct tq_client *tq_client_adopt(int fd, struct tq_refusal *refusal)
{
    struct tq_client *client = calloc(1, sizeof *client);
    if (client && (client->socket = fdopen(fd, "r")))
        return client;
    free(client);
    close(fd);
    (void)tq_out_of_memory(&refusal->error);
    return NULL;
}

void tq_client_close(struct tq_client *client)
{
    if (!client)
        return;
    fclose(client->socket);
    free(client->line);
    free(client);
}

void tq_send_line(int fd, char *text, size_t length)
{
    text[length++] = '\n';
    for (size_t sent = 0; sent < length;) {
        ssize_t count = send(fd, text + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return;
        sent += count > 0 ? (size_t)count : 0;
    }
}

static int send_request(struct tq_client *client, const json_t *request, struct tq_refusal *refusal)
{
    char *text = request ? json_dumps(request, JSON_COMPACT) : NULL;
    if (!text)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "a name or a path is not UTF-8 text");
    size_t length = strlen(text);
    if (length < TQ_MAX_REQUEST_SIZE)
        tq_send_line(fileno(client->socket), text, length);
    free(text);
    return length < TQ_MAX_REQUEST_SIZE
               ? 0
               : tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "a request may be at most 32 MiB");
}

json_t *tq_client_call(struct tq_client *client, json_t *request, struct tq_refusal *refusal)
{
    int status = send_request(client, request, refusal);
    json_decref(request);
    if (status != 0)
        return NULL;
    ssize_t length = getline(&client->line, &client->room, client->socket);
    json_t *reply = length > 0 ? json_loadb(client->line, (size_t)length, 0, NULL) : NULL;
    if (!reply) {
        refusal->kind = TQ_REFUSED_UNAVAILABLE;
        (void)tq_failure(&refusal->error, "the server went away before it answered, and may or may "
                                          "not have carried out the request");
    } else if (tq_refusal_from_reply(reply, refusal) != 0) {
        json_decref(reply);
        return NULL;
    }
    return reply;
}

int tq_client_list(struct tq_client *client, json_t *request, const char *key,
                   tq_item_visitor *visit, void *self, struct tq_refusal *refusal)
{
    int status = 0;
    for (bool has_more = true; has_more && status == 0;) {
        json_t *reply = tq_client_call(client, json_incref(request), refusal);
        const json_t *items = json_object_get(reply, key);
        status = reply ? 0 : -1;
        for (size_t i = 0; status == 0 && i < json_array_size(items); i++)
            status = visit(self, json_array_get(items, i), refusal);
        json_t *next = json_object_get(reply, "next");
        has_more = next && json_object_set(request, "after", next) == 0;
        json_decref(reply);
    }
    json_decref(request);
    return status;
}

static int append(void *self, json_t *item, struct tq_refusal *refusal)
{
    return json_array_append(self, item) == 0 ? 0 : tq_out_of_memory(&refusal->error);
}

json_t *tq_client_gather(struct tq_client *client, json_t *request, const char *key,
                         struct tq_refusal *refusal)
{
    json_t *items = json_array();
    if (tq_client_list(client, request, key, append, items, refusal) == 0)
        return items;
    json_decref(items);
    return NULL;
}
