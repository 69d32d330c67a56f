#include "analysis/result_tables.h"

struct row_maker {
    const struct tq_division *division;
    const struct tq_recipients *recipients;
};

static union tq_h5_cell usage_cell(double core_ms)
{
    return (union tq_h5_cell){ core_ms < (double)INT64_MAX ? llround(core_ms) : INT64_MAX };
}

static const struct tq_h5_layout intervals_layout = {
    "/shares/intervals",
    {
        { "start_ms", TQ_H5_INTEGER, "ms", "When the interval begins" },
        { "end_ms", TQ_H5_INTEGER, "ms", "When it ends" },
        { "billed_core_ms", TQ_H5_INTEGER, "cores*ms", "The billed usage of all jobs in it" },
    },
};

static struct tq_h5_row interval_row(void *context, size_t row)
{
    const struct row_maker *maker = context;
    const struct tq_division *division = maker->division;
    int64_t start_ms = division->from_ms + (int64_t)row * division->interval_ms;
    return (struct tq_h5_row){ {
        { .number = start_ms },
        { .number = tq_min(start_ms + division->interval_ms, division->to_ms) },
        usage_cell(division->usage_by_interval[row]),
    } };
}

static struct tq_h5_row total_row(void *context, size_t row)
{
    const struct row_maker *maker = context;
    const struct tq_recipient *recipient = maker->recipients->ranked[row];
    return (struct tq_h5_row){ {
        { .text = recipient->name },
        usage_cell(recipient->total.received),
        usage_cell(recipient->total.due),
    } };
}

static struct tq_h5_row over_time_row(void *context, size_t row)
{
    const struct row_maker *maker = context;
    size_t rank = row / maker->division->interval_count;
    size_t interval = row % maker->division->interval_count;
    struct tq_portion portion = maker->recipients->ranked[rank]->by_interval[interval];
    return (struct tq_h5_row){ {
        { .number = (int64_t)rank },
        { .number = (int64_t)interval },
        usage_cell(portion.received),
        usage_cell(portion.due),
    } };
}

static bool write_recipients(hid_t file, struct row_maker maker, const char *totals_path,
                             const char *over_time_path)
{
    const struct tq_h5_column received = { "received_core_ms", TQ_H5_INTEGER, "cores*ms",
                                           "The billed usage that it received" };
    const struct tq_h5_column due = { "due_core_ms", TQ_H5_INTEGER, "cores*ms",
                                      "The billed usage that it was due" };
    const struct tq_h5_layout totals = {
        totals_path,
        { { "name", TQ_H5_TEXT, NULL, "Empty for the jobs that have none" }, received, due },
    };
    const struct tq_h5_layout over_time = {
        over_time_path,
        {
            { "name_row", TQ_H5_INTEGER, NULL,
              "Row of the table of the same name less _over_time" },
            { "interval_row", TQ_H5_INTEGER, NULL, "Row of /shares/intervals" },
            received,
            due,
        },
    };
    size_t count = maker.recipients->count;
    size_t followed = count < TQ_MOST_FOLLOWED ? count : TQ_MOST_FOLLOWED;
    return tq_h5_write_table(file, &totals, count, total_row, &maker) &&
           tq_h5_write_table(file, &over_time, followed * maker.division->interval_count,
                             over_time_row, &maker);
}

bool tq_write_share_tables(hid_t file, const struct tq_division *division)
{
    struct row_maker accounts = { division, &division->of[TQ_ACCOUNT] };
    struct row_maker users = { division, &division->of[TQ_USER] };
    struct row_maker parents = { division, &division->parents };
    return tq_h5_add_group(file, "/shares") &&
           tq_h5_write_table(file, &intervals_layout, division->interval_count, interval_row,
                             &users) &&
           write_recipients(file, accounts, "/shares/accounts", "/shares/accounts_over_time") &&
           write_recipients(file, users, "/shares/users", "/shares/users_over_time") &&
           write_recipients(file, parents, "/shares/parent_accounts",
                            "/shares/parent_accounts_over_time");
}
