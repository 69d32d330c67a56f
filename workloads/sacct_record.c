#include "workloads/sacct_record.h"

#include <endian.h>
#include <time.h>

/* Slurm's NO_VAL and INFINITE, which some versions print as times. */
#define FIRST_FALSE_SECOND INT64_C(4294967294)
#define MOST_COUNT INT64_C(4000000000)

bool tq_sacct_append(tq_sacct_text *text, struct tq_span more)
{
    if (!TQ_RESERVE(*text, text->count + more.length + 1))
        return false;
    if (more.length > 0)
        memcpy(text->items + text->count, more.text, more.length);
    text->count += more.length;
    text->items[text->count] = '\0';
    return true;
}

/* More than any two digits give, and still so when it is one of several pairs. */
#define NO_PAIR INT64_C(10000000000)

static int64_t pair_at(const char *text)
{
    return tq_is_digit(text[0]) && tq_is_digit(text[1]) ? (text[0] - '0') * 10 + (text[1] - '0')
                                                        : NO_PAIR;
}

/* The seconds of "11:17:42", whose parts may pass 59; or -1. */
static int64_t clock_seconds(struct tq_span text)
{
    if (text.length != strlen("00:00:00") || text.text[2] != ':' || text.text[5] != ':')
        return -1;
    int64_t seconds =
        pair_at(text.text) * 3600 + pair_at(text.text + 3) * 60 + pair_at(text.text + 6);
    return seconds < NO_PAIR ? seconds : -1;
}

int64_t tq_sacct_ten_digits(struct tq_span text)
{
    const uint64_t bytes = UINT64_C(0x0101010101010101);
    if (text.length != 10 || pair_at(text.text) == NO_PAIR)
        return -1;
    uint64_t word;
    memcpy(&word, text.text + 2, sizeof word);
    word = le64toh(word) ^ '0' * bytes;
    if ((word | (word + 6 * bytes)) & 0xf0 * bytes)
        return -1;
    /* Neighbours are joined into numbers of two digits, of four, and of eight. */
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    word = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return pair_at(text.text) * 100000000 + (int64_t)word;
}

/* Slurm's own form, read here because the general parser takes ten times as long. */
static bool read_standard_time(struct tq_span text, int64_t *time_ms)
{
    static const int days_before[] = { 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365 };
    const char *at = text.text;
    if (text.length != 19 || at[4] != '-' || at[7] != '-' || (at[10] != 'T' && at[10] != ' ') ||
        at[13] != ':' || at[16] != ':')
        return false;
    int64_t year = pair_at(at) * 100 + pair_at(at + 2), month = pair_at(at + 5);
    int64_t day = pair_at(at + 8), hour = pair_at(at + 11);
    int64_t minute = pair_at(at + 14), second = pair_at(at + 17);
    if (year < 1970 || year > 2099 || month < 1 || month > 12 || day < 1 ||
        day > days_before[month] - days_before[month - 1] + (month == 2 && year % 4 == 0) ||
        hour > 23 || minute > 59 || second > 59)
        return false;
    int64_t leap_days = (year - 1969 + (month > 2)) / 4;
    int64_t days = (year - 1970) * 365 + leap_days + days_before[month - 1] + day - 1;
    *time_ms = (((days * 24 + hour) * 60 + minute) * 60 + second) * TQ_SECOND_MS;
    return true;
}

/* Spares the slow parsers most of what other columns hold. */
static bool may_be_date(struct tq_span text)
{
    size_t digits = 0;
    for (size_t at = 0; at < text.length; at++)
        digits += tq_is_digit(text.text[at]);
    return digits >= 2 && !tq_log_has(text, '=');
}

/* What SLURM_TIME_FORMAT=%c and the like give, and the general parser does not know. */
static bool read_other_time(struct tq_span text, int64_t *time_ms)
{
    static const char *const forms[] = { "%a %b %d %T %Y", "%a %b %d %T UTC %Y", "%a %d %b %Y %T",
                                         "%Y-%m-%d-%T",    "%Y-%m-%d_%T",        "%Y%m%dT%H%M%S",
                                         "%Y%m%d%H%M%S" };
    char copy[48] = "";
    memcpy(copy, text.text, text.length < sizeof copy ? text.length : 0);
    for (size_t at = 0; at < TQ_COUNT_OF(forms); at++) {
        struct tm parts = { 0 };
        const char *rest = strptime(copy, forms[at], &parts);
        if (rest && !*rest && parts.tm_year >= 69) {
            *time_ms = timegm(&parts) * TQ_SECOND_MS;
            return true;
        }
    }
    return false;
}

