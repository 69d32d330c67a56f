/* A child's report is a file in memory: its notes, its summary as JSON, and the size of the notes.
 */
#include "live/survey/survey.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/survey/child.h"
#include "live/survey/clocks.h"

/* Each kind has an eighth of a core, and may save up that share of a few seconds. */
#define TIME_A_CPU_TIME 8
#define SAVED_UP_MS 2000

/* With no event, time alone changes little. So then a costly survey lasts longer. */
#define LEAST_LIFE_MS 2000
#define MOST_LIFE_MS TQ_MINUTE_MS
#define LIFE_A_CPU_TIME 100

static int write_report(const struct tq_survey *survey, const char *state_folder,
                        struct tq_error *err)
{
    struct tq_scene scene = { 0 };
    if (tq_scene_copy(&scene, state_folder, true, err) != 0)
        return -1;
    tq_survey_step_back();
    FILE *report = fdopen(survey->report_fd, "w");
    json_t *summary = json_object();
    if (!report || !summary)
        return tq_out_of_memory(err);
    if (tq_scene_read(&scene, err) != 0 ||
        survey->kind->work(&scene, state_folder, report, summary, err) != 0)
        return -1;
    tq_json_put_number(summary, "surveyed_ms", scene.assembly.state.now_ms);
    size_t notes_size = (size_t)ftell(report);
    json_dumpf(summary, report, JSON_COMPACT);
    fwrite(&notes_size, sizeof notes_size, 1, report);
    return fflush(report) == 0 && !ferror(report) ? 0 : tq_out_of_memory(err);
}

static _Noreturn void run_child(const struct tq_survey *survey, const char *state_folder)
{
    struct tq_error err;
    int status = write_report(survey, state_folder, &err);
    if (status != 0 && !survey->has_failed)
        fprintf(stderr, "twinq: the web page lacks %s: %s\n", survey->kind->name, err.cause);
    _exit(status != 0);
}

static bool is_out_of_date(const struct tq_survey *survey, const struct tq_job_roster *roster,
                           int64_t now_ms)
{
    int64_t life_ms = tq_min(tq_max(survey->cpu_ms * LIFE_A_CPU_TIME, LEAST_LIFE_MS), MOST_LIFE_MS);
    return !survey->began_ms || survey->version != roster->version ||
           now_ms - survey->began_ms >= life_ms;
}

void tq_survey_renew(struct tq_survey *survey, const struct tq_job_roster *roster,
                     const char *state_folder)
{
    int64_t now_ms = tq_steady_ms();
    if (survey->pid || now_ms < survey->due_ms || !is_out_of_date(survey, roster, now_ms) ||
        (survey->report_fd = memfd_create("survey", MFD_CLOEXEC)) < 0)
        return;
    pid_t pid = tq_survey_fork(survey->report_fd, -1);
    if (pid == 0)
        run_child(survey, state_folder);
    if (pid < 0) {
        close(survey->report_fd);
        return;
    }
    survey->pid = pid;
    survey->version = roster->version;
    survey->began_ms = now_ms;
}

void tq_survey_drop_findings(struct tq_survey *survey)
{
    if (survey->notes)
        munmap(survey->notes, survey->report_size);
    json_decref(survey->summary);
    survey->notes = NULL;
    survey->summary = NULL;
    survey->notes_size = 0;
}

static void take_report(struct tq_survey *survey)
{
    struct stat file;
    size_t size = fstat(survey->report_fd, &file) == 0 ? (size_t)file.st_size : 0;
    char *report = mmap(NULL, size, PROT_READ, MAP_SHARED, survey->report_fd, 0);
    if (report == MAP_FAILED)
        return;
    size_t end = size - sizeof survey->notes_size;
    survey->notes = report;
    survey->report_size = size;
    memcpy(&survey->notes_size, report + end, sizeof survey->notes_size);
    survey->summary = json_loadb(report + survey->notes_size, end - survey->notes_size, 0, NULL);
}

static int64_t ms_of(struct timeval time)
{
    return time.tv_sec * TQ_SECOND_MS + time.tv_usec / 1000;
}

void tq_survey_conclude(struct tq_survey *survey, struct tq_job_roster *roster, int status,
                        const struct rusage *usage)
{
    if (WIFSIGNALED(status) && !survey->has_failed)
        fprintf(stderr, "twinq: the web page lacks %s: their process ended by signal %d\n",
                survey->kind->name, WTERMSIG(status));
    survey->pid = 0;
    survey->has_failed = status != 0;
    survey->cpu_ms = ms_of(usage->ru_utime) + ms_of(usage->ru_stime);
    survey->due_ms =
        tq_max(survey->due_ms, survey->began_ms - SAVED_UP_MS) + TIME_A_CPU_TIME * survey->cpu_ms;
    tq_survey_drop_findings(survey);
    if (!survey->has_failed)
        take_report(survey);
    close(survey->report_fd);
    survey->kind->apply(survey, roster);
}

void tq_survey_clear(struct tq_survey *survey, struct tq_job_roster *roster)
{
    if (survey->pid) {
        kill(survey->pid, SIGKILL);
        waitpid(survey->pid, NULL, 0);
        close(survey->report_fd);
    }
    tq_survey_drop_findings(survey);
    survey->kind->apply(survey, roster);
    *survey = (struct tq_survey){ .kind = survey->kind };
}
