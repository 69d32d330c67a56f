#include "cli/table_output.h"

#include <string.h>
#include <strings.h>

#include "core/base/array.h"

static bool ends_with(const char *path, size_t length, const char *ending)
{
    size_t size = strlen(ending);
    return length >= size && strncasecmp(path + length - size, ending, size) == 0;
}

bool tq_has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path);
    return ends_with(path, length, extension) ||
           (ends_with(path, length, ".gz") && ends_with(path, length - strlen(".gz"), extension));
}

struct tq_output *tq_table_output_open(const char *path, struct tq_error *err)
{
    static const char *const misleading[] = { ".bz2", ".xz",   ".zst",  ".zip",  ".tgz", ".tsv",
                                              ".xls", ".xlsx", ".json", ".yaml", ".h5" };
    for (size_t at = 0; at < TQ_COUNT_OF(misleading); at++) {
        if (tq_has_extension(path, misleading[at])) {
            (void)tq_bad_input_at(err, path, 0, "cannot be written as %s; name it .csv or .csv.gz",
                                  misleading[at]);
            return NULL;
        }
    }
    struct tq_output *output = tq_output_open(path, err);
    if (!output || !tq_has_extension(path, ".gz") || tq_output_compress(output, err) == 0)
        return output;
    tq_output_destroy(output);
    return NULL;
}
