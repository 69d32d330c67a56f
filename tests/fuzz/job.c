/* Parts: a job file or HPC Pack's XML; the saved task t.yaml. It is read as by `submit`, `modify`
 * and the web's `read-file`. A draft that was read must be written and read again. */
#include <stdlib.h>

#include "cli/job_source.h"
#include "live/job.h"
#include "live/job_draft.h"
#include "tests/fuzz/fuzz.h"

static void submit(const char *path)
{
    struct tq_error err;
    struct tq_job_source source;
    json_t *jobs =
        tq_job_source_read(&source, path, &err) == 0 ? tq_job_source_jobs(&source, &err) : NULL;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *keys = json_object_get(json_array_get(jobs, i), "job");
        json_t *submission = json_pack("{s:O, s:s}", "job", keys, "directory", fuzz_folder());
        tq_live_job_destroy(tq_live_job_read(submission, &err));
        json_decref(submission);
    }
    json_decref(jobs);
    free(source.bytes.items);
}

static void read_draft(const char *text, bool is_task)
{
    struct tq_error err;
    json_t *warnings = json_array();
    json_t *draft = tq_job_draft_read(text, is_task, warnings, &err);
    if (draft) {
        json_t *written = tq_job_draft_write(draft, is_task, &err);
        fuzz_require(written, &err);
        json_t *again = tq_job_draft_read(json_string_value(written), is_task, warnings, &err);
        fuzz_require(again, &err);
        json_decref(again);
        json_decref(written);
    }
    json_decref(draft);
    json_decref(warnings);
}

static void read_job(const struct fuzz_part *parts)
{
    struct tq_error err;
    const char *path = fuzz_file("job.yaml", parts[0]);
    fuzz_file("t.yaml", parts[1]);
    submit(path);
    json_decref(tq_read_added_tasks(path, &err));
    json_t *text = json_string(parts[0].text);
    if (text)
        read_draft(parts[0].text, parts[0].size % 2);
    json_decref(text);
}

int fuzz_job(const uint8_t *bytes, size_t size)
{
    return fuzz_confined(bytes, size, read_job);
}
