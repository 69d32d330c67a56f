#include <unistd.h>

#include "live/channel.h"
#include "live/survey/surveyor.h"

__attribute__((weak)) int tq_surveyor_run(const char *state_folder, int answering_fd,
                                          struct tq_error *err)
{
    (void)state_folder, (void)err;
    for (int fd; (fd = tq_channel_accept(answering_fd)) >= 0;)
        close(fd);
    return 0;
}
