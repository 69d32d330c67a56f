#include "workloads/csv_record.h"

#include <string.h>

#include "workloads/csv_field.h"

void tq_csv_spot_record_column(struct tq_csv_record_columns *columns, struct tq_span name,
                               size_t cell, tq_text listed)
{
    for (enum tq_record_field field = 0; field < TQ_FIELD_COUNT; field++) {
        if (!columns->cells[field] && tq_span_spells(name, tq_record_field_name(field))) {
            columns->cells[field] = cell + 1;
            columns->names[field] = listed;
        }
    }
}

static struct tq_span cell_of(const struct tq_csv_record_columns *columns,
                              const struct tq_delimited *table, enum tq_record_field field)
{
    size_t cell = columns->cells[field];
    return cell && cell <= table->cells.count ? tq_span_trim(table->cells.items[cell - 1])
                                              : (struct tq_span){ "", 0 };
}

int tq_csv_read_record(const struct tq_csv_record_columns *columns,
                       const struct tq_delimited *table, const struct tq_csv_dialect *dialect,
                       struct tq_csv_row *row, struct tq_trace *trace, struct tq_error *err)
{
    struct tq_record_fields *fields = &row->record;
    struct tq_span extent = cell_of(columns, table, TQ_FIELD_EXTENT);
    *fields = (struct tq_record_fields){ 0 };
    if (!tq_parse_record_extent(extent, &fields->extent))
        return extent.length > 0
                   ? tq_bad_input(err,
                                  "record_extent \"%s\" is not finished, withdrawn, running or "
                                  "waiting",
                                  tq_span_excerpt(extent).text)
                   : 0;
    fields->has_extent = true;
    for (enum tq_record_field field = TQ_FIELD_WITHDRAWN; field < TQ_FIELD_COUNT; field++)
        if (tq_csv_read_time(dialect, tq_record_field_name(field), cell_of(columns, table, field),
                             &fields->times_ms[field], err) < 0)
            return -1;
    struct tq_span hosts = cell_of(columns, table, TQ_FIELD_HOSTS);
    if (tq_csv_is_guarded(hosts.text, hosts.length))
        hosts = tq_span_after(hosts, 1);
    return tq_trace_add_text(trace, hosts.text, hosts.length, &fields->hosts, err);
}

void tq_csv_acknowledge_record(const struct tq_csv_record_columns *columns, struct tq_trace *trace)
{
    for (enum tq_record_field field = 0; trace->is_record && field < TQ_FIELD_COUNT; field++) {
        size_t kept = 0;
        for (size_t at = 0; at < trace->ignored_columns.count; at++)
            if (trace->ignored_columns.items[at] != columns->names[field] &&
                strcmp(tq_trace_text(trace, trace->ignored_columns.items[at]),
                       TQ_SLURM_JOB_COLUMN) != 0)
                trace->ignored_columns.items[kept++] = trace->ignored_columns.items[at];
        trace->ignored_columns.count = kept;
    }
}
