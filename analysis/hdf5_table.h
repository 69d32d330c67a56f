/* Tables in an HDF5 file: a group with one compressed, one-dimensional dataset for each column.
 * Rows are streamed, in memory that does not grow with their number. No object holds a time stamp,
 * so equal content gives equal bytes. A function that returns false leaves the cause in errno. */
#ifndef TQ_ANALYSIS_HDF5_TABLE_H
#define TQ_ANALYSIS_HDF5_TABLE_H

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

#define TQ_H5_MISSING (-1)
#define TQ_H5_MAX_COLUMNS 27

enum tq_h5_type {
    TQ_H5_INTEGER,
    TQ_H5_OPTIONAL, /* an integer that may be TQ_H5_MISSING */
    TQ_H5_BITS,     /* unsigned */
    TQ_H5_TEXT,
    TQ_H5_REAL, /* NAN where it is undefined */
};

struct tq_h5_column {
    const char *name;
    enum tq_h5_type type;
    const char *units; /* NULL for none */
    const char *description;
};

struct tq_h5_layout {
    const char *path;
    struct tq_h5_column columns[TQ_H5_MAX_COLUMNS]; /* a NULL name ends the list */
};

union tq_h5_cell {
    int64_t number;
    const char *text;
    double real;
};

/* One cell for each column. */
struct tq_h5_row {
    union tq_h5_cell cells[TQ_H5_MAX_COLUMNS];
};

/* Returns a negative id on failure. */
hid_t tq_h5_create_file(const char *path);

/* Creates a group and closes it. */
bool tq_h5_add_group(hid_t file, const char *path);

bool tq_h5_set_text_attribute(hid_t object, const char *name, const char *text);
bool tq_h5_set_integer_attribute(hid_t object, const char *name, int64_t value);

/* A dataset of one string, of any length. */
bool tq_h5_write_text(hid_t file, const char *path, const char *text);

struct tq_h5_table;

/* Borrows `layout`. Returns NULL on failure. */
struct tq_h5_table *tq_h5_table_create(hid_t file, const struct tq_h5_layout *layout);

/* Makes room for the texts of a row. No text added later may be longer than the longest so shown,
 * and none may be shown once rows are added. */
void tq_h5_table_fit(struct tq_h5_table *table, const struct tq_h5_row *row);

/* Makes room for any text in the column of that name, at some cost in size and speed. */
void tq_h5_table_fit_any(struct tq_h5_table *table, const char *column);

bool tq_h5_table_add(struct tq_h5_table *table, const struct tq_h5_row *row);

/* Writes what is left. */
bool tq_h5_table_finish(struct tq_h5_table *table);

/* Accepts NULL. */
void tq_h5_table_destroy(struct tq_h5_table *table);

/* A whole table in one call. It asks for the rows in order, twice over. */
bool tq_h5_write_table(hid_t file, const struct tq_h5_layout *layout, size_t row_count,
                       struct tq_h5_row (*make_row)(void *context, size_t row), void *context);

/* Adds one column to the group at `path`, for a table whose columns no layout can fix. */
bool tq_h5_write_column(hid_t file, const char *path, const struct tq_h5_column *column,
                        const union tq_h5_cell *cells, size_t row_count);

#endif
