#include "cli/shipped.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/array.h"
#include "live/paths.h"

static bool is_in_absent_folder(const char *word)
{
    static const char *const folders[] = { "examples/", "experiments/studies/" };
    for (size_t i = 0; i < TQ_COUNT_OF(folders); i++)
        if (strncmp(word, folders[i], strlen(folders[i])) == 0)
            return access(folders[i], F_OK) != 0;
    return false;
}

/* After any other option, a name could be that of an output. */
static bool precedes_input(const char *word)
{
    return word[0] != '-' || strcmp(word, "-c") == 0 || strcmp(word, "--config") == 0;
}

void tq_find_shipped_files(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char folder[PATH_MAX], *path;
        if (!precedes_input(argv[i - 1]) || !is_in_absent_folder(argv[i]) ||
            !tq_program_path(folder, "../share/twinq") ||
            asprintf(&path, "%s/%s", folder, argv[i]) < 0)
            continue;
        if (access(path, F_OK) == 0)
            argv[i] = path;
        else
            free(path);
    }
}
