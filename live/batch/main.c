/* twinq-batch, which runs on Slurm's nodes for twinq's executor:
 *   lead                                    the batch script's relay
 *   follow                                  the relay on each other node
 *   prologue, epilogue POST, clear, recall  the server's errands */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/batch/errands.h"
#include "live/batch/roles.h"

int main(int argc, char **argv)
{
    const char *deed = argc > 1 ? argv[1] : "";
    closefrom(STDERR_FILENO + 1);
    umask(022);
    if (argc == 2 && strcmp(deed, "lead") == 0)
        tq_lead();
    if (argc == 2 && strcmp(deed, "follow") == 0)
        tq_follow();
    if (argc == 2 && strcmp(deed, "prologue") == 0)
        _exit(tq_errand_prologue());
    if (argc == 3 && strcmp(deed, "epilogue") == 0)
        _exit(tq_errand_epilogue(argv[2]));
    if (argc == 2 && strcmp(deed, "clear") == 0)
        _exit(tq_errand_clear());
    if (argc == 2 && strcmp(deed, "recall") == 0)
        _exit(tq_errand_recall());
    fputs("twinq-batch: only `twinq serve` runs this program, through Slurm\n", stderr);
    return 2;
}
