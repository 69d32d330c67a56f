#include "live/survey/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "live/server/stored_state.h"
#include "live/survey/clocks.h"

static void copy_column(sqlite3_stmt *row, int column, FILE *out)
{
    const char *text = tq_column_text(row, column);
    fputs(text ? text : "", out);
    fputc('\0', out);
}

/* The first query stays open, so that the second sees the same moment. */
static void copy_rows(struct tq_store *store, bool with_jobs, FILE *out)
{
    sqlite3_stmt *parts = tq_store_query(
        store,
        "SELECT value, (SELECT value FROM core_parts WHERE name = ?2), "
        "(SELECT value FROM core_parts WHERE name = ?3 AND ?4) FROM core_parts WHERE name = ?1",
        "ttti", TQ_PART_DEPLOYMENT, TQ_PART_COMMON, TQ_PART_USAGE, (int64_t)with_jobs);
    if (!tq_store_next(store, parts))
        return;
    for (int column = 0; column < sqlite3_column_count(parts); column++)
        copy_column(parts, column, out);
    sqlite3_stmt *jobs =
        tq_store_query(store, "SELECT facts FROM core_jobs ORDER BY id, slice", "");
    while (with_jobs && tq_store_next(store, jobs))
        copy_column(jobs, 0, out);
}

int tq_scene_copy(struct tq_scene *scene, const char *state_folder, bool with_jobs,
                  struct tq_error *err)
{
    struct tq_store *store = tq_store_open(state_folder, false, err);
    if (!store)
        return -1;
    scene->copied_ms = tq_read_clock_ms(CLOCK_REALTIME);
    FILE *out = tq_text_stream_open(&scene->texts, &scene->size);
    if (out)
        copy_rows(store, with_jobs, out);
    int status = tq_store_check(store, err);
    tq_store_close(store);
    if (!out || fclose(out) != 0)
        return tq_out_of_memory(err);
    return status == 0 && scene->size == 0 ? tq_failure(err, "the store has no site yet") : status;
}

/* NULL for a part that the store lacks. */
static json_t *take_value(const char **at)
{
    size_t length = strlen(*at);
    json_t *value = json_loadb(*at, length, 0, NULL);
    *at += length + 1;
    return value;
}

int tq_scene_read(struct tq_scene *scene, struct tq_error *err)
{
    const char *at = scene->texts;
    json_t *description = take_value(&at);
    json_t *common = take_value(&at);
    json_t *usage = take_value(&at);
    scene->deployment = tq_deployment_create(description, NULL, err);
    int status = scene->deployment ? tq_assembly_begin(&scene->assembly, common, usage, err) : -1;
    json_decref(description);
    json_decref(common);
    json_decref(usage);
    while (status == 0 && at < scene->texts + scene->size) {
        json_t *facts = take_value(&at);
        status = tq_assembly_add_job(&scene->assembly, facts, err);
        json_decref(facts);
    }
    free(scene->texts);
    scene->texts = NULL;
    scene->assembly.state.now_ms = tq_max(scene->assembly.state.now_ms, scene->copied_ms);
    return status;
}

void tq_scene_free(struct tq_scene *scene)
{
    free(scene->texts);
    tq_deployment_destroy(scene->deployment);
    tq_assembly_free(&scene->assembly);
    *scene = (struct tq_scene){ 0 };
}
