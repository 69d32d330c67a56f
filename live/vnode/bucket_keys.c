#include "live/vnode/bucket_keys.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/base/array.h"

#define MOST_FILE_SIZE 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define OSSUTIL_SECRET "accessKeySecret"
#define BLANKS " \t\xc2\xa0" /* with the no-break space of a web page */

static const struct {
    const char *name;
    enum tq_bucket_key key;
} spellings[] = {
    { "aws_access_key_id", TQ_BUCKET_KEY_ID },
    { "access_key_id", TQ_BUCKET_KEY_ID },
    { "accessKeyID", TQ_BUCKET_KEY_ID },
    { "access_key", TQ_BUCKET_KEY_ID },
    { "aws_secret_access_key", TQ_BUCKET_SECRET },
    { "secret_access_key", TQ_BUCKET_SECRET },
    { OSSUTIL_SECRET, TQ_BUCKET_SECRET },
    { "secret_key", TQ_BUCKET_SECRET },
    { "aws_session_token", TQ_BUCKET_TOKEN },
    { "session_token", TQ_BUCKET_TOKEN },
    { "stsToken", TQ_BUCKET_TOKEN },
    { "access_token", TQ_BUCKET_TOKEN },
    { "endpoint", TQ_BUCKET_ENDPOINT },
    { "endpoint_url", TQ_BUCKET_ENDPOINT },
    { "host_base", TQ_BUCKET_ENDPOINT },
    { "region", TQ_BUCKET_REGION },
    { "provider", TQ_BUCKET_PROVIDER },
};

struct search {
    const char *wanted, *section;
    struct tq_bucket_keys current, chosen;
    size_t count_with_keys;
    bool has_wanted;
};

/* Cuts `end` too. */
static char *trim(char *text, char *end, const char *unwanted)
{
    while (end > text && strchr(unwanted, end[-1]))
        end--;
    *end = '\0';
    return text + strspn(text, unwanted);
}

/* Or the end. A secret may hold those signs too, but not after a blank. */
static char *comment_in(char *value)
{
    while (*value && !(strchr(BLANKS, *value) && value[1] && strchr("#;", value[1])))
        value++;
    return value;
}

static void close_section(struct search *search)
{
    const struct tq_bucket_keys *keys = &search->current;
    if (keys->of[TQ_BUCKET_KEY_ID] && keys->of[TQ_BUCKET_SECRET] && !search->has_wanted) {
        search->chosen = *keys;
        search->count_with_keys++;
        search->has_wanted = strcmp(search->section, search->wanted) == 0;
    }
    search->current = (struct tq_bucket_keys){ 0 };
}

static void take_line(struct search *search, char *line)
{
    char *sign = strchr(line, '='), *bracket = strchr(line, ']');
    if (*line == '[' && bracket) {
        close_section(search);
        search->section = trim(line + 1, bracket, BLANKS);
        if (strncmp(search->section, "profile ", strlen("profile ")) == 0)
            search->section += strlen("profile ");
    } else if (sign) {
        char *value = sign + 1 + strspn(sign + 1, BLANKS);
        value = trim(value, comment_in(value), BLANKS "\"'");
        const char *name = trim(line, sign, BLANKS);
        for (size_t i = 0; *value && i < TQ_COUNT_OF(spellings); i++)
            if (strcasecmp(name, spellings[i].name) == 0)
                search->current.of[spellings[i].key] = value;
        search->current.is_for_aliyun |= strcasecmp(name, OSSUTIL_SECRET) == 0;
    }
}

/* Returns NULL, or else what is wrong. */
static const char *read_text(const char *path, char text[MOST_FILE_SIZE + 2])
{
    FILE *file = fopen(path, "re");
    if (!file)
        return strerror(errno);
    size_t size = fread(text, 1, MOST_FILE_SIZE + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return strerror(error);
    if (size > MOST_FILE_SIZE)
        return "it is over 64 KiB";
    return strlen(text) == size ? NULL : "it is not text; if it is UTF-16, save it as UTF-8";
}

int tq_bucket_keys_read(const char *path, const char *profile, struct tq_arena *arena,
                        struct tq_bucket_keys *keys, struct tq_error *err)
{
    struct search search = { .wanted = profile ? profile : "default", .section = "default" };
    char *text = tq_arena_alloc(arena, MOST_FILE_SIZE + 2), *rest = NULL;
    if (!text)
        return tq_out_of_memory(err);
    const char *flaw = read_text(path, text);
    if (flaw)
        return tq_bad_input(err, "cannot read the credentials %.300s: %s", path, flaw);
    text += strspn(text, BYTE_ORDER_MARK);
    for (char *line; (line = strtok_r(text, "\r\n", &rest)); text = NULL)
        take_line(&search, line + strspn(line, BLANKS));
    close_section(&search);
    *keys = search.chosen;
    if (search.has_wanted || (!profile && search.count_with_keys == 1))
        return 0;
    if (!profile && search.count_with_keys)
        return tq_bad_input(err, "%.300s has several sets of keys; choose one with `profile`",
                            path);
    return tq_bad_input(err,
                        "%.300s has no aws_access_key_id and aws_secret_access_key under [%.64s]",
                        path, search.wanted);
}

/* Aliyun wants the bucket in the host's name, where most others want it in the path. */
static const char *provider_of(const struct tq_bucket_keys *keys)
{
    const char *endpoint = keys->of[TQ_BUCKET_ENDPOINT];
    if (endpoint ? strstr(endpoint, ".aliyuncs.com") != NULL : keys->is_for_aliyun)
        return "Alibaba";
    return !endpoint || strstr(endpoint, ".amazonaws.com") ? "AWS" : "Other";
}

int tq_bucket_keys_locate(struct tq_bucket_keys *keys, struct tq_arena *arena, struct tq_error *err)
{
    const char **of = keys->of, *region = of[TQ_BUCKET_REGION];
    if (!of[TQ_BUCKET_PROVIDER])
        of[TQ_BUCKET_PROVIDER] = provider_of(keys);
    if (of[TQ_BUCKET_ENDPOINT] || strcmp(of[TQ_BUCKET_PROVIDER], "AWS") == 0)
        return 0;
    if (!region || strcmp(of[TQ_BUCKET_PROVIDER], "Alibaba") != 0)
        return tq_bad_input(err, "a bucket that is not Amazon's needs an `endpoint`, or for "
                                 "Aliyun a `region` such as cn-hangzhou");
    size_t size = strlen(region) + sizeof "oss-.aliyuncs.com";
    char *endpoint = tq_arena_alloc(arena, size);
    if (!endpoint)
        return tq_out_of_memory(err);
    snprintf(endpoint, size, "%s%s.aliyuncs.com", strstr(region, "oss-") ? "" : "oss-", region);
    of[TQ_BUCKET_ENDPOINT] = endpoint;
    return 0;
}
