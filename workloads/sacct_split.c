/* A row is first cut at every delimiter. If that gives too many cells, dynamic programming finds
 * the cheapest way to join neighbours, as in aligning two sequences. */
#include "workloads/sacct_split.h"

#include <stdlib.h>

#include "workloads/byte_mask.h"

#define MOST_MISFITS 2
/* Any number of likely joins costs less than one misfit, and any misfits less than no reading. */
#define MISFIT (32 * TQ_SACCT_MOST_SPARE_CELLS)
#define ODD 10
#define IMPOSSIBLE (TQ_SACCT_NO_FIT * MISFIT)

static bool is_number(struct tq_span cell)
{
    static const char *const words[] = { "UNLIMITED", "Partition_Limit", "INVALID", "Unknown",
                                         "None",      "INFINITE",        NULL };
    if (!tq_is_digit(cell.text[0]))
        return tq_log_find(cell, words) >= 0;
    return cell.length < 19 || !tq_log_has(cell, 'T');
}

static bool is_time(struct tq_span cell)
{
    if ((cell.length == 19 && cell.text[10] == 'T') || tq_sacct_ten_digits(cell) > 0)
        return true;
    int64_t time_ms;
    return tq_sacct_time(cell, TQ_DATE_ORDER_UNKNOWN, &time_ms) != TQ_SACCT_TIME_UNREADABLE &&
           (cell.length > 8 || !tq_is_digit(cell.text[0]) || tq_log_has(cell, ':'));
}

static bool is_id(struct tq_span cell)
{
    return tq_log_take_digits(&cell) >= 0 &&
           (cell.length == 0 || cell.text[0] == '_' || cell.text[0] == '.' || cell.text[0] == '+');
}

static bool is_tres(struct tq_span cell)
{
    size_t key_length = 0;
    while (key_length < cell.length && cell.text[key_length] != '=' && cell.text[key_length] != ' ')
        key_length++;
    return key_length >= 3 && key_length + 1 < cell.length && cell.text[key_length] == '=' &&
           cell.text[0] >= 'a';
}

/* `may_have_newline` only spares the search. */
static inline bool fits(enum tq_sacct_shape shape, struct tq_span cell, bool may_have_newline)
{
    if (cell.length == 0)
        return shape != TQ_SACCT_AS_ID && shape != TQ_SACCT_AS_STATE && shape != TQ_SACCT_AS_TIME;
    if (shape != TQ_SACCT_AS_TEXT && may_have_newline && tq_log_has(cell, '\n'))
        return false;
    switch (shape) {
    case TQ_SACCT_AS_WORD:
    case TQ_SACCT_AS_PARTITIONS:
    case TQ_SACCT_AS_FEATURES:
        return !tq_log_has(cell, ' ');
    case TQ_SACCT_AS_LIST:
    case TQ_SACCT_AS_GRES:
        return !tq_log_has(cell, '=');
    case TQ_SACCT_AS_TRES:
        return is_tres(cell);
    case TQ_SACCT_AS_ID:
        return is_id(cell);
    case TQ_SACCT_AS_STATE:
        return tq_sacct_state(cell) != NULL;
    case TQ_SACCT_AS_TIME:
        return is_time(cell);
    case TQ_SACCT_AS_NUMBER:
        return is_number(cell);
    default:
        return shape != TQ_SACCT_AS_NOTHING;
    }
}

static bool is_before(struct tq_span a, struct tq_span b)
{
    return memcmp(a.text, b.text, a.length < b.length ? a.length : b.length) < 0;
}

struct aligner {
    const struct tq_sacct_layout *layout;
    struct tq_span *cells;
    bool is_waiting, has_newline;
};

/* Whether a value that fits its column is still not what sacct would write there. */
static bool is_odd(const struct tq_sacct_column *column, struct tq_span cell)
{
    bool is_count = tq_log_count(cell) >= 0;
    switch (column->field) {
    case TQ_SACCT_CPUS:
    case TQ_SACCT_NODES:
    case TQ_SACCT_ELAPSED_SECONDS:
        return tq_sacct_count(cell) < 0;
    case TQ_SACCT_ELAPSED:
    case TQ_SACCT_LIMIT:
        return is_count;
    case TQ_SACCT_USER:
    case TQ_SACCT_PARTITION:
    case TQ_SACCT_QOS:
    case TQ_SACCT_CONSTRAINTS:
        return is_count || tq_log_has(cell, '/') || tq_log_has(cell, '=');
    default:
        break;
    }
    if (column->shape == TQ_SACCT_AS_TIME) /* a duration reads as a time of day */
        return cell.length <= strlen("00:00:00") && tq_log_has(cell, ':');
    if (column->shape == TQ_SACCT_AS_NUMBER)
        return tq_log_is(cell, "None");
    return column->shape == TQ_SACCT_AS_TEXT && cell.length > 0 && cell.text[0] != '/' &&
           strcmp(column->name, "WorkDir") == 0;
}

