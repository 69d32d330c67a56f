#include "config/vocabulary.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define MAX_COMPARED 40
#define SHORTEST_ABBREVIATION 3

bool tq_find_word(tq_vocabulary *words, const char *word, size_t *index)
{
    for (size_t i = 0; words(i); i++) {
        if (strcmp(words(i), word) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

struct tq_word_list tq_list_words(tq_vocabulary *words)
{
    struct tq_word_list list = { "" };
    for (size_t i = 0; words(i); i++) {
        const char *separator = words(i + 1) ? ", " : " or ";
        size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s", i ? separator : "", words(i));
    }
    return list;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool is_alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The optimal string alignment distance. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t edits[MAX_COMPARED + 1][MAX_COMPARED + 1] = { { 0 } };
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            edits[i][j] = i + j;
            if (i == 0 || j == 0)
                continue;
            edits[i][j] = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                                edits[i - 1][j - 1] + !is_alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && is_alike(a[i - 1], b[j - 2]) && is_alike(a[i - 2], b[j - 1]))
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_length][b_length];
}

bool tq_consider_word(struct tq_nearest_word *nearest, const char *word, const char *mistake)
{
    size_t length = strnlen(mistake, MAX_COMPARED);
    size_t edits = count_edits(word, strnlen(word, MAX_COMPARED), mistake, length);
    if (length >= SHORTEST_ABBREVIATION && strncasecmp(word, mistake, length) == 0)
        edits = least(edits, 1);
    if (nearest->word && edits >= nearest->edits)
        return false;
    *nearest = (struct tq_nearest_word){ word, edits, edits <= (length + 1) / 3 };
    return true;
}

struct tq_nearest_word tq_nearest_word(tq_vocabulary *words, const char *mistake)
{
    struct tq_nearest_word nearest = { 0 };
    for (size_t i = 0; words(i); i++)
        tq_consider_word(&nearest, words(i), mistake);
    return nearest;
}
