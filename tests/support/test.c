#include "tests/support/test.h"

#include <CUnit/Basic.h>
#include <stdio.h>
#include <unistd.h>

struct scratch_file {
    struct scratch_file *next;
    char path[256];
};

static char scratch_folder[] = "/tmp/twinq-test-XXXXXX";
static struct scratch_file *scratch_files;

void test_register(const char *file, const char *name, CU_TestFunc run)
{
    if (!CU_registry_initialized() && CU_initialize_registry() != CUE_SUCCESS)
        abort();
    CU_pSuite suite = CU_get_suite(file);
    if (!suite)
        suite = CU_add_suite(file, NULL, NULL);
    if (!CU_add_test(suite, name, run))
        abort();
}

void test_abandon(const char *file, unsigned line, const char *condition)
{
    CU_assertImplementation(CU_FALSE, line, condition, file, "", CU_TRUE);
    abort();
}

const char *test_file(const char *name, const void *bytes, size_t size)
{
    struct scratch_file *scratch = malloc(sizeof *scratch);
    if (!scratch)
        abort();
    scratch->next = scratch_files;
    scratch_files = scratch;
    snprintf(scratch->path, sizeof scratch->path, "%s/%s", scratch_folder, name);
    FILE *file = fopen(scratch->path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
    return scratch->path;
}

const char *test_text_file(const char *name, const char *text)
{
    return test_file(name, text, strlen(text));
}

static void remove_scratch_files(void)
{
    while (scratch_files) {
        struct scratch_file *scratch = scratch_files;
        scratch_files = scratch->next;
        unlink(scratch->path);
        free(scratch);
    }
    rmdir(scratch_folder);
}

int main(void)
{
    if (!mkdtemp(scratch_folder))
        return EXIT_FAILURE;
    CU_basic_run_tests();
    /* CUnit's own return value is 0 even when tests fail. */
    int failed = CU_get_number_of_failures() > 0 || CU_get_number_of_tests_run() == 0;
    CU_cleanup_registry();
    remove_scratch_files();
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
