#include "config/job_mounts.h"

#include <limits.h>
#include <string.h>

#include "config/keys.h"

#define BUCKET_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

TQ_VOCABULARY(keys, "bucket", "path", "endpoint", "region", "provider", "credentials", "profile",
              "read_only", "patience")

static const char *const foreign_names[] = { "source",      "bucket",   "at",          "path",
                                             "destination", "path",     "mount_point", "path",
                                             "url",         "endpoint", "readonly",    "read_only",
                                             NULL };

static const struct tq_key_group group = { .place = "in a mount",
                                           .keys = keys,
                                           .foreign_names = foreign_names };

const char *tq_mount_key_name(size_t key)
{
    return keys(key);
}

/* Whatever is in a job gets stored, and is shown to operators. */
static int refuse_secrets(const struct tq_value *map, struct tq_error *err)
{
    static const char *const signs[] = { "secret", "key", "password", "token" };
    for (size_t i = 0; i < map->count; i++)
        for (size_t j = 0; j < TQ_COUNT_OF(signs); j++)
            if (strcasestr(map->entries[i].key->text, signs[j]))
                return tq_bad_value(err, map->entries[i].key,
                                    "a job cannot hold a bucket's keys; put them in a file that "
                                    "only you can read, and name it as `credentials`");
    return 0;
}

bool tq_is_aliyun_bucket(const char *bucket)
{
    return strncmp(bucket, "oss://", strlen("oss://")) == 0;
}

const char *tq_bucket_name(const char *bucket)
{
    bool has_scheme = tq_is_aliyun_bucket(bucket) || strncmp(bucket, "s3://", strlen("s3://")) == 0;
    return has_scheme ? strchr(bucket, '/') + 2 : bucket;
}

static bool climbs(const char *path)
{
    for (const char *at = path; (at = strstr(at, "..")); at++)
        if ((at == path || at[-1] == '/') && (!at[2] || at[2] == '/'))
            return true;
    return false;
}

/* NULL if the text may stand under that key. No answer quotes it, as it may hold a secret. */
static const char *flaw_of(enum tq_mount_key key, const char *text)
{
    size_t name_length = strspn(text, BUCKET_CHARACTERS);
    if (strlen(text) >= PATH_MAX)
        return "is longer than a path may be";
    if (key == TQ_MOUNT_BUCKET &&
        (!name_length || *text == '.' || (text[name_length] && text[name_length] != '/')))
        return "must be a name such as results, or results/2030 for a folder in it";
    if ((key == TQ_MOUNT_BUCKET || key == TQ_MOUNT_PATH) && climbs(text))
        return "cannot hold \"..\"";
    if (key == TQ_MOUNT_PATH && !text[strspn(text, "~./")])
        return "must be a folder other than /, the home and the working folder";
    if (key == TQ_MOUNT_ENDPOINT && strpbrk(text, "@? "))
        return "must be an address such as https://oss-cn-hangzhou.aliyuncs.com, with no keys in "
               "it";
    return NULL;
}

static int read_texts(const struct tq_value *map, struct tq_mount *mount, struct tq_error *err)
{
    for (enum tq_mount_key key = 0; key < TQ_MOUNT_KEY_COUNT; key++) {
        const struct tq_value *value = NULL;
        if (tq_read_text(map, keys(key), &value, err) != 0)
            return -1;
        if (!value && key <= TQ_MOUNT_PATH)
            return tq_bad_value(err, map, "a mount needs a %s", keys(key));
        if (!value)
            continue;
        mount->of[key] = value->text;
        const char *flaw =
            flaw_of(key, key == TQ_MOUNT_BUCKET ? tq_bucket_name(value->text) : value->text);
        if (flaw)
            return tq_bad_value(err, value, "a mount's %s %s", keys(key), flaw);
    }
    return 0;
}

static int read_mount(const struct tq_value *map, struct tq_mount *mount, struct tq_error *err)
{
    const struct tq_number_key patience = { keys(TQ_MOUNT_PATIENCE), TQ_NUMBER_DURATION, 0,
                                            TQ_DAY_MS };
    const struct tq_key_group *const groups[] = { &group, NULL };
    bool is_read_only = false;
    int64_t patience_ms = 0;
    if (refuse_secrets(map, err) != 0 || tq_check_keys(map, &group, groups, err) != 0 ||
        read_texts(map, mount, err) != 0 ||
        tq_read_flag(map, keys(TQ_MOUNT_READ_ONLY), &is_read_only, err) != 0)
        return -1;
    mount->of[TQ_MOUNT_READ_ONLY] = is_read_only ? "true" : NULL;
    return tq_read_number(map, &patience, &patience_ms, err);
}

static const char *path_of(const struct tq_mount *mount)
{
    const char *path = mount->of[TQ_MOUNT_PATH];
    return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

static bool lies_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    while (folder[length - 1] == '/')
        length--;
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static int check_apart(const struct tq_value *map, const struct tq_mount *mounts, size_t last,
                       struct tq_error *err)
{
    const char *path = path_of(&mounts[last]);
    for (size_t i = 0; i < last; i++) {
        const char *other = path_of(&mounts[i]);
        if (lies_within(path, other) || lies_within(other, path))
            return tq_bad_value(err, map, "the mounts at \"%.200s\" and \"%.200s\" overlap", other,
                                path);
    }
    return 0;
}

int tq_mounts_read(const struct tq_value *map, struct tq_arena *arena, struct tq_mounts *mounts,
                   struct tq_error *err)
{
    struct tq_value list;
    if (tq_read_maps(map, "mounts", arena, &list, err) != 0)
        return -1;
    if (list.count > TQ_MOST_MOUNTS)
        return tq_bad_value(err, &list, "a task may have at most %d mounts", TQ_MOST_MOUNTS);
    struct tq_mount *items = tq_arena_alloc(arena, (list.count + 1) * sizeof *items);
    if (!items)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < list.count; i++) {
        const struct tq_value *entry = list.entries[i].value;
        if (tq_check_map(entry, "a mount", err) != 0 || read_mount(entry, &items[i], err) != 0 ||
            check_apart(entry, items, i, err) != 0)
            return -1;
    }
    *mounts = (struct tq_mounts){ items, list.count };
    return 0;
}
