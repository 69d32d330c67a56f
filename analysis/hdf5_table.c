#include "analysis/hdf5_table.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define CHUNK_ROWS 16384
#define DEFLATE_LEVEL 1
/* Strings of a fixed width compress well, but one long text would widen every row. */
#define WIDEST_FIXED_TEXT 128

struct column {
    const struct tq_h5_column *layout;
    size_t longest;   /* text */
    size_t cell_size; /* in `cells` */
    char *cells;      /* one chunk; for strings of variable length, pointers to copies */
    bool is_blank;    /* the chunk holds only the fill value, so it need not be stored */
    hid_t memory_type, dataset;
};

struct tq_h5_table {
    hid_t group;
    struct column columns[TQ_H5_MAX_COLUMNS];
    size_t column_count;
    hsize_t written, buffered; /* rows */
};

static void release(hid_t id)
{
    if (id >= 0)
        H5Idec_ref(id);
}

static hid_t creation_list(hid_t list_class)
{
    hid_t list = H5Pcreate(list_class);
    if (list >= 0 && H5Pset_obj_track_times(list, false) < 0) {
        release(list);
        return H5I_INVALID_HID;
    }
    return list;
}

hid_t tq_h5_create_file(const char *path)
{
    /* The library's exit handler crashes on a file that a full disk kept from closing. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t creation = creation_list(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    hid_t file = H5I_INVALID_HID;
    /* Chunks are written whole and once, so need no cache. Cluster file systems may
     * refuse locks. */
    if (H5Pset_cache(access, 0, 0, 0, 0) >= 0 && H5Pset_file_locking(access, false, true) >= 0)
        file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    release(creation);
    release(access);
    return file;
}

static hid_t create_group(hid_t file, const char *path)
{
    hid_t creation = creation_list(H5P_GROUP_CREATE);
    hid_t group = H5Gcreate2(file, path, H5P_DEFAULT, creation, H5P_DEFAULT);
    release(creation);
    return group;
}

bool tq_h5_add_group(hid_t file, const char *path)
{
    hid_t group = create_group(file, path);
    return group >= 0 && H5Gclose(group) >= 0;
}

static hid_t string_type(size_t size)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    if (H5Tset_size(type, size) < 0 || H5Tset_cset(type, H5T_CSET_UTF8) < 0 ||
        H5Tset_strpad(type, size == H5T_VARIABLE ? H5T_STR_NULLTERM : H5T_STR_NULLPAD) < 0) {
        release(type);
        return H5I_INVALID_HID;
    }
    return type;
}

