/* The tidy table of a study, as CSV and as HDF5. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/hdf5_table.h"
#include "analysis/result_tables.h"
#include "core/version.h"
#include "experiments/study_report.h"

#define TABLE_PATH "/results"

enum content {
    LEVEL,
    REPLICATE,
    METRIC,
    UNSTABLE,
    DROPPED,
};

struct column {
    enum content content;
    size_t index; /* of its axis or its gauge */
    enum tq_h5_type type;
    const char *units, *description;
    struct tq_sentence name;
};

struct columns {
    struct column items[TQ_MAX_AXES + TQ_MAX_STUDY_METRICS + 3];
    size_t count;
};

static void add_column(struct columns *columns, const char *name, struct column column)
{
    snprintf(column.name.text, sizeof column.name.text, "%s", name);
    columns->items[columns->count++] = column;
}

static void add_axis(struct columns *columns, const struct tq_study *study, size_t axis)
{
    static const char *const descriptions[] = {
        [TQ_AXIS_TRACE] = "The workload",
        [TQ_AXIS_LOAD] = "The load offered to the busiest resource; NaN for the trace's own",
        [TQ_AXIS_ARM] = "The arm's name",
        [TQ_AXIS_FIRST_KEY] = "The value of this key of the site",
    };
    bool is_real = axis == TQ_AXIS_LOAD || study->axes[axis].scale == TQ_FACTOR_NUMBERS;
    add_column(
        columns, study->axes[axis].key,
        (struct column){ .content = LEVEL,
                         .index = axis,
                         .type = is_real ? TQ_H5_REAL : TQ_H5_TEXT,
                         .description = descriptions[tq_min((int64_t)axis, TQ_AXIS_FIRST_KEY)] });
}

struct tq_sentence tq_study_metric_column(const struct tq_gauge *gauge)
{
    struct tq_sentence name = { "" };
    const char *unit = tq_metric_facts[gauge->metric].unit_name;
    tq_sentence_add(&name, "%s%s", tq_gauge_name(gauge).text, *unit ? "_" : "");
    for (; *unit; unit++)
        tq_sentence_add(&name, "%c", isalpha((unsigned char)*unit) ? tolower(*unit) : '_');
    return name;
}

static void add_metric(struct columns *columns, const struct tq_study *study, size_t index)
{
    const struct tq_gauge *gauge = &study->file.gauges.items[index];
    const struct tq_metric_facts *facts = &tq_metric_facts[gauge->metric];
    add_column(columns, tq_study_metric_column(gauge).text,
               (struct column){ .content = METRIC,
                                .index = index,
                                .type = TQ_H5_REAL,
                                .units = *facts->unit_name ? facts->unit_name : NULL,
                                .description = facts->title });
}

static void list_columns(const struct tq_study *study, struct columns *columns)
{
    columns->count = 0;
    for (size_t axis = 0; axis < study->axis_count; axis++)
        if (axis != TQ_AXIS_ARM || study->file.arms.count)
            add_axis(columns, study, axis);
    add_column(columns, "replicate",
               (struct column){ .content = REPLICATE,
                                .description = "Rows of one trace, load and replicate met the "
                                               "same jobs and failures" });
    for (size_t gauge = 0; gauge < study->file.gauges.count; gauge++)
        add_metric(columns, study, gauge);
    add_column(columns, "unstable",
               (struct column){ .content = UNSTABLE,
                                .description = "1 if the queue grew without bound, else 0" });
    add_column(columns, "dropped_jobs",
               (struct column){ .content = DROPPED,
                                .description = "Jobs that ran in another cell and not in this one, "
                                               "in any replicate" });
}

static size_t count_rows(const struct tq_study *study)
{
    return tq_study_point_count(study) * study->file.replicates;
}

