/* A connection to the server: see docs/protocol.md. */
#ifndef TQ_LIVE_CLIENT_H
#define TQ_LIVE_CLIENT_H

#include "live/wire.h"

struct tq_client;

/* To the server of the state folder. Returns NULL and fills `refusal` on failure. */
struct tq_client *tq_client_connect(struct tq_refusal *refusal);

/* On a stream that is already open, which it takes over. The same on failure. */
struct tq_client *tq_client_adopt(int fd, struct tq_refusal *refusal);

/* Accepts NULL. */
void tq_client_close(struct tq_client *client);

/* Takes over `request`, which json_pack may have left NULL for a text that is not UTF-8. Returns
 * the reply, for json_decref; or NULL with `refusal` filled. */
json_t *tq_client_call(struct tq_client *client, json_t *request, struct tq_refusal *refusal);

/* Sends `text` with a newline in place of its NUL. A failure shows when the reply is read, which
 * may say why the other end hung up. */
void tq_send_line(int fd, char *text, size_t length);

/* Returning -1, with `refusal` filled, ends the listing. */
typedef int tq_item_visitor(void *self, json_t *item, struct tq_refusal *refusal);

/* Takes over `request`, and visits the items under `key` on each page of its answer. Returns 0, or
 * -1 with `refusal` filled. */
int tq_client_list(struct tq_client *client, json_t *request, const char *key,
                   tq_item_visitor *visit, void *self, struct tq_refusal *refusal);

/* The same, but it returns all the items as one array, or NULL. */
json_t *tq_client_gather(struct tq_client *client, json_t *request, const char *key,
                         struct tq_refusal *refusal);

#endif
