#include "live/slurm_variables.h"

#include <string.h>
#include <unistd.h>

size_t tq_list_slurm_variables(char *list[TQ_SLURM_VARIABLE_COUNT])
{
    static const char *const starts[TQ_SLURM_VARIABLE_COUNT] = {
        "PATH=", "LD_LIBRARY_PATH=", "SLURM_CONF=", "SLURM_CONF_SERVER="
    };
    size_t count = 0;
    for (size_t i = 0; i < TQ_SLURM_VARIABLE_COUNT; i++) {
        char **own = environ;
        while (*own && strncmp(*own, starts[i], strlen(starts[i])) != 0)
            own++;
        if (*own)
            list[count++] = *own;
    }
    return count;
}
