/* A changed byte mostly spoils a line of JSON. So libFuzzer is given a way to change its values. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "config/job_keys.h"
#include "config/job_running.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);

static const char values[] =
    "[0, 1, 2, 3, -1, 1000, 2147483647, 4294967296, 253402300799000, 9223372036854775807,"
    " -9223372036854775808, 0.5, 1e308, true, false, null, \"\", \"a\", \"1h\", \"2G\", \"1-5\","
    " \"short\", \"std1\", \"ib\", \"matlab\", \"unlimited\", \"prepare\", \"release\", "
    "\"\\u00e9\","
    " [], {}, [1], [\"a\"], [[1, 2, 1]], {\"a\": \"b\"}, [{\"command\": \"a\"}]]";

static size_t below(size_t count, unsigned *seed)
{
    return (size_t)rand_r(seed) % count;
}

static json_t *changed(const json_t *value, unsigned *seed)
{
    char text[1024];
    if (json_is_string(value) && json_string_length(value) < sizeof text && below(3, seed)) {
        size_t length = json_string_length(value);
        memcpy(text, json_string_value(value), length);
        return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, length, sizeof text));
    }
    json_t *all = json_loads(values, 0, NULL);
    json_t *chosen = json_incref(json_array_get(all, below(json_array_size(all), seed)));
    json_decref(all);
    return chosen;
}

static const char *any_job_key(unsigned *seed)
{
    size_t key = below(TQ_KEY_COUNT + TQ_RUNNING_KEY_COUNT, seed);
    return key < TQ_KEY_COUNT ? tq_job_keys[key].name : tq_running_key_name(key - TQ_KEY_COUNT);
}

static void change_within(json_t *holder, unsigned *seed)
{
    size_t count = json_object_size(holder) + json_array_size(holder);
    size_t at = count ? below(count, seed) : 0;
    void *member = json_object_iter(holder);
    for (size_t i = 0; member && i < at; i++)
        member = json_object_iter_next(holder, member);
    json_t *value = member ? json_object_iter_value(member) : json_array_get(holder, at);
    bool adds = !count || below(4, seed) == 0;
    if ((json_is_object(value) || json_is_array(value)) && below(8, seed))
        change_within(value, seed);
    else if (json_is_array(holder) && adds)
        json_array_append_new(holder, value ? json_deep_copy(value) : changed(NULL, seed));
    else if (json_is_array(holder))
        json_array_set_new(holder, at, changed(value, seed));
    else if (adds)
        json_object_set_new(holder, any_job_key(seed), changed(NULL, seed));
    else if (below(8, seed))
        json_object_iter_set_new(holder, member, changed(value, seed));
    else
        json_object_del(holder, json_object_iter_key(member));
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    uint8_t *end = bytes + size, *newline = memrchr(bytes, '\n', below(size + 1, &seed));
    uint8_t *line = newline ? newline + 1 : bytes;
    uint8_t *next = memchr(line, '\n', (size_t)(end - line));
    next = next ? next : end;
    uint8_t *start = memchr(line, '{', (size_t)(next - line));
    json_t *json = start && below(5, &seed)
                       ? json_loadb((char *)start, (size_t)(next - start), 0, NULL)
                       : NULL;
    if (!json)
        return LLVMFuzzerMutate(bytes, size, room);
    change_within(json, &seed);
    size_t length = json_dumpb(json, NULL, 0, JSON_COMPACT);
    size_t new_size = size - (size_t)(next - start) + length;
    if (new_size <= room) {
        memmove(start + length, next, (size_t)(end - next));
        json_dumpb(json, (char *)start, length, JSON_COMPACT);
    }
    json_decref(json);
    return new_size <= room ? new_size : size;
}