static union tq_h5_cell cell_at(const struct tq_study *study, const struct column *column,
                                size_t row)
{
    size_t point = row / study->file.replicates, replicate = row % study->file.replicates;
    const struct tq_showing *showing = tq_study_showing(study, point);
    switch (column->content) {
    case REPLICATE:
        return (union tq_h5_cell){ .number = (int64_t)replicate + 1 };
    case METRIC:
        return (union tq_h5_cell){ .real =
                                       tq_study_values(study, point, column->index)[replicate] };
    case UNSTABLE:
        return (union tq_h5_cell){ .number = showing->is_unstable[replicate] };
    case DROPPED:
        return (union tq_h5_cell){ .number = (int64_t)showing->dropped.count };
    case LEVEL:
        break;
    }
    const struct tq_level *level =
        &study->axes[column->index].levels[tq_study_level(study, point, column->index)];
    return column->type == TQ_H5_REAL ? (union tq_h5_cell){ .real = level->number }
                                      : (union tq_h5_cell){ .text = level->label };
}

int tq_study_write_csv(const struct tq_study *study, FILE *out, struct tq_error *err)
{
    struct columns columns;
    list_columns(study, &columns);
    struct tq_sheet sheet = { 0 };
    for (size_t i = 0; i < columns.count; i++)
        tq_sheet_column(&sheet, "%s", columns.items[i].name.text);
    for (size_t row = 0; row < count_rows(study); row++) {
        for (const struct column *at = columns.items; at < columns.items + columns.count; at++) {
            union tq_h5_cell cell = cell_at(study, at, row);
            if (at->type == TQ_H5_TEXT)
                tq_sheet_text(&sheet, "%s", cell.text);
            else
                tq_sheet_number(&sheet, at->type == TQ_H5_REAL ? cell.real : (double)cell.number,
                                "");
        }
    }
    int status = tq_sheet_write_csv(&sheet, out, err);
    tq_sheet_free(&sheet);
    return status;
}

static bool write_columns(hid_t file, const struct tq_study *study)
{
    struct columns columns;
    list_columns(study, &columns);
    size_t rows = count_rows(study);
    union tq_h5_cell *cells = calloc(rows, sizeof *cells);
    bool done = cells && tq_h5_add_group(file, TABLE_PATH);
    for (struct column *at = columns.items; done && at < columns.items + columns.count; at++) {
        for (char *slash = at->name.text; (slash = strchr(slash, '/'));)
            *slash = '|'; /* HDF5 would take it for a folder */
        for (size_t row = 0; row < rows; row++)
            cells[row] = cell_at(study, at, row);
        struct tq_h5_column layout = { at->name.text, at->type, at->units, at->description };
        done = tq_h5_write_column(file, TABLE_PATH, &layout, cells, rows);
    }
    free(cells);
    return done;
}

int tq_study_write_hdf5(const struct tq_study *study, const struct tq_provenance *provenance,
                        const char *path, struct tq_error *err)
{
    struct tq_result_origin origin = { .inputs = provenance->inputs.items,
                                       .input_count = provenance->inputs.count,
                                       .command = provenance->command.items,
                                       .word_count = provenance->command.count };
    errno = 0;
    hid_t file = tq_h5_create_file(path);
    bool done =
        file >= 0 && tq_h5_set_text_attribute(file, "format", "twinq-sweep") &&
        tq_h5_set_integer_attribute(file, "format_version", TQ_STUDY_FORMAT_VERSION) &&
        tq_h5_set_text_attribute(file, "twinq_version", TQ_VERSION) &&
        tq_h5_set_text_attribute(file, "title", study->file.title) &&
        tq_h5_set_integer_attribute(file, "seed", (int64_t)study->file.ensemble.drawing.seed) &&
        tq_write_provenance_tables(file, &origin) && write_columns(file, study);
    if (file >= 0 && H5Fclose(file) < 0)
        done = false;
    return done ? 0
                : tq_failure(err, "cannot write the HDF5 file: %s",
                             errno ? strerror(errno) : "the library failed");
}
