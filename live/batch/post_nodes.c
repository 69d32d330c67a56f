/* nodes1:NODE,NODE,...: where a node is MILLICORES,MEMORY,LEVELS: its greatest amounts, and for
 * each sample a digit for each, in 63rds of those. */
#include "live/batch/post_nodes.h"

#include <math.h>
#include <string.h>

#include "core/base/units.h"

#define MARK "nodes1:"
#define TOP_LEVEL 63

static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz._";

static int64_t millicores_of(const struct tq_use_sample *samples, size_t at)
{
    struct tq_use_sample last = at ? samples[at - 1] : (struct tq_use_sample){ 0 };
    return tq_max(samples[at].cpu_ms - last.cpu_ms, 0) * TQ_MILLI /
           tq_max(samples[at].ran_ms - last.ran_ms, 1);
}

static char digit_for(int64_t amount, int64_t greatest)
{
    return digits[greatest ? lround((double)amount / (double)greatest * TOP_LEVEL) : 0];
}

static size_t put_node(char *post, size_t length, const struct tq_node_samples *node)
{
    int64_t millicores = 0, memory_mib = 0;
    for (size_t i = 0; i < node->count; i++) {
        millicores = tq_max(millicores, millicores_of(node->items, i));
        memory_mib = tq_max(memory_mib, node->items[i].memory_mib);
    }
    length = tq_post_put_number(post, tq_post_put_number(post, length, millicores), memory_mib);
    for (size_t i = 0; i < node->count; i++)
        length = tq_post_put(post, length,
                             (char[]){ digit_for(millicores_of(node->items, i), millicores),
                                       digit_for(node->items[i].memory_mib, memory_mib), 0 });
    return tq_post_put(post, length, ",");
}

size_t tq_post_nodes_write(char post[TQ_POST_SIZE], const struct tq_node_samples *nodes,
                           size_t count)
{
    if (!count)
        return 0;
    size_t length = tq_post_put(post, 0, MARK);
    for (size_t i = 0; i < count; i++)
        length = put_node(post, length, &nodes[i]);
    return tq_post_put(post, length, ":");
}

static double amount_for(char digit, int64_t greatest)
{
    return (double)(strchr(digits, digit) - digits) * (double)greatest / TOP_LEVEL;
}

static bool read_node(const char **next, const struct tq_launcher_report *report,
                      struct tq_node_samples *node)
{
    int64_t millicores, memory_mib;
    size_t length = 2 * (size_t)report->sample_count;
    if (!tq_post_take_number(next, 0, TQ_MOST_POSTED_AMOUNT, &millicores) ||
        !tq_post_take_number(next, 0, TQ_MOST_POSTED_AMOUNT, &memory_mib) ||
        strspn(*next, digits) != length || (*next)[length] != ',')
        return false;
    double cpu_ms = 0;
    node->count = report->sample_count;
    for (size_t i = 0; i < node->count; i++) {
        int64_t ran_ms = report->samples[i].ran_ms, last_ms = i ? node->items[i - 1].ran_ms : 0;
        cpu_ms += amount_for((*next)[2 * i], millicores) * (double)(ran_ms - last_ms) / TQ_MILLI;
        node->items[i] =
            (struct tq_use_sample){ ran_ms, llround(fmin(cpu_ms, (double)TQ_MOST_POSTED_AMOUNT)),
                                    llround(amount_for((*next)[2 * i + 1], memory_mib)) };
    }
    *next += length + 1;
    return true;
}

size_t tq_post_nodes_read(const char *post, const struct tq_launcher_report *report,
                          struct tq_node_samples nodes[TQ_MOST_SAMPLED_NODES])
{
    const char *next = strstr(post, MARK);
    if (!next)
        return 0;
    size_t count = 0;
    for (next += strlen(MARK); *next != ':'; count++)
        if (count == TQ_MOST_SAMPLED_NODES || !read_node(&next, report, &nodes[count]))
            return 0;
    return count;
}