/* "11:17:17", "Ystday 11:17", "25 Dec 11:17" or "25 Dec 2024". */
static bool is_relative(struct tq_span text)
{
    size_t digits = 0, colons = 0, spaces = 0;
    for (size_t at = 0; at < text.length; at++) {
        if (strchr("-/.", text.text[at]))
            return false;
        digits += tq_is_digit(text.text[at]);
        colons += text.text[at] == ':';
        spaces += text.text[at] == ' ';
    }
    return digits >= 4 && digits <= 6 && tq_is_digit(text.text[text.length - 1]) &&
           (colons > 0 || spaces == 2);
}

static enum tq_sacct_time_form read_time(struct tq_span text, enum tq_date_order order,
                                         int64_t *time_ms)
{
    static const char *const no_time[] = { "Unknown", "None", "N/A", NULL };
    if (read_standard_time(text, time_ms))
        return TQ_SACCT_TIME_READ;
    int64_t seconds = text.length == 10 ? tq_sacct_ten_digits(text) : tq_log_count(text);
    if (seconds >= 0 && seconds <= FIRST_FALSE_SECOND + 1) {
        *time_ms = seconds * TQ_SECOND_MS;
        return TQ_SACCT_TIME_READ;
    }
    if (text.length == 0 || tq_log_find(text, no_time) >= 0)
        return TQ_SACCT_TIME_READ;
    if (is_relative(text))
        return TQ_SACCT_TIME_RELATIVE;
    if (!may_be_date(text))
        return TQ_SACCT_TIME_UNREADABLE;
    struct tq_date date;
    if (!tq_parse_local_date(text.text, text.length, 0, &date))
        return read_other_time(text, time_ms) ? TQ_SACCT_TIME_READ : TQ_SACCT_TIME_UNREADABLE;
    *time_ms = tq_date_in_order(date, order);
    if (*time_ms != TQ_NO_TIME)
        return TQ_SACCT_TIME_READ;
    return order == TQ_DATE_ORDER_UNKNOWN ? TQ_SACCT_TIME_TWO_WAYS : TQ_SACCT_TIME_UNREADABLE;
}

enum tq_sacct_time_form tq_sacct_time(struct tq_span text, enum tq_date_order order,
                                      int64_t *time_ms)
{
    *time_ms = TQ_NO_TIME;
    enum tq_sacct_time_form form = read_time(text, order, time_ms);
    /* A time of 0, in whatever zone it was printed. */
    if (*time_ms < TQ_DAY_MS || *time_ms >= FIRST_FALSE_SECOND * TQ_SECOND_MS - TQ_DAY_MS)
        *time_ms = TQ_NO_TIME;
    return form;
}

static int64_t clock_ms(struct tq_span text)
{
    int64_t seconds = clock_seconds(text);
    return seconds >= 0 ? seconds * TQ_SECOND_MS : tq_log_duration_ms(text);
}

int64_t tq_sacct_duration_ms(struct tq_span text, int64_t unit_ms)
{
    struct tq_span rest = text;
    int64_t first = tq_log_take_digits(&rest);
    if (first < 0 || first >= FIRST_FALSE_SECOND)
        return TQ_NO_TIME;
    if (rest.length == 0 || tq_log_is(rest, ".0"))
        return first * unit_ms;
    if (rest.text[0] != '-')
        return rest.text[0] == ':' ? clock_ms(text) : TQ_NO_TIME;
    int64_t more_ms = clock_ms(tq_span_after(rest, 1));
    return more_ms == TQ_NO_TIME ? TQ_NO_TIME : first * TQ_DAY_MS + more_ms;
}

/* 0 if it is none. */
static double size_of_unit(char letter)
{
    double size = 1;
    for (const char *unit = "KMGTP"; *unit; unit++) {
        size *= 1024;
        if (*unit == letter)
            return size;
    }
    return 0;
}

int64_t tq_sacct_count(struct tq_span text)
{
    int64_t whole = tq_log_count(text);
    if (whole >= 0)
        return whole < MOST_COUNT ? whole : -1;
    double count = tq_log_take_decimal(&text);
    if (count < 0)
        return -1;
    if (text.length > 0 && text.text[0] != '-') {
        double unit = size_of_unit(text.text[0]);
        if (unit == 0 || (text.length > 1 && text.text[1] != '-'))
            return -1;
        count *= unit;
    }
    return count < (double)MOST_COUNT ? (int64_t)(count + 0.5) : -1;
}

