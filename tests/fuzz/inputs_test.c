/* Each target runs on its inputs, among which is one for each fault that fuzzing has found. */
#include <glob.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/test.h"

#define MAX_INPUT_SIZE 8192

static void run_on(fuzz_target *target, const char *pattern)
{
    glob_t inputs;
    REQUIRE(glob(pattern, 0, NULL, &inputs) == 0);
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        uint8_t bytes[MAX_INPUT_SIZE];
        FILE *file = fopen(inputs.gl_pathv[i], "rb");
        REQUIRE(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        CU_ASSERT(size < sizeof bytes && target(bytes, size) == 0);
    }
    globfree(&inputs);
}

#define TEST_TARGET(name)                                                                          \
    TEST(the_##name##_target_survives_its_inputs)                                                  \
    {                                                                                              \
        run_on(fuzz_##name, "tests/fuzz/inputs/" #name "/*");                                      \
    }

TEST_TARGET(trace)
TEST_TARGET(site)
TEST_TARGET(job)
TEST_TARGET(socket)
TEST_TARGET(web)
TEST_TARGET(pbs)
TEST_TARGET(foreign)

static void open_named_file(const struct fuzz_part *parts)
{
    CU_ASSERT_PTR_NULL(fopen(parts[0].text, "r"));
}

TEST(a_target_finds_no_file_outside_its_folder)
{
    const char *path = test_text_file("outside", "");
    fuzz_confined((const uint8_t *)path, strlen(path), open_named_file);
}
