#include "experiments/lab.h"

#include <glob.h>
#include <signal.h>
#include <unistd.h>

#include "tests/support/test.h"

#define PIECES 10
#define PATH_SIZE 512

enum behaviour {
    SQUARES,
    FAILS,
    DIES
};

static int run_piece(void *self, size_t piece, FILE *out, struct tq_error *err)
{
    enum behaviour behaviour = *(enum behaviour *)self;
    if (behaviour == DIES)
        raise(SIGKILL);
    size_t square = piece * piece;
    fwrite(&square, sizeof square, 1, out);
    return behaviour == FAILS ? tq_bad_input(err, "piece %zu ran", piece) : 0;
}

static struct tq_fingerprint key_of(size_t piece)
{
    return (struct tq_fingerprint){ { piece % 3, piece } };
}

/* Where it gives 0, every result has been checked. */
static int run(struct tq_lab_options options, enum behaviour behaviour, enum tq_lab_stage stage,
               struct tq_error *err)
{
    struct tq_fingerprint keys[PIECES];
    for (size_t piece = 0; piece < PIECES; piece++)
        keys[piece] = key_of(piece);
    struct tq_lab *lab = tq_lab_create(&options, err);
    REQUIRE(lab);
    int status =
        tq_lab_run(lab, &(struct tq_batch){ keys, PIECES, &behaviour, run_piece }, stage, err);
    for (size_t piece = 0; status == 0 && piece < PIECES; piece++) {
        size_t square = piece * piece;
        const struct tq_memo *memo = tq_lab_result(lab, key_of(piece));
        CU_ASSERT(memo->size == sizeof square && memcmp(memo->bytes, &square, sizeof square) == 0);
    }
    if (status == 0)
        status = tq_lab_finish(lab, err);
    tq_lab_destroy(lab);
    return status;
}

static void name_folder(char folder[PATH_SIZE], const char *name)
{
    snprintf(folder, PATH_SIZE, "%s.d", test_text_file(name, ""));
}

/* There must be just one file in the folder. */
static void find_part(const char *folder, char path[2 * PATH_SIZE])
{
    glob_t found;
    snprintf(path, (size_t)2 * PATH_SIZE, "%s/*", folder);
    REQUIRE(glob(path, 0, NULL, &found) == 0);
    CU_ASSERT_EQUAL(found.gl_pathc, 1);
    snprintf(path, (size_t)2 * PATH_SIZE, "%s", found.gl_pathv[0]);
    globfree(&found);
}

static void remove_folder(const char *folder)
{
    char path[2 * PATH_SIZE];
    find_part(folder, path);
    CU_ASSERT(unlink(path) == 0 && rmdir(folder) == 0);
}

TEST(a_failed_piece_fails_the_batch)
{
    struct tq_error err;
    CU_ASSERT_EQUAL(run((struct tq_lab_options){ .workers = 3 }, SQUARES, TQ_STAGE_LAST, &err), 0);
    CU_ASSERT_EQUAL(run((struct tq_lab_options){ .workers = 1 }, FAILS, TQ_STAGE_LAST, &err), -1);
    CU_ASSERT_STRING_EQUAL(err.cause, "piece 0 ran");
    CU_ASSERT_EQUAL(run((struct tq_lab_options){ .workers = 2 }, DIES, TQ_STAGE_LAST, &err), -1);
    ASSERT_CONTAINS(err.cause, "killed");
}

TEST(only_what_is_torn_runs_again)
{
    char folder[PATH_SIZE], part[2 * PATH_SIZE];
    name_folder(folder, "torn");
    struct tq_lab_options options = { .workers = 1, .folder = folder };
    struct tq_error err;
    CU_ASSERT_EQUAL(run(options, SQUARES, TQ_STAGE_LAST, &err), 0);
    CU_ASSERT_EQUAL(run(options, FAILS, TQ_STAGE_LAST, &err), 0);
    find_part(folder, part);
    REQUIRE(truncate(part, PIECES * (sizeof(struct tq_memo) + sizeof(size_t)) - 1) == 0);
    CU_ASSERT_EQUAL(run(options, FAILS, TQ_STAGE_LAST, &err), -1);
    CU_ASSERT_STRING_EQUAL(err.cause, "piece 8 ran"); /* its key is the last */
    CU_ASSERT_EQUAL(run(options, SQUARES, TQ_STAGE_LAST, &err), 0);
    CU_ASSERT_EQUAL(run(options, FAILS, TQ_STAGE_LAST, &err), 0);
    remove_folder(folder);
}

TEST(the_last_shard_has_the_answer)
{
    char folder[PATH_SIZE];
    name_folder(folder, "shards");
    struct tq_error err;
    for (size_t index = 0; index < 3; index++) {
        struct tq_lab_options options = { .folder = folder, .shard = { index, 3, false } };
        CU_ASSERT_EQUAL(run(options, SQUARES, TQ_STAGE_LAST, &err),
                        index < 2 ? TQ_LEFT_TO_OTHERS : 0);
    }
    remove_folder(folder);
}

TEST(a_shard_that_needs_all_results_waits_for_nobody)
{
    char folder[PATH_SIZE];
    name_folder(folder, "alone");
    struct tq_error err;
    struct tq_lab_options options = { .folder = folder, .shard = { 2, 4, false } };
    CU_ASSERT_EQUAL(run(options, SQUARES, TQ_STAGE_SEARCH, &err), 0);
    remove_folder(folder);
    options.shard = (struct tq_shard){ 0, 4, true };
    CU_ASSERT_EQUAL(run(options, SQUARES, TQ_STAGE_LAST, &err), 0);
    options.shard.index = 1;
    CU_ASSERT_EQUAL(run(options, FAILS, TQ_STAGE_LAST, &err), TQ_LEFT_TO_OTHERS);
    remove_folder(folder);
}
