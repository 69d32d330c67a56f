/* Tells the checker a history that is written as text, with steps between bars:
 *
 *     0 pass; start a.1.0 node=1 | 10 end a.1.0 outcome=failed; finish a outcome=failed | 10 done
 *
 * Each has its time in seconds, an event, and the decisions that answer it. A letter is a row of
 * the trace, before its task and instance; a digit alone is a node. Jobs are submitted when their
 * time comes, and whatever ends is reported. checker_history.c lists the words and the keys. */
#ifndef TQ_TESTS_SIM_CHECKER_HISTORY_H
#define TQ_TESTS_SIM_CHECKER_HISTORY_H

struct history {
    const char *site, *jobs; /* YAML; the second is a list */
    const char *steps;
};

/* Replaces a text that comes once in the three, unless it is NULL. Then asserts that the checker
 * finds a breach with that in its message, or none for NULL. */
void history_expect(const struct history *history, const char *text, const char *replacement,
                    const char *cause);

#define SOUND(history) history_expect(&(history), NULL, NULL, NULL)
#define SOUND_WITH(history, text, replacement) history_expect(&(history), text, replacement, NULL)
#define WRONG_WITH(history, text, replacement, cause)                                              \
    history_expect(&(history), text, replacement, cause)

#endif