/* Of taking a cell and the one before it for parts of one value. */
static int32_t cost_of_joining(const struct aligner *aligner, size_t column, size_t at)
{
    enum tq_sacct_shape shape = aligner->layout->columns[column].shape;
    struct tq_span before = aligner->cells[at - 1], cell = aligner->cells[at];
    const char *delimiter = aligner->layout->delimiter;
    if (shape == TQ_SACCT_AS_TEXT) /* names hold delimiters more often than paths and comments */
        return aligner->layout->columns[column].field == TQ_SACCT_NAME ? 4 : 5;
    if (delimiter[1] || before.length == 0 || cell.length == 0 ||
        !fits(shape, cell, aligner->has_newline))
        return IMPOSSIBLE;
    if (shape == TQ_SACCT_AS_FEATURES && *delimiter == '|')
        return is_odd(&aligner->layout->columns[column], cell) ? ODD : 1;
    if (*delimiter != ',')
        return shape == TQ_SACCT_AS_ANYTHING ? 8 : IMPOSSIBLE;
    switch (shape) {
    case TQ_SACCT_AS_TRES: /* such a list is sorted, so a step back begins the next */
        return is_before(before, cell) ? 0 : 2;
    case TQ_SACCT_AS_LIST:
    case TQ_SACCT_AS_GRES:
        return tq_log_has(cell, ' ') ? IMPOSSIBLE : 1;
    case TQ_SACCT_AS_PARTITIONS: /* only a job that never started has several */
        return aligner->is_waiting ? 1 : 8;
    case TQ_SACCT_AS_FEATURES:
    case TQ_SACCT_AS_ANYTHING:
        return 8;
    default:
        return IMPOSSIBLE;
    }
}

/* Of taking a cell for the first part of a column's value. */
static int32_t cost_of_beginning(const struct aligner *aligner, size_t column, size_t at)
{
    const struct tq_sacct_column *columns = aligner->layout->columns;
    enum tq_sacct_shape shape = columns[column].shape;
    struct tq_span cell = aligner->cells[at];
    /* Before features, a space shows the rest of a text such as "a | b". */
    if (shape != TQ_SACCT_AS_FEATURES)
        cell = tq_span_trim(cell);
    if (!fits(shape, cell, aligner->has_newline))
        return MISFIT;
    if (is_odd(&columns[column], cell))
        return ODD;
    if (shape == TQ_SACCT_AS_TIME && !tq_is_digit(cell.text[0])) /* "None" is also a Reason */
        return 2;
    if (cell.length == 0) /* of two readings, the one that finds a value is the likelier */
        return shape != TQ_SACCT_AS_TEXT && shape != TQ_SACCT_AS_FEATURES;
    bool parts_a_list = *aligner->layout->delimiter == ',' && shape == TQ_SACCT_AS_TRES &&
                        column > 0 && columns[column - 1].shape == TQ_SACCT_AS_TRES &&
                        is_before(aligner->cells[at - 1], cell);
    return parts_a_list ? 3 : 0;
}

static int32_t add_costs(int32_t a, int32_t b)
{
    return a + b < IMPOSSIBLE ? a + b : IMPOSSIBLE;
}

/* costs[column * width + joins] is the least for the row up to cell `column + joins`, if that is in
 * `column`. These two are the ways to get there. */
static int32_t cost_if_first(const struct aligner *aligner, const int32_t *costs, size_t width,
                             size_t column, size_t joins)
{
    int32_t before = column > 0 ? costs[(column - 1) * width + joins] : joins ? IMPOSSIBLE : 0;
    if (before == IMPOSSIBLE)
        return IMPOSSIBLE;
    return add_costs(before, cost_of_beginning(aligner, column, column + joins));
}

static int32_t cost_if_joined(const struct aligner *aligner, const int32_t *costs, size_t width,
                              size_t column, size_t joins)
{
    int32_t before = joins > 0 ? costs[column * width + joins - 1] : IMPOSSIBLE;
    if (before == IMPOSSIBLE)
        return IMPOSSIBLE;
    return add_costs(before, cost_of_joining(aligner, column, column + joins));
}

