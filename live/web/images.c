#include "live/web/images.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/job_running.h"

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
