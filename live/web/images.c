#include "live/web/images.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/job_running.h"
#include "live/job_field.h"

#define SUFFIX ".sif"

/* NULL if the entry is no image that the user can read. */
static json_t *name_of_image(const char *store, const char *entry)
{
    char path[PATH_MAX];
    struct stat status;
    int length = snprintf(path, sizeof path, "%s/%s", store, entry);
    if (length >= PATH_MAX || !tq_is_image_name(entry) || stat(path, &status) != 0 ||
        access(path, S_ISDIR(status.st_mode) ? X_OK : R_OK) != 0)
        return NULL;
    const char *suffix = strrchr(entry, '.');
    if (S_ISDIR(status.st_mode) || !suffix || strcmp(suffix, SUFFIX) != 0)
        return json_string(entry);
    /* The short name would mean another entry, if there is one. */
    path[(size_t)length - strlen(SUFFIX)] = '\0';
    return json_stringn(entry, access(path, F_OK) == 0 ? strlen(entry) : (size_t)(suffix - entry));
}

static json_t *images_in(const char *store)
{
    json_t *names = json_array();
    struct dirent **entries = NULL;
    int count = scandir(store, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        json_array_append_new(names, name_of_image(store, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

json_t *tq_list_images(json_t *stores)
{
    json_t *images = json_object(), *folder;
    const char *location;
    json_object_foreach(stores, location, folder)
    {
        json_object_set_new(images, location, images_in(json_string_value(folder)));
    }
    return images;
}

static size_t task_count(const json_t *job)
{
    size_t count = json_array_size(json_object_get(job, "tasks"));
    return count ? count : 1;
}

/* NULL if the task, counted from 1, has none. */
static const char *image_of(const json_t *job, size_t task)
{
    const char *name = json_string_value(tq_value_of_task(job, task, "image"));
    return name && *name ? name : NULL;
}

bool tq_names_an_image(const json_t *job)
{
    for (size_t task = 1; task <= task_count(job); task++)
        if (image_of(job, task))
            return true;
    return false;
}

static bool surely_lacks(const char *store, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s" SUFFIX, store, name);
    if (length >= PATH_MAX || access(store, X_OK) != 0 || access(path, F_OK) == 0)
        return false;
    path[(size_t)length - strlen(SUFFIX)] = '\0';
    return access(path, F_OK) != 0;
}

static bool is_missing(const char *name, json_t *stores, const char *wanted_location)
{
    const char *location;
    json_t *folder;
    json_object_foreach(stores, location, folder)
    {
        if ((!*location || !*wanted_location || strcmp(location, wanted_location) == 0) &&
            !surely_lacks(json_string_value(folder), name))
            return false;
    }
    return true;
}

void tq_warn_of_missing_image(const json_t *job, json_t *stores, json_t *warnings)
{
    for (size_t task = 1; task <= task_count(job); task++) {
        const char *name = image_of(job, task);
        if (name && is_missing(name, stores, tq_json_get_text(job, "location", ""))) {
            json_array_append_new(
                warnings, json_sprintf("there is no image \"%s\" where the job would run, so its "
                                       "task would fail",
                                       name));
            return;
        }
    }
}
