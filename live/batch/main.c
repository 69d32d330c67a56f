/* twinq-batch, which runs on Slurm's nodes for twinq's executor:
 *   lead    the batch script's relay
 *   follow  the relay on each other node */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    fputs("twinq-batch: only `twinq serve` runs this program, through Slurm\n", stderr);
    return 2;
}