double tq_sacct_bytes(struct tq_span text, double unit_bytes)
{
    double amount = tq_log_take_decimal(&text);
    double unit = text.length == 0 ? unit_bytes : size_of_unit(text.text[0]);
    if (amount < 0 || amount > 1e15 || unit == 0 || text.length > 1)
        return -1;
    /* Only halves are printed exactly. Take the least that another fraction may stand for, lest a
     * whole node's memory become more than the node has. */
    bool is_rounded = (double)(int64_t)(amount * 2) < amount * 2 && amount > 0.005;
    return (amount - (is_rounded ? 0.005 : 0)) * unit;
}

static bool begins_with_word(struct tq_span text, const char *word)
{
    size_t length = strlen(word);
    return text.length >= length &&
           (text.length == length || text.text[length] == ' ' || text.text[length] == '+') &&
           memcmp(text.text, word, length) == 0;
}

const struct tq_sacct_state *tq_sacct_state(struct tq_span text)
{
    static const struct tq_sacct_state states[] = {
        { "COMPLETED", TQ_ROW_ENDED, TQ_OUTCOME_COMPLETED },
        { "FAILED", TQ_ROW_ENDED, TQ_OUTCOME_FAILED },
        { "CANCELLED", TQ_ROW_ENDED, TQ_OUTCOME_CANCELLED },
        { "TIMEOUT", TQ_ROW_ENDED, TQ_OUTCOME_TIMEOUT },
        { "OUT_OF_MEMORY", TQ_ROW_ENDED, TQ_OUTCOME_OUT_OF_MEMORY },
        { "OUT_OF_ME", TQ_ROW_ENDED, TQ_OUTCOME_OUT_OF_MEMORY },
        { "DEADLINE", TQ_ROW_ENDED, TQ_OUTCOME_CANCELLED },
        { "REVOKED", TQ_ROW_ENDED, TQ_OUTCOME_CANCELLED },
        { "LAUNCH_FAILED", TQ_ROW_ENDED, TQ_OUTCOME_FAILED },
        { "PREEMPTED", TQ_ROW_INTERRUPTED, TQ_OUTCOME_PREEMPTED },
        { "NODE_FAIL", TQ_ROW_INTERRUPTED, TQ_OUTCOME_NODE_FAILED },
        { "BOOT_FAIL", TQ_ROW_INTERRUPTED, TQ_OUTCOME_NODE_FAILED },
        { "REQUEUED", TQ_ROW_INTERRUPTED, TQ_OUTCOME_CANCELLED },
        { "REQUEUE_HOLD", TQ_ROW_INTERRUPTED, TQ_OUTCOME_CANCELLED },
        { "REQUEUE_FED", TQ_ROW_INTERRUPTED, TQ_OUTCOME_CANCELLED },
        { "SPECIAL_EXIT", TQ_ROW_INTERRUPTED, TQ_OUTCOME_FAILED },
        { "RESIZING", TQ_ROW_RESIZED, TQ_OUTCOME_UNKNOWN },
        { "PENDING", TQ_ROW_WAITING, TQ_OUTCOME_UNKNOWN },
        { "RESV_DEL_HOLD", TQ_ROW_WAITING, TQ_OUTCOME_UNKNOWN },
        { "RUNNING", TQ_ROW_RUNNING, TQ_OUTCOME_UNKNOWN },
        { "SUSPENDED", TQ_ROW_RUNNING, TQ_OUTCOME_UNKNOWN },
        { "CONFIGURING", TQ_ROW_RUNNING, TQ_OUTCOME_UNKNOWN },
        { "COMPLETING", TQ_ROW_RUNNING, TQ_OUTCOME_UNKNOWN },
        { "SIGNALING", TQ_ROW_RUNNING, TQ_OUTCOME_UNKNOWN },
        { "STAGE_OUT", TQ_ROW_RUNNING, TQ_OUTCOME_UNKNOWN },
        { "STOPPED", TQ_ROW_RUNNING, TQ_OUTCOME_UNKNOWN },
    };
    for (size_t at = 0; text.length > 0 && at < TQ_COUNT_OF(states); at++)
        if (states[at].name[0] == text.text[0] && begins_with_word(text, states[at].name))
            return &states[at];
    return NULL;
}
