/* Reads what analysis/hdf5_table.h writes. The library prints nothing. A function that can fail
 * returns -1 or NULL with `err` filled, and leaves the file's name to its caller. */
#ifndef TQ_ANALYSIS_HDF5_READ_H
#define TQ_ANALYSIS_HDF5_READ_H

#include "analysis/hdf5_table.h"
#include "core/base/error.h"

/* Gives an id for H5Fclose. */
hid_t tq_h5_open_file(const char *path, struct tq_error *err);

/* Whether there is a group or a dataset at that path. */
bool tq_h5_has(hid_t file, const char *path);

/* False if the object has no such attribute of one integer. */
bool tq_h5_get_integer_attribute(hid_t object, const char *name, int64_t *value);

/* NULL if it has no such attribute of one string. Free the result. */
char *tq_h5_get_text_attribute(hid_t object, const char *name);

/* A dataset of one string. Free the result. */
char *tq_h5_read_text(hid_t file, const char *path, struct tq_error *err);

struct tq_h5_wanted {
    const char *name;
    enum tq_h5_type type;
    bool may_be_absent; /* its cells are then 0, TQ_H5_MISSING or "", as its type has it */
};

struct tq_h5_query {
    const char *path;
    struct tq_h5_wanted columns[TQ_H5_MAX_COLUMNS]; /* a NULL name ends the list */
    /* Is given each row in order, and borrows its texts. Returns 0, or -1 with `err` filled. */
    int (*take)(void *self, const union tq_h5_cell *cells, struct tq_error *err);
};

/* Takes memory for some rows at a time. A fault that `take` finds in the input gets the path and
 * the row put before it. */
int tq_h5_read_table(hid_t file, const struct tq_h5_query *query, void *self, struct tq_error *err);

#endif
