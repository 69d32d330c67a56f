#include "cli/figure_options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/output.h"

enum {
    OPTION_FIGURES = 0x700,
    OPTION_FIGURE_FORMAT
};

static const struct argp_option figure_options[] = {
    { "figures", OPTION_FIGURES, "DIR", 0, "Also save each figure in DIR, with its data as CSV",
      0 },
    { "figure-format", OPTION_FIGURE_FORMAT, "LIST", 0,
      "Save figures as svg (the default), png or pdf, or several, as in svg,pdf", 0 },
    { 0 },
};

static bool want_format(struct tq_figure_options *options, const char *name, size_t length)
{
    for (size_t i = 0; i < TQ_PICTURE_FORMAT_COUNT; i++)
        if (length == strlen(tq_picture_format_names[i]) &&
            strncasecmp(name, tq_picture_format_names[i], length) == 0) {
            options->wants[i] = true;
            return true;
        }
    return false;
}

static bool want_formats(struct tq_figure_options *options, const char *list)
{
    static const char separators[] = ", .";
    list += strspn(list, separators);
    do {
        size_t length = strcspn(list, separators);
        if (!want_format(options, list, length))
            return false;
        list += length + strspn(list + length, separators);
    } while (*list);
    return true;
}

static bool wants_any(const struct tq_figure_options *options)
{
    for (size_t i = 0; i < TQ_PICTURE_FORMAT_COUNT; i++)
        if (options->wants[i])
            return true;
    return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct tq_figure_options *options = state->input;
    struct stat found;
    switch (key) {
    case OPTION_FIGURES:
        if (!*argument || (stat(argument, &found) == 0 && !S_ISDIR(found.st_mode)))
            argp_error(state, "--figures \"%s\" is not a folder", argument);
        options->folder = argument;
        return 0;
    case OPTION_FIGURE_FORMAT:
        if (!want_formats(options, argument))
            argp_error(state, "--figure-format \"%s\" is not a list of svg, png or pdf", argument);
        return 0;
    case ARGP_KEY_END:
        if (wants_any(options) && !options->folder)
            argp_error(state, "--figure-format needs --figures DIR");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp tq_figure_argp = { .options = figure_options, .parser = parse_option };

struct figure_folder {
    const struct tq_figure_options *options;
    const char *page_path;
};

static int save_file(void *self, const char *file_name, const void *bytes, size_t size,
                     struct tq_error *err)
{
    const struct figure_folder *folder = self;
    const struct tq_figure_options *options = folder->options;
    char *path;
    if (asprintf(&path, "%s/%s", options->folder, file_name) < 0)
        return tq_out_of_memory(err);
    int result = tq_output_spare_inputs(path, options->spared, options->spared_count, err);
    if (result == 0 && tq_same_file(path, folder->page_path))
        result = tq_bad_input_at(err, path, 0, "a figure has this name; give the page another");
    if (result == 0)
        result = tq_output_write_whole(path, bytes, size, err);
    free(path);
    return result;
}

static int fill_page(FILE *out, const char *title, const struct tq_gallery *gallery,
                     int (*fill)(void *self, struct tq_page *page, struct tq_error *err),
                     void *self, struct tq_error *err)
{
    struct tq_page *page = tq_page_create(out, title, gallery);
    int filled = fill(self, page, err);
    bool lacks_gnuplot;
    struct tq_error later_error;
    if (tq_page_finish(page, &lacks_gnuplot, filled == 0 ? err : &later_error) != 0 || filled != 0)
        return -1;
    if (lacks_gnuplot)
        fputs("twinq: gnuplot is not on PATH, so the page has tables but no charts\n", stderr);
    return 0;
}

int tq_write_page(const char *path, const char *title, const struct tq_figure_options *figures,
                  int (*fill)(void *self, struct tq_page *page, struct tq_error *err), void *self,
                  struct tq_error *err)
{
    struct figure_folder folder = { figures, path };
    struct tq_gallery gallery = { .self = &folder };
    if (figures && figures->folder) {
        if (tq_output_make_folder(figures->folder, err) < 0)
            return -1;
        gallery.save = save_file;
        memcpy(gallery.wants, figures->wants, sizeof gallery.wants);
        gallery.wants[TQ_PICTURE_SVG] |= !wants_any(figures);
    }
    struct tq_output *output = tq_output_open(path, err);
    if (!output)
        return -1;
    int result = fill_page(tq_output_stream(output), title, &gallery, fill, self, err);
    if (result == 0)
        result = tq_output_commit(output, err);
    tq_output_destroy(output);
    return result;
}
