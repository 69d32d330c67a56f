/* TEST(name) { ... } defines a CUnit test and adds it to a suite named after its file. */
#ifndef TQ_TESTS_SUPPORT_TEST_H
#define TQ_TESTS_SUPPORT_TEST_H

#include <CUnit/CUnit.h>
#include <stdlib.h>
#include <string.h>

void test_register(const char *file, const char *name, CU_TestFunc run);

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(__FILE__, #name, name);                                                      \
    }                                                                                              \
    static void name(void)

/* Fails the test and leaves it. Unlike CUnit's own, the analyzer sees that it does not return. */
_Noreturn void test_abandon(const char *file, unsigned line, const char *condition);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)CU_assertImplementation(CU_TRUE, __LINE__, "", __FILE__, "", CU_FALSE)    \
                 : test_abandon(__FILE__, __LINE__, #condition))

#define ASSERT_CONTAINS(text, part) CU_ASSERT_PTR_NOT_NULL(strstr((text), (part)))

/* Writes a file in a folder that is removed at exit. The path lasts until then. */
const char *test_file(const char *name, const void *bytes, size_t size);
const char *test_text_file(const char *name, const char *text);

#endif
