/* twinq1:NUMBERS:MESSAGE:SAMPLES. Numbers end with commas. A sample is three of them: the time and
 * the CPU time since the last, and the memory. The nodes' samples come before all that, where
 * servers that do not know them pass over them. */
#include "live/batch/post.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"
#include "live/batch/batch.h"
#include "live/batch/post_nodes.h"
#include "live/batch/post_text.h"
#include "live/local/reports.h"

#define MARK "twinq1:"
#define MOST_MESSAGE_END 800
#define MOST_AMOUNT TQ_MOST_POSTED_AMOUNT
#define FEW_SAMPLES 12

enum {
    STAGE,
    OUTCOME,
    EXIT_CODE,
    SIGNAL,
    PID,
    RAN,
    CPU,
    MEMORY,
    PEAK,
    NUMBER_COUNT
};

static size_t put_message(char *post, size_t length, const char *message)
{
    for (; *message && length < MOST_MESSAGE_END; message++) {
        unsigned char byte = (unsigned char)*message;
        if (isalnum(byte) || strchr(" /._-", byte))
            post[length++] = (char)(byte == ' ' ? '+' : *message);
        else
            length += (size_t)sprintf(post + length, "%%%02X", byte);
    }
    return (size_t)(stpcpy(post + length, ":") - post);
}

/* Into at most `most`, each the last of its share of the time: they are densest at the start. */
static void merge(const struct tq_use_sample *samples, uint32_t count, int64_t most,
                  struct tq_node_samples *merged)
{
    int64_t memory_mib = 0;
    merged->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        int64_t span_ms = samples[count - 1].ran_ms / tq_max(most, 1) + 1;
        memory_mib = tq_max(memory_mib, samples[i].memory_mib);
        if (count > most && i + 1 < count &&
            samples[i].ran_ms / span_ms == samples[i + 1].ran_ms / span_ms)
            continue;
        merged->items[merged->count] = samples[i];
        merged->items[merged->count++].memory_mib = memory_mib;
        memory_mib = 0;
    }
}

static size_t put_samples(char *post, size_t length, const struct tq_launcher_report *report,
                          int64_t most)
{
    struct tq_node_samples merged;
    struct tq_use_sample last = { 0 };
    merge(report->samples, report->sample_count, most, &merged);
    for (uint32_t i = 0; i < merged.count; last = merged.items[i++]) {
        length = tq_post_put_number(post, length, merged.items[i].ran_ms - last.ran_ms);
        length = tq_post_put_number(post, length, merged.items[i].cpu_ms - last.cpu_ms);
        length = tq_post_put_number(post, length, merged.items[i].memory_mib);
    }
    return length;
}

static size_t put_nodes(char *post, const struct tq_node_samples *nodes, size_t count, int64_t most)
{
    static struct tq_node_samples merged[TQ_MOST_SAMPLED_NODES];
    for (size_t i = 0; i < count; i++)
        merge(nodes[i].items, nodes[i].count, most, &merged[i]);
    return tq_post_nodes_write(post, merged, count);
}

static size_t put_front(char *post, const struct tq_launcher_report *report)
{
    const int64_t numbers[NUMBER_COUNT] = {
        [STAGE] = report->stage,
        [OUTCOME] = report->outcome,
        [EXIT_CODE] = report->exit_code,
        [SIGNAL] = report->signal,
        [PID] = report->pid,
        [RAN] = report->use.ran_ms,
        [CPU] = report->use.cpu_ms,
        [MEMORY] = report->use.memory_mib,
        [PEAK] = report->peak_memory_mib,
    };
    size_t length = (size_t)(stpcpy(post, MARK) - post);
    for (int i = 0; i < NUMBER_COUNT; i++)
        length = tq_post_put_number(post, length, numbers[i]);
    post[length++] = ':';
    return put_message(post, length, report->message);
}

void tq_post_write_by_node(char post[TQ_POST_SIZE], const struct tq_launcher_report *report,
                           const struct tq_node_samples *nodes, size_t node_count)
{
    char whole[TQ_POST_SIZE];
    size_t front_length = put_front(whole, report);
    node_count = report->sample_count ? node_count : 0;
    for (int64_t most = report->sample_count;;) {
        size_t nodes_length = put_nodes(post, nodes, node_count, most);
        size_t length = put_samples(whole, front_length, report, most);
        if (nodes_length + length < TQ_POST_SIZE) {
            *(char *)mempcpy(post + nodes_length, whole, length) = '\0';
            return;
        }
        if (most <= FEW_SAMPLES && node_count)
            node_count--;
        else
            most--;
    }
}