static void join_cells(const struct aligner *aligner, const int32_t *costs, size_t width)
{
    struct tq_span values[TQ_SACCT_MOST_COLUMNS + 1];
    size_t count = aligner->layout->count, joins = width - 1;
    for (size_t column = count; column-- > 0;) {
        struct tq_span last = aligner->cells[column + joins];
        while (cost_if_joined(aligner, costs, width, column, joins) ==
               costs[column * width + joins])
            joins--;
        const char *start = aligner->cells[column + joins].text;
        values[column] = (struct tq_span){ start, (size_t)(last.text - start) + last.length };
        if (aligner->layout->columns[column].shape != TQ_SACCT_AS_TEXT)
            values[column] = tq_span_trim(values[column]);
    }
    memcpy(aligner->cells, values, count * sizeof *values);
}

/* Returns the least cost of the whole row. Readings with more misfits are given up at once, since
 * following them would take most of the time. */
static int32_t fill_costs(const struct aligner *aligner, int32_t *costs, size_t width,
                          int most_misfits)
{
    int32_t cost = IMPOSSIBLE;
    for (size_t column = 0; column < aligner->layout->count; column++)
        for (size_t joins = 0; joins < width; joins++) {
            cost = (int32_t)tq_min(cost_if_first(aligner, costs, width, column, joins),
                                   cost_if_joined(aligner, costs, width, column, joins));
            if (cost >= (most_misfits + 1) * MISFIT)
                cost = IMPOSSIBLE;
            costs[column * width + joins] = cost;
        }
    return cost;
}

static bool align(struct tq_sacct_split *split, struct aligner *aligner, struct tq_span row)
{
    size_t count = aligner->layout->count, width = split->cells.count - count + 1;
    if (!TQ_RESERVE(split->costs, count * width))
        return false;
    aligner->is_waiting = aligner->layout->delimiter[0] == ',' &&
                          (memmem(row.text, row.length, "None", strlen("None")) ||
                           memmem(row.text, row.length, "PENDING", strlen("PENDING")));
    int32_t *costs = split->costs.items, cost = fill_costs(aligner, costs, width, 0);
    if (cost == IMPOSSIBLE)
        cost = fill_costs(aligner, costs, width, MOST_MISFITS);
    split->misfits = cost / MISFIT;
    if (cost < IMPOSSIBLE) {
        join_cells(aligner, costs, width);
        split->cells.count = count;
    }
    return true;
}

/* The closing quote of a cell that opens with one; or NULL. */
static const char *end_of_quotes(const char *at, const char *end, char delimiter)
{
    for (at++; at < end; at++)
        if (*at == '"' && (++at == end || *at != '"'))
            return at == end || *at == delimiter ? at - 1 : NULL;
    return NULL;
}

/* The commas of "n[1,3]" and "7_[1,3]" part no cells. */
static const char *next_comma(const char *at, const char *end)
{
    for (; at < end && *at != ','; at++) {
        if (*at != '[')
            continue;
        const char *close = at + 1;
        while (close < end && strchr("0123456789,-:%.", *close))
            close++;
        if (close < end && *close == ']')
            at = close;
    }
    return at < end ? at : NULL;
}

/* The usual case: no quotes, and one byte that parts cells wherever it stands. */
static bool cut_at_every(struct tq_sacct_split *split, char delimiter, struct tq_span row)
{
    size_t count = 0, start = 0;
    for (size_t from = 0; from <= row.length; from += TQ_MASK_BYTES) {
        if (!TQ_RESERVE(split->cells, count + TQ_MASK_BYTES + 1))
            return false;
        struct tq_span *cells = split->cells.items;
        for (uint64_t mask = tq_byte_mask(row, from, delimiter); mask; mask &= mask - 1) {
            size_t end = from + (size_t)__builtin_ctzll(mask);
            cells[count++] = (struct tq_span){ row.text + start, end - start };
            start = end + 1;
        }
    }
    split->cells.items[count] = tq_span_after(row, start);
    split->cells.count = count + 1;
    return true;
}

