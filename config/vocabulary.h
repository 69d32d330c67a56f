/* Lists of known words, such as the keys of a section, and the nearest of them to a mistake. */
#ifndef TQ_CONFIG_VOCABULARY_H
#define TQ_CONFIG_VOCABULARY_H

#include <stdbool.h>
#include <stddef.h>

/* Gives the words in turn from index 0, then NULL. It is not asked beyond that. */
typedef const char *tq_vocabulary(size_t index);

/* Defines a vocabulary of fixed words, for one file. */
#define TQ_VOCABULARY(name, ...)                                                                   \
    static const char *name(size_t index)                                                          \
    {                                                                                              \
        static const char *const words[] = { __VA_ARGS__, NULL };                                  \
        return words[index];                                                                       \
    }

bool tq_find_word(tq_vocabulary *words, const char *word, size_t *index);

struct tq_word_list {
    char text[384];
};

/* "a, b or c" */
struct tq_word_list tq_list_words(tq_vocabulary *words);

struct tq_nearest_word {
    const char *word; /* NULL until one has been considered */
    size_t edits;     /* whatever the case; a swap of neighbours is one, and so is cutting short */
    bool is_close;    /* enough to be a slip */
};

/* Makes `word` the nearest if it is nearer to `mistake` than those before, and says whether it is.
 * Start from zero. */
bool tq_consider_word(struct tq_nearest_word *nearest, const char *word, const char *mistake);

struct tq_nearest_word tq_nearest_word(tq_vocabulary *words, const char *mistake);

#endif
