#include "analysis/hdf5_read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_ROWS 16384
#define WIDEST_FIXED_TEXT 4096

struct column {
    const struct tq_h5_wanted *wanted;
    hid_t dataset, memory_type; /* negative if the column is absent */
    bool is_variable;
    size_t cell_size;
    char *cells; /* one block */
};

struct reader {
    const struct tq_h5_query *query;
    struct column columns[TQ_H5_MAX_COLUMNS];
    size_t column_count;
    hssize_t row_count; /* negative until a column is open */
};

static void release(hid_t id)
{
    if (id >= 0)
        H5Idec_ref(id);
}

hid_t tq_h5_open_file(const char *path, struct tq_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return tq_bad_input(err, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return tq_bad_input(err, "HDF5 can be read only from a file, not a folder or a pipe");
    /* The library's exit handler complains of what a damaged file left open. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (H5Fis_hdf5(path) <= 0)
        return tq_bad_input(err, "not an HDF5 file, such as `twinq run -o` writes");
    hid_t list = H5Pcreate(H5P_FILE_ACCESS), file = H5I_INVALID_HID;
    if (H5Pset_file_locking(list, false, true) >= 0)
        file = H5Fopen(path, H5F_ACC_RDONLY, list);
    release(list);
    return file >= 0 ? file : tq_bad_input(err, "the file is cut short or damaged");
}

bool tq_h5_has(hid_t file, const char *path)
{
    return H5Lexists(file, path, H5P_DEFAULT) > 0;
}

/* Takes the space. */
static bool is_single(hid_t space)
{
    bool is_one = H5Sget_simple_extent_npoints(space) == 1;
    release(space);
    return is_one;
}

/* For strings of a fixed width, one that leaves room for a NUL. Negative if it is no string. */
static hid_t memory_string_type(hid_t file_type)
{
    size_t size = H5Tis_variable_str(file_type) > 0 ? H5T_VARIABLE : H5Tget_size(file_type) + 1;
    if (H5Tget_class(file_type) != H5T_STRING || (size != H5T_VARIABLE && size > WIDEST_FIXED_TEXT))
        return H5I_INVALID_HID;
    hid_t type = H5Tcopy(H5T_C_S1);
    if (H5Tset_size(type, size) >= 0 && H5Tset_cset(type, H5Tget_cset(file_type)) >= 0)
        return type;
    release(type);
    return H5I_INVALID_HID;
}

/* The same, but only for strings of variable length. Takes the file's type. */
static hid_t variable_string_type(hid_t file_type)
{
    hid_t type =
        H5Tis_variable_str(file_type) > 0 ? memory_string_type(file_type) : H5I_INVALID_HID;
    release(file_type);
    return type;
}

/* Takes the file's type. */
static bool is_integer(hid_t file_type)
{
    size_t size = H5Tget_size(file_type);
    bool is_sound = H5Tget_class(file_type) == H5T_INTEGER && size <= sizeof(int64_t) &&
                    H5Tget_precision(file_type) == 8 * size && H5Tget_offset(file_type) == 0;
    release(file_type);
    return is_sound;
}

bool tq_h5_get_integer_attribute(hid_t object, const char *name, int64_t *value)
{
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    bool done = attribute >= 0 && is_single(H5Aget_space(attribute)) &&
                is_integer(H5Aget_type(attribute)) &&
                H5Aread(attribute, H5T_NATIVE_INT64, value) >= 0;
    release(attribute);
    return done;
}

char *tq_h5_get_text_attribute(hid_t object, const char *name)
{
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    hid_t type = variable_string_type(H5Aget_type(attribute));
    char *text = NULL;
    if (type >= 0 && is_single(H5Aget_space(attribute)) && H5Aread(attribute, type, &text) < 0)
        text = NULL;
    release(type);
    release(attribute);
    return text;
}

char *tq_h5_read_text(hid_t file, const char *path, struct tq_error *err)
{
    hid_t dataset = H5Dopen2(file, path, H5P_DEFAULT);
    hid_t type = variable_string_type(H5Dget_type(dataset));
    char *text = NULL;
    if (type >= 0 && is_single(H5Dget_space(dataset)) &&
        H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text) < 0)
        text = NULL;
    release(type);
    release(dataset);
    if (!text)
        (void)tq_bad_input(err, "%s is missing or damaged", path);
    return text;
}

static bool choose_type(struct column *column)
{
    hid_t file_type = H5Dget_type(column->dataset);
    if (column->wanted->type == TQ_H5_TEXT) {
        column->memory_type = memory_string_type(file_type);
        column->is_variable = H5Tis_variable_str(file_type) > 0;
        release(file_type);
    } else if (is_integer(file_type)) {
        column->memory_type =
            H5Tcopy(column->wanted->type == TQ_H5_BITS ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64);
    }
    column->cell_size = H5Tget_size(column->memory_type);
    return column->memory_type >= 0;
}

/* Negative unless it has one dimension. */
static hssize_t length_of(hid_t dataset)
{
    hid_t space = H5Dget_space(dataset);
    hssize_t length =
        H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : -1;
    release(space);
    return length;
}

static int open_column(struct reader *reader, hid_t file, const struct tq_h5_wanted *wanted,
                       struct tq_error *err)
{
    struct column *column = &reader->columns[reader->column_count++];
    *column = (struct column){ wanted, H5I_INVALID_HID, H5I_INVALID_HID, false, 0, NULL };
    char path[128];
    snprintf(path, sizeof path, "%s/%s", reader->query->path, wanted->name);
    if (wanted->may_be_absent && H5Lexists(file, path, H5P_DEFAULT) == 0)
        return 0;
    if ((column->dataset = H5Dopen2(file, path, H5P_DEFAULT)) < 0)
        return tq_bad_input(err, "%s is missing or damaged", path);
    hssize_t length = length_of(column->dataset);
    if (length < 0 || !choose_type(column))
        return tq_bad_input(err, "%s is not a column of %s", path,
                            wanted->type == TQ_H5_TEXT ? "text" : "integers");
    if (reader->row_count >= 0 && length != reader->row_count)
        return tq_bad_input(err, "the columns of %s differ in length", reader->query->path);
    reader->row_count = length;
    column->cells =
        calloc(length < BLOCK_ROWS ? (size_t)length + 1 : BLOCK_ROWS, column->cell_size);
    return column->cells ? 0 : tq_out_of_memory(err);
}

static bool read_block(struct column *column, hsize_t first, hsize_t count)
{
    if (column->dataset < 0)
        return true;
    hid_t file_space = H5Dget_space(column->dataset);
    hid_t memory_space = H5Screate_simple(1, &count, NULL);
    bool done = H5Sselect_hyperslab(file_space, H5S_SELECT_SET, &first, NULL, &count, NULL) >= 0 &&
                H5Dread(column->dataset, column->memory_type, memory_space, file_space, H5P_DEFAULT,
                        column->cells) >= 0;
    release(memory_space);
    release(file_space);
    /* A failed read may leave the file's own bytes where pointers should be. */
    if (!done)
        memset(column->cells, 0, count * column->cell_size);
    return done;
}

static void free_block(struct column *column, size_t count)
{
    char **texts = (char **)column->cells;
    for (size_t i = 0; column->is_variable && i < count; i++) {
        free(texts[i]);
        texts[i] = NULL;
    }
}

static union tq_h5_cell cell_at(const struct column *column, size_t at)
{
    union tq_h5_cell cell = { .number =
                                  column->wanted->type == TQ_H5_OPTIONAL ? TQ_H5_MISSING : 0 };
    const char *place = column->cells ? column->cells + at * column->cell_size : NULL;
    if (column->wanted->type == TQ_H5_TEXT) {
        const char *text = place && column->is_variable ? ((char **)column->cells)[at] : place;
        cell.text = text ? text : "";
    } else if (place) {
        memcpy(&cell.number, place, sizeof cell.number);
    }
    return cell;
}

static int name_row(const struct reader *reader, size_t row, struct tq_error *err)
{
    struct tq_error fault = *err;
    if (fault.kind != TQ_ERROR_INPUT)
        return -1;
    return tq_bad_input(err, "row %zu of %s: %s", row, reader->query->path, fault.cause);
}

static int take_block(struct reader *reader, size_t first, size_t count, void *self,
                      struct tq_error *err)
{
    for (size_t i = 0; i < reader->column_count; i++)
        if (!read_block(&reader->columns[i], first, count))
            return tq_bad_input(err, "%s/%s is damaged", reader->query->path,
                                reader->columns[i].wanted->name);
    for (size_t at = 0; at < count; at++) {
        struct tq_h5_row row;
        for (size_t i = 0; i < reader->column_count; i++)
            row.cells[i] = cell_at(&reader->columns[i], at);
        if (reader->query->take(self, row.cells, err) < 0)
            return name_row(reader, first + at, err);
    }
    return 0;
}

int tq_h5_read_table(hid_t file, const struct tq_h5_query *query, void *self, struct tq_error *err)
{
    struct reader reader = { .query = query, .row_count = -1 };
    int status = 0;
    for (size_t i = 0; status == 0 && i < TQ_H5_MAX_COLUMNS && query->columns[i].name; i++)
        status = open_column(&reader, file, &query->columns[i], err);
    for (hssize_t first = 0; status == 0 && first < reader.row_count; first += BLOCK_ROWS) {
        size_t left = (size_t)(reader.row_count - first);
        size_t count = left < BLOCK_ROWS ? left : BLOCK_ROWS;
        status = take_block(&reader, (size_t)first, count, self, err);
        for (size_t i = 0; i < reader.column_count; i++)
            free_block(&reader.columns[i], count);
    }
    for (size_t i = 0; i < reader.column_count; i++) {
        free(reader.columns[i].cells);
        release(reader.columns[i].memory_type);
        release(reader.columns[i].dataset);
    }
    return status;
}