static bool cut_at_delimiters(struct tq_sacct_split *split, const struct tq_sacct_layout *layout,
                              struct tq_span row)
{
    const char *delimiter = layout->delimiter, *end = row.text + row.length;
    if (!delimiter[1] && *delimiter != ',' && !(layout->has_quotes && tq_log_has(row, '"')))
        return cut_at_every(split, *delimiter, row);
    size_t length = strlen(delimiter);
    for (const char *at = row.text, *next = at; next; at = next ? next + length : end) {
        const char *quote = layout->has_quotes && at < end && *at == '"'
                                ? end_of_quotes(at, end, *delimiter)
                                : NULL;
        if (quote)
            next = quote + 1 < end ? quote + 1 : NULL;
        else if (length > 1)
            next = memmem(at, (size_t)(end - at), delimiter, length);
        else if (*delimiter == ',')
            next = next_comma(at, end);
        else
            next = memchr(at, *delimiter, (size_t)(end - at));
        struct tq_span cell = { at, (size_t)((next ? next : end) - at) };
        if (quote)
            cell = (struct tq_span){ at + 1, cell.length - 2 };
        if (!TQ_PUSH(split->cells, cell))
            return false;
    }
    return true;
}

/* Widths count bytes. An editor may have taken the spaces off the end. */
static bool cut_at_widths(struct tq_sacct_split *split, const struct tq_sacct_layout *layout,
                          struct tq_span row)
{
    for (size_t column = 0; column < layout->count; column++) {
        size_t width = layout->widths[column] < row.length ? layout->widths[column] : row.length;
        if (width < row.length && row.text[width] != ' ')
            return true;
        if (!TQ_PUSH(split->cells, tq_span_trim((struct tq_span){ row.text, width })))
            return false;
        row = tq_span_after(row, width + (width < row.length));
    }
    return true;
}

static bool is_padded(struct tq_span cell)
{
    return cell.length > 0 && (cell.text[0] == ' ' || cell.text[cell.length - 1] == ' ');
}

/* sacct leaves no time blank, but scripts do, so those count as one. A value that a fixed width cut
 * is no misfit. Only the spaces around a user's text mean something. */
static int count_misfits(const struct aligner *aligner)
{
    int misfits = 0;
    bool has_blank_time = false;
    for (size_t at = 0; at < aligner->layout->count; at++) {
        enum tq_sacct_shape shape = aligner->layout->columns[at].shape;
        struct tq_span *cell = &aligner->cells[at];
        if (shape == TQ_SACCT_AS_TEXT)
            continue;
        if (is_padded(*cell))
            *cell = tq_span_trim(*cell);
        if (shape == TQ_SACCT_AS_TIME && cell->length == 0)
            has_blank_time = true;
        else if (!fits(shape, *cell, aligner->has_newline))
            misfits += *aligner->layout->delimiter || cell->length == 0 ||
                       cell->text[cell->length - 1] != '+';
    }
    return misfits + has_blank_time;
}

bool tq_sacct_split(struct tq_sacct_split *split, const struct tq_sacct_layout *layout,
                    struct tq_span row)
{
    split->cells.count = 0;
    split->misfits = TQ_SACCT_NO_FIT;
    if (!(*layout->delimiter ? cut_at_delimiters : cut_at_widths)(split, layout, row))
        return false;
    size_t count = split->cells.count;
    struct aligner aligner = { layout, split->cells.items, .has_newline = tq_log_has(row, '\n') };
    if (count == layout->count)
        split->misfits = count_misfits(&aligner);
    else if (count > layout->count && count <= layout->count + TQ_SACCT_MOST_SPARE_CELLS)
        return align(split, &aligner, row);
    return true;
}

bool tq_sacct_is_row(const struct tq_sacct_split *split, const struct tq_sacct_layout *layout)
{
    int most = *layout->delimiter ? MOST_MISFITS : 0;
    return split->misfits <= most && (size_t)split->misfits * 3 <= layout->count;
}

size_t tq_sacct_first_misfit(const struct tq_sacct_split *split,
                             const struct tq_sacct_layout *layout)
{
    size_t at = split->cells.count == layout->count ? 0 : layout->count;
    while (at < layout->count && fits(layout->columns[at].shape, split->cells.items[at], false))
        at++;
    return at;
}

bool tq_sacct_may_begin_row(const struct tq_sacct_split *split,
                            const struct tq_sacct_layout *layout)
{
    for (size_t at = 0; at < split->cells.count && at < layout->count; at++) {
        enum tq_sacct_shape shape = layout->columns[at].shape;
        if (!fits(shape, split->cells.items[at], false))
            return false;
        /* Beyond a value that may hold the delimiter, cells and columns are out of step. */
        if (shape == TQ_SACCT_AS_TEXT || shape == TQ_SACCT_AS_FEATURES ||
            (*layout->delimiter == ',' && at > 0))
            return true;
    }
    return false;
}

void tq_sacct_split_free(struct tq_sacct_split *split)
{
    free(split->cells.items);
    free(split->costs.items);
}
