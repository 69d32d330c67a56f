/* The texts of a chart: how wide they are, and how they reach gnuplot unread. */
#include <string.h>

#include "analysis/chart_canvas.h"
#include "analysis/printable.h"

/* A little more than Helvetica takes. */
static double character_width_px(struct tq_character character)
{
    unsigned char first = (unsigned char)character.text[0];
    if (first >= 0xe3 || strchr("mwMW@%", first))
        return TQ_FONT_PX;
    if (strchr(" .,:;!'|()[]/-fijlrtI", first))
        return 0.34 * TQ_FONT_PX;
    return (first >= 0x80 || (first >= 'A' && first <= 'Z') ? 0.74 : 0.58) * TQ_FONT_PX;
}

double tq_text_width_px(const char *text)
{
    double width_px = 0;
    while (*text)
        width_px += character_width_px(tq_take_character(&text));
    return width_px;
}

/* Latin, Greek, Cyrillic, dashes and quotes. For a character that no installed font has, gnuplot's
 * PNG and PDF get a black box as large as the picture. */
static bool is_in_common_fonts(struct tq_character character)
{
    return strcmp(character.text, "\u0460") < 0 ||
           (strcmp(character.text, "\u2010") >= 0 && strcmp(character.text, "\u2027") < 0);
}

/* In double quotes gnuplot runs backquotes, and in single ones a line break ends the text. Octal
 * escapes are read after both. Its SVG passes "&#x" on as markup. */
static void write_character(const struct tq_canvas *canvas, struct tq_character character)
{
    if (canvas->format != TQ_PICTURE_SVG && !is_in_common_fonts(character))
        character = (struct tq_character){ "?" };
    bool is_markup = canvas->format == TQ_PICTURE_SVG && character.text[0] == '&';
    for (const char *byte = is_markup ? "&#x26;" : character.text; *byte; byte++)
        fprintf(canvas->script, "\\%03o", (unsigned char)*byte);
}

/* Long names mostly differ at their ends, so it is the middle that is left out. */
static void write_cut(const struct tq_canvas *canvas, const char *text, double room_px)
{
    double width_px = tq_text_width_px(text), passed_px = 0;
    double kept_px = width_px <= room_px ? INFINITY : fmax(room_px - TQ_FONT_PX, 0) / 2;
    bool has_dots = false;
    while (*text) {
        struct tq_character character = tq_take_character(&text);
        bool is_in_tail = width_px - passed_px <= kept_px;
        passed_px += character_width_px(character);
        if (passed_px <= kept_px || is_in_tail) {
            write_character(canvas, character);
        } else if (!has_dots) {
            write_character(canvas, (struct tq_character){ "…" });
            has_dots = true;
        }
    }
}

void tq_canvas_position(const struct tq_canvas *canvas, const char *before, double x_px,
                        double y_px)
{
    fprintf(canvas->script, "%s screen %.5f,%.5f ", before, x_px / TQ_CANVAS_WIDTH_PX,
            tq_screen_y(canvas, y_px));
}

void tq_canvas_text(const struct tq_canvas *canvas, double x_px, double y_px, const char *text,
                    double room_px, const char *style)
{
    if (!text || !*text)
        return;
    fputs("set label \"", canvas->script);
    write_cut(canvas, text, room_px);
    tq_canvas_position(canvas, "\" at", x_px, y_px);
    fprintf(canvas->script, "front %s\n", style);
}