void tq_post_write(char post[TQ_POST_SIZE], const struct tq_launcher_report *report)
{
    tq_post_write_by_node(post, report, NULL, 0);
}

static void make_printable(char *message)
{
    json_t *as_utf8 = json_string(message);
    for (unsigned char *byte = (unsigned char *)message; *byte; byte++) {
        bool is_wide_control = byte[0] == 0xc2 && byte[1] < 0xa0;
        if (is_wide_control && byte[1])
            byte[1] = '?';
        if (*byte < ' ' || *byte == 0x7f || is_wide_control || (*byte > 0x7f && !as_utf8))
            *byte = '?';
    }
    json_decref(as_utf8);
}

static bool take_message(const char **next, char *message, size_t size)
{
    const char *at = *next;
    for (size_t length = 0; *at && *at != ':' && length + 1 < size; at++) {
        message[length++] = (char)(*at == '+' ? ' ' : *at);
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            message[length - 1] = (char)strtol((char[]){ at[1], at[2], 0 }, NULL, 16);
            at += 2;
        }
    }
    make_printable(message);
    *next = at + 1;
    return *at == ':';
}

static bool take_samples(const char *next, struct tq_launcher_report *report)
{
    for (struct tq_use_sample last = { 0 }; *next && report->sample_count < TQ_MOST_SAMPLES;) {
        int64_t ran_ms, cpu_ms;
        if (!tq_post_take_number(&next, 0, MOST_AMOUNT, &ran_ms) ||
            !tq_post_take_number(&next, 0, MOST_AMOUNT, &cpu_ms) ||
            !tq_post_take_number(&next, 0, MOST_AMOUNT, &last.memory_mib))
            return false;
        last.ran_ms += ran_ms;
        last.cpu_ms += cpu_ms;
        report->samples[report->sample_count++] = last;
    }
    return !*next;
}

bool tq_post_read(const char *post, struct tq_launcher_report *report)
{
    static const int64_t most[NUMBER_COUNT] = {
        TQ_STAGE_CLEARED, TQ_OUTCOME_CANCELLED, UINT8_MAX,   NSIG - 1,    INT32_MAX,
        MOST_AMOUNT,      MOST_AMOUNT,          MOST_AMOUNT, MOST_AMOUNT,
    };
    int64_t numbers[NUMBER_COUNT];
    if (!(post = strstr(post, MARK)))
        return false;
    const char *next = post + strlen(MARK);
    for (int i = 0; i < NUMBER_COUNT; i++)
        if (!tq_post_take_number(&next, i == EXIT_CODE ? -1 : 0, most[i], &numbers[i]))
            return false;
    *report = (struct tq_launcher_report){ .stage = (int32_t)numbers[STAGE],
                                           .outcome = (int32_t)numbers[OUTCOME],
                                           .exit_code = (int32_t)numbers[EXIT_CODE],
                                           .signal = (int32_t)numbers[SIGNAL],
                                           .pid = numbers[PID],
                                           .use = { numbers[RAN], numbers[CPU], numbers[MEMORY] },
                                           .peak_memory_mib = numbers[PEAK] };
    return report->outcome != TQ_OUTCOME_PREEMPTED && *next++ == ':' &&
           take_message(&next, report->message, sizeof report->message) &&
           take_samples(next, report);
}

bool tq_batch_read_post(const char *comment, struct tq_ending *ending, struct tq_arena *arena)
{
    static struct tq_node_samples nodes[TQ_MOST_SAMPLED_NODES];
    struct tq_launcher_report report;
    if (!comment || !tq_post_read(comment, &report))
        return false;
    ending->use = tq_use_of_report(&report);
    if (report.sample_count)
        ending->samples =
            tq_samples_of_report(&report, nodes, tq_post_nodes_read(comment, &report, nodes));
    if (report.outcome == TQ_OUTCOME_UNKNOWN)
        return true;
    ending->outcome = (enum tq_outcome)report.outcome;
    ending->exit_code = report.exit_code;
    ending->signal = report.signal;
    if (*report.message)
        ending->message = tq_arena_copy(arena, report.message, strlen(report.message));
    return true;
}

bool tq_batch_is_cleared(const char *comment)
{
    struct tq_launcher_report report;
    return tq_post_read(comment, &report) && report.stage == TQ_STAGE_CLEARED;
}