static bool set_attribute(hid_t object, const char *name, hid_t file_type, hid_t memory_type,
                          const void *value)
{
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(object, name, file_type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool done = H5Awrite(attribute, memory_type, value) >= 0;
    release(attribute);
    release(space);
    return done;
}

bool tq_h5_set_text_attribute(hid_t object, const char *name, const char *text)
{
    hid_t type = string_type(H5T_VARIABLE);
    bool done = set_attribute(object, name, type, type, &text);
    release(type);
    return done;
}

bool tq_h5_set_integer_attribute(hid_t object, const char *name, int64_t value)
{
    return set_attribute(object, name, H5T_STD_I64LE, H5T_NATIVE_INT64, &value);
}

bool tq_h5_write_text(hid_t file, const char *path, const char *text)
{
    hid_t type = string_type(H5T_VARIABLE), space = H5Screate(H5S_SCALAR);
    hid_t creation = creation_list(H5P_DATASET_CREATE);
    hid_t dataset = H5Dcreate2(file, path, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    bool done = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text) >= 0;
    release(dataset);
    release(creation);
    release(space);
    release(type);
    return done;
}

static bool is_text(const struct column *column)
{
    return column->layout->type == TQ_H5_TEXT;
}

static bool is_variable(const struct column *column)
{
    return column->longest > WIDEST_FIXED_TEXT;
}

static int64_t fill_value(const struct column *column)
{
    return column->layout->type == TQ_H5_OPTIONAL ? TQ_H5_MISSING : 0;
}

static bool start_column(struct column *column)
{
    column->cell_size = sizeof(int64_t);
    if (column->layout->type == TQ_H5_REAL) {
        column->memory_type = H5Tcopy(H5T_NATIVE_DOUBLE);
    } else if (!is_text(column)) {
        bool is_signed = column->layout->type != TQ_H5_BITS;
        column->memory_type = H5Tcopy(is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64);
    } else if (is_variable(column)) {
        column->cell_size = sizeof(char *);
        column->memory_type = string_type(H5T_VARIABLE);
    } else {
        column->cell_size = column->longest ? column->longest : 1;
        column->memory_type = string_type(column->cell_size);
    }
    column->is_blank = true;
    column->cells = calloc(CHUNK_ROWS, column->cell_size);
    return column->cells && column->memory_type >= 0;
}

static bool describe_column(const struct column *column)
{
    const struct tq_h5_column *layout = column->layout;
    return tq_h5_set_text_attribute(column->dataset, "description", layout->description) &&
           (!layout->units || tq_h5_set_text_attribute(column->dataset, "units", layout->units)) &&
           (layout->type != TQ_H5_OPTIONAL ||
            tq_h5_set_integer_attribute(column->dataset, "missing", TQ_H5_MISSING));
}

static bool create_dataset(struct column *column, hid_t group, hsize_t chunk_rows)
{
    hsize_t no_rows = 0, any_rows = H5S_UNLIMITED;
    int64_t fill = fill_value(column);
    hid_t file_type = is_text(column)                      ? column->memory_type
                      : column->layout->type == TQ_H5_BITS ? H5T_STD_U64LE
                      : column->layout->type == TQ_H5_REAL ? H5T_IEEE_F64LE
                                                           : H5T_STD_I64LE;
    hid_t space = H5Screate_simple(1, &no_rows, &any_rows);
    hid_t creation = creation_list(H5P_DATASET_CREATE);
    if (H5Pset_chunk(creation, 1, &chunk_rows) >= 0 &&
        (is_text(column) || (H5Pset_fill_value(creation, column->memory_type, &fill) >= 0 &&
                             H5Pset_shuffle(creation) >= 0)) &&
        H5Pset_deflate(creation, DEFLATE_LEVEL) >= 0)
        column->dataset = H5Dcreate2(group, column->layout->name, file_type, space, H5P_DEFAULT,
                                     creation, H5P_DEFAULT);
    release(creation);
    release(space);
    return column->dataset >= 0 && describe_column(column);
}

static void free_copies(struct column *column)
{
    char **copies = (char **)column->cells;
    for (size_t i = 0; is_variable(column) && copies && i < CHUNK_ROWS; i++) {
        free(copies[i]);
        copies[i] = NULL;
    }
}

static bool write_chunk(struct column *column, hsize_t first, hsize_t count)
{
    hsize_t total = first + count;
    if (H5Dset_extent(column->dataset, &total) < 0)
        return false;
    if (column->is_blank)
        return true;
    hid_t file_space = H5Dget_space(column->dataset);
    hid_t memory_space = H5Screate_simple(1, &count, NULL);
    bool done = H5Sselect_hyperslab(file_space, H5S_SELECT_SET, &first, NULL, &count, NULL) >= 0 &&
                H5Dwrite(column->dataset, column->memory_type, memory_space, file_space,
                         H5P_DEFAULT, column->cells) >= 0;
    release(memory_space);
    release(file_space);
    free_copies(column);
    if (is_text(column)) /* an empty text is not copied in */
        memset(column->cells, 0, count * column->cell_size);
    column->is_blank = true;
    return done;
}

/* Datasets are made at the first flush, so that a small table gets small chunks. */
static bool flush(struct tq_h5_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        if (!column->cells && !start_column(column))
            return false;
        if (column->dataset < 0 &&
            !create_dataset(column, table->group, table->buffered ? table->buffered : 1))
            return false;
        if (!write_chunk(column, table->written, table->buffered))
            return false;
    }
    table->written += table->buffered;
    table->buffered = 0;
    return true;
}

