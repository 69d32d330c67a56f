#include "cli/progress.h"

#include <time.h>

#include "analysis/text.h"

#define QUIET_MS 1000
#define REFRESH_MS 250
#define INSTANTS_PER_LOOK 16
#define ERASE_LINE "\r\033[K"

static int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * TQ_SECOND_MS + now.tv_nsec / 1000000;
}

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    (void)attempt;
    (void)err;
    ((struct tq_progress *)self)->attempts++;
    return 0;
}

static int instant_ended(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    (void)err;
    struct tq_progress *progress = self;
    if (++progress->instants % INSTANTS_PER_LOOK != 0 || clock_ms() < progress->due_ms)
        return 0;
    progress->due_ms = clock_ms() + REFRESH_MS;
    progress->is_shown = true;
    size_t ended = sample->submitted - sample->waiting - sample->running;
    fprintf(stderr, ERASE_LINE "Replaying: %s of %s jobs ended (%zu%%), %s waiting",
            tq_show_count(ended).text, tq_show_count(progress->job_count).text,
            100 * ended / progress->job_count, tq_show_count(sample->waiting).text);
    /* One sweep can be most of a replay. */
    if (progress->attempts > ended)
        fprintf(stderr, ", %s attempts", tq_show_count(progress->attempts).text);
    return 0;
}

struct tq_observer tq_progress_start(struct tq_progress *progress, size_t job_count)
{
    *progress = (struct tq_progress){ .job_count = job_count, .due_ms = clock_ms() + QUIET_MS };
    return (struct tq_observer){ .self = progress,
                                 .attempt_ended = attempt_ended,
                                 .instant_ended = instant_ended };
}

void tq_progress_end(struct tq_progress *progress)
{
    if (progress->is_shown)
        fputs(ERASE_LINE, stderr);
    progress->is_shown = false;
}
