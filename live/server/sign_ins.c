/* The operations on the web page's tokens. A token is its user's uid, a dot and a secret. The store
 * has a setting for each user, with only the tokens' digests. */
#include <errno.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/server/operations.h"
#include "live/server/people.h"

#define SECRET_SIZE 24
#define TEXT_SIZE 80
#define MOST_TOKENS_A_USER 64
#define DEFAULT_LIFE_MS (7 * TQ_DAY_MS)
#define LONGEST_LIFE_MS (366 * TQ_DAY_MS)

struct text {
    char of[TEXT_SIZE];
};

static struct text in_hex(const uint8_t *bytes, size_t size)
{
    struct text text = { "" };
    base16_encode_update(text.of, size, bytes);
    return text;
}

static struct text digest_of(const char *token)
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, strlen(token), (const uint8_t *)token);
    sha256_digest(&hash, sizeof digest, digest);
    return in_hex(digest, sizeof digest);
}

static struct text setting_of(uid_t uid)
{
    struct text name;
    snprintf(name.of, sizeof name.of, "sign-ins of %u", uid);
    return name;
}

/* A new map from digests to grants, less those that have run out. */
static json_t *grants_of(struct tq_server *server, uid_t uid)
{
    json_t *stored = tq_store_setting(server->store, setting_of(uid).of), *grant;
    json_t *grants = json_object();
    const char *digest;
    json_object_foreach(stored, digest, grant)
    {
        if (tq_json_get_number(grant, "until_ms", 0) > tq_server_now_ms(server))
            json_object_set(grants, digest, grant);
    }
    json_decref(stored);
    return grants;
}

static void drop_next_to_run_out(json_t *grants)
{
    const char *digest, *next = NULL;
    int64_t next_ms = INT64_MAX;
    json_t *grant;
    json_object_foreach(grants, digest, grant)
    {
        if (tq_json_get_number(grant, "until_ms", 0) < next_ms) {
            next_ms = tq_json_get_number(grant, "until_ms", 0);
            next = digest;
        }
    }
    json_object_del(grants, next);
}

static int check_sign_in(const struct tq_server *server, const struct tq_caller *caller,
                         int64_t life_ms, struct tq_refusal *refusal)
{
    if (!server->web_url)
        return tq_refuse(refusal, TQ_REFUSED_WRONG_STATE,
                         "this server has no web page; start it with `twinq serve --web PORT`");
    if (!server->is_shared && caller->uid != geteuid())
        return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                         "this is another user's personal server, whose page cannot act as %s",
                         caller->user);
    if (life_ms <= 0 || life_ms > LONGEST_LIFE_MS)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                         "a sign-in lasts for more than 0 s, and at most 366 days");
    return 0;
}

int tq_op_sign_in(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                  json_t *reply, struct tq_refusal *refusal)
{
    int64_t life_ms = tq_json_get_number(request, "for_ms", DEFAULT_LIFE_MS);
    uint8_t secret[SECRET_SIZE];
    if (check_sign_in(server, caller, life_ms, refusal) != 0)
        return -1;
    if (getentropy(secret, sizeof secret) != 0)
        return tq_failure(&refusal->error, "cannot make a secret: %s", strerror(errno));
    struct text token;
    snprintf(token.of, sizeof token.of, "%u.%.*s", caller->uid, 2 * SECRET_SIZE,
             in_hex(secret, sizeof secret).of);
    json_t *grant = json_pack("{s:I, s:I}", "gid", (json_int_t)caller->gid, "until_ms",
                              (json_int_t)tq_server_now_ms(server) + life_ms);
    tq_json_put_text(grant, "user", caller->user);
    tq_json_put_flag(grant, "is_for_metrics", tq_json_get_flag(request, "is_for_metrics"));
    tq_json_put_text(reply, "token", token.of);
    tq_json_put_text(reply, "url", server->web_url);
    json_object_set_new(reply, "link", json_sprintf("%s#sign-in=%s", server->web_url, token.of));
    tq_json_copy_key(reply, grant, "until_ms");

    json_t *grants = grants_of(server, caller->uid);
    if (json_object_size(grants) >= MOST_TOKENS_A_USER)
        drop_next_to_run_out(grants);
    int status = json_object_set_new(grants, digest_of(token.of).of, grant);
    tq_store_set(server->store, setting_of(caller->uid).of, grants);
    json_decref(grants);
    return status == 0 ? 0 : tq_out_of_memory(&refusal->error);
}

int tq_op_sign_out(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                   json_t *reply, struct tq_refusal *refusal)
{
    int64_t uid = tq_json_get_number(request, "uid", caller->uid);
    const char *token = tq_json_get_text(request, "token", NULL);
    if (uid != caller->uid && !caller->is_operator)
        return tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                         "only an operator may sign another user out");
    if (uid != (uid_t)uid)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "\"uid\" is out of range");
    json_t *grants = grants_of(server, (uid_t)uid);
    size_t count = json_object_size(grants);
    if (token)
        json_object_del(grants, digest_of(token).of);
    else
        json_object_clear(grants);
    count -= json_object_size(grants);
    if (count)
        tq_store_set(server->store, setting_of((uid_t)uid).of, grants);
    tq_json_put_number(reply, "count", (int64_t)count);
    json_decref(grants);
    return 0;
}

int tq_op_bearer(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                 json_t *reply, struct tq_refusal *refusal)
{
    (void)caller;
    const char *token = tq_json_get_text(request, "token", "");
    uid_t uid = (uid_t)strtoul(token, NULL, 10);
    json_t *grants = grants_of(server, uid);
    json_t *grant = json_object_get(grants, digest_of(token).of);
    /* The account may have been removed, and its uid given to somebody else. */
    bool is_valid =
        grant && strcmp(tq_caller_of(server, uid, (gid_t)tq_json_get_number(grant, "gid", 0)).user,
                        tq_json_get_text(grant, "user", "")) == 0;
    if (is_valid) {
        json_object_update(reply, grant);
        tq_json_put_number(reply, "uid", uid);
    }
    json_decref(grants);
    return is_valid ? 0
                    : tq_refuse(refusal, TQ_REFUSED_NOT_SIGNED_IN,
                                "this sign-in is not known, or has ended; `twinq web` prints a "
                                "new link");
}
