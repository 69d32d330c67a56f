/* twinq1:NUMBERS:MESSAGE:SAMPLES. Numbers end with commas. A sample is three of them: the time and
 * the CPU time since the last, and the memory. */
#include "live/batch/post.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"
#include "live/batch/batch.h"
#include "live/local/reports.h"

#define MARK "twinq1:"
#define MOST_MESSAGE_END 800
#define MOST_AMOUNT (INT64_C(1) << 48)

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

static size_t put_number(char *post, size_t length, int64_t number)
{
    if (length >= TQ_POST_SIZE)
        return length;
    return length + (size_t)snprintf(post + length, TQ_POST_SIZE - length, "%" PRId64 ",", number);
}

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

/* One for each `stride` of them. */
static size_t put_samples(char *post, size_t length, const struct tq_launcher_report *report,
                          uint32_t stride)
{
    struct tq_use_sample last = { 0 };
    int64_t memory_mib = 0;
    for (uint32_t i = 0; i < report->sample_count; i++) {
        const struct tq_use_sample *sample = &report->samples[i];
        memory_mib = tq_max(memory_mib, sample->memory_mib);
        if ((report->sample_count - 1 - i) % stride)
            continue;
        length = put_number(post, length, sample->ran_ms - last.ran_ms);
        length = put_number(post, length, sample->cpu_ms - last.cpu_ms);
        length = put_number(post, length, memory_mib);
        last = *sample;
        memory_mib = 0;
    }
    return length;
}

void tq_post_write(char post[TQ_POST_SIZE], const struct tq_launcher_report *report)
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
        length = put_number(post, length, numbers[i]);
    post[length++] = ':';
    length = put_message(post, length, report->message);
    for (uint32_t stride = 1; put_samples(post, length, report, stride) >= TQ_POST_SIZE;)
        stride++;
}

static bool take_number(const char **next, int64_t least, int64_t most, int64_t *number)
{
    size_t length = strcspn(*next, ",");
    if (!(*next)[length] || !tq_parse_integer(*next, length, number))
        return false;
    *next += length + 1;
    return *number >= least && *number <= most;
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
        if (!take_number(&next, 0, MOST_AMOUNT, &ran_ms) ||
            !take_number(&next, 0, MOST_AMOUNT, &cpu_ms) ||
            !take_number(&next, 0, MOST_AMOUNT, &last.memory_mib))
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
        if (!take_number(&next, i == EXIT_CODE ? -1 : 0, most[i], &numbers[i]))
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
    struct tq_launcher_report report;
    if (!comment || !tq_post_read(comment, &report))
        return false;
    ending->use = tq_use_of_report(&report);
    if (report.sample_count)
        ending->samples = tq_samples_of_report(&report);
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