/* False without memory. */
static bool put_cell(struct column *column, size_t at, union tq_h5_cell cell)
{
    char *place = column->cells + at * column->cell_size;
    if (!is_text(column)) {
        memcpy(place, &cell.number, sizeof cell.number);
        column->is_blank &= cell.number == fill_value(column);
        return true;
    }
    assert(strlen(cell.text) <= column->longest);
    if (!is_variable(column)) {
        if (*cell.text) {
            strncpy(place, cell.text, column->cell_size);
            column->is_blank = false;
        }
        return true;
    }
    column->is_blank = false;
    return (((char **)column->cells)[at] = strdup(cell.text)) != NULL;
}

bool tq_h5_table_add(struct tq_h5_table *table, const struct tq_h5_row *row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        if ((!column->cells && !start_column(column)) ||
            !put_cell(column, table->buffered, row->cells[i]))
            return false;
    }
    return ++table->buffered < CHUNK_ROWS || flush(table);
}

void tq_h5_table_fit(struct tq_h5_table *table, const struct tq_h5_row *row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        assert(!column->cells);
        if (is_text(column) && *row->cells[i].text && strlen(row->cells[i].text) > column->longest)
            column->longest = strlen(row->cells[i].text);
    }
}

void tq_h5_table_fit_any(struct tq_h5_table *table, const char *column)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].layout->name, column) == 0)
            table->columns[i].longest = SIZE_MAX;
}

bool tq_h5_table_finish(struct tq_h5_table *table)
{
    return flush(table);
}

static struct column unstarted_column(const struct tq_h5_column *layout)
{
    return (struct column){ .layout = layout,
                            .memory_type = H5I_INVALID_HID,
                            .dataset = H5I_INVALID_HID };
}

struct tq_h5_table *tq_h5_table_create(hid_t file, const struct tq_h5_layout *layout)
{
    struct tq_h5_table *table = calloc(1, sizeof *table);
    if (!table)
        return NULL;
    for (size_t i = 0; i < TQ_H5_MAX_COLUMNS && layout->columns[i].name; i++)
        table->columns[table->column_count++] = unstarted_column(&layout->columns[i]);
    table->group = create_group(file, layout->path);
    if (table->group < 0) {
        tq_h5_table_destroy(table);
        return NULL;
    }
    return table;
}

void tq_h5_table_destroy(struct tq_h5_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        free_copies(column);
        free(column->cells);
        release(column->memory_type);
        release(column->dataset);
    }
    release(table->group);
    free(table);
}

bool tq_h5_write_table(hid_t file, const struct tq_h5_layout *layout, size_t row_count,
                       struct tq_h5_row (*make_row)(void *context, size_t row), void *context)
{
    struct tq_h5_table *table = tq_h5_table_create(file, layout);
    bool done = table != NULL;
    for (size_t i = 0; done && i < row_count; i++) {
        struct tq_h5_row row = make_row(context, i);
        tq_h5_table_fit(table, &row);
    }
    for (size_t i = 0; done && i < row_count; i++) {
        struct tq_h5_row row = make_row(context, i);
        done = tq_h5_table_add(table, &row);
    }
    done = done && tq_h5_table_finish(table);
    tq_h5_table_destroy(table);
    return done;
}

bool tq_h5_write_column(hid_t file, const char *path, const struct tq_h5_column *column,
                        const union tq_h5_cell *cells, size_t row_count)
{
    struct tq_h5_table *table = calloc(1, sizeof *table);
    if (!table)
        return false;
    table->group = H5Gopen2(file, path, H5P_DEFAULT);
    table->columns[table->column_count++] = unstarted_column(column);
    bool done = table->group >= 0;
    for (size_t i = 0; done && i < row_count; i++)
        tq_h5_table_fit(table, &(struct tq_h5_row){ { cells[i] } });
    for (size_t i = 0; done && i < row_count; i++)
        done = tq_h5_table_add(table, &(struct tq_h5_row){ { cells[i] } });
    done = done && tq_h5_table_finish(table);
    tq_h5_table_destroy(table);
    return done;
}
