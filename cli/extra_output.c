#include "cli/extra_output.h"

#include <string.h>

int tq_extra_output_open(const struct tq_experiment *experiment, const char *path,
                         struct tq_output **output, struct tq_error *err)
{
    if (!path)
        return 0;
    if (strcmp(path, "-") == 0)
        return experiment->json ? tq_bad_input(err, "--json and - both want standard output") : 0;
    for (size_t i = 0; i < experiment->provenance.inputs.count; i++)
        if (tq_output_spare_inputs(path, &experiment->provenance.inputs.items[i].path, 1, err) < 0)
            return -1;
    return (*output = tq_output_open(path, err)) ? 0 : -1;
}

int tq_extra_output_write(struct tq_output *output, tq_conclusion_writer *write, const void *self,
                          struct tq_error *err)
{
    if (!output)
        return 0;
    return write(self, tq_output_stream(output), err) < 0 ? -1 : tq_output_commit(output, err);
}
