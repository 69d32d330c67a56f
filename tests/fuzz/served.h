/* A real server in the scratch folder, in this process, whose executor starts nothing. There is one
 * at a time, and every client calls it. */
#ifndef TQ_TESTS_FUZZ_SERVED_H
#define TQ_TESTS_FUZZ_SERVED_H

#include "live/wire.h"

#define FUZZ_WEB_URL "http://localhost:8080/"

/* On an empty store. It stops the last one. */
void fuzz_server_start(void);

/* On the store that the last one left. */
void fuzz_server_restart(void);

/* There need not be one. */
void fuzz_server_stop(void);

bool fuzz_server_is_running(void);

/* Starts one if need be, carries out a request, and ends the turn. Returns a new reply. */
json_t *fuzz_server_ask(bool as_operator, json_t *request);

/* Of those under way, if there are any. */
void fuzz_server_end_attempt(size_t which, enum tq_outcome outcome);

#endif
