/* Declaring tests and failing them. The library has the main(), so a test file is only its tests.
 *
 * Every test runs in a process of its own, in an empty working folder, with HOME and each
 * XDG_*_HOME pointing at empty folders, and TZ=UTC. However it ends, what it mounted there
 * is unmounted and the folders are removed. Whatever this library returns as a const pointer lives
 * until the test ends, and a helper that cannot do its job fails the test.
 *
 *     make tests/core.test && tests/core.test     one program
 *     CK_RUN_SUITE=time tests/core.test           the tests of time.c
 *     CK_RUN_CASE=name tests/core.test            one test
 *     FROOMFS_KEEP=1 ...                          keep the folders, and print where they are
 *     FROOMFS_PROGRAM=PATH ...                    test another froomfs than the one just built
 *     FROOMFS_BUILD=FOLDER ...                    test all programs and plugins of another build
 *
 * A test may take 60 seconds, times CK_TIMEOUT_MULTIPLIER. */
#pragma once

#include <check.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Runs the body `count` times, each a test of its own, with `i` from 0. The count may be computed;
 * with 0 the test is reported as skipped. */
#define TEST_EACH(name, count)                                                                     \
    static void name##_body(int i);                                                                \
    START_TEST(name)                                                                               \
    {                                                                                              \
        name##_body(_i);                                                                           \
    }                                                                                              \
    END_TEST                                                                                       \
    __attribute__((constructor)) static void name##_add(void)                                      \
    {                                                                                              \
        int runs = (int)(count);                                                                   \
        tcase_add_loop_test(test_case_new(__FILE__, #name, runs), name, 0, runs);                  \
    }                                                                                              \
    static void name##_body(int i G_GNUC_UNUSED)

#define TEST(name) TEST_EACH(name, 1)

/* Like ck_assert_msg, which works too, but free while it holds and followed by the test's note. */
#define require(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))

/* Shows the first difference. */
#define assert_text(actual, expected) assert_text_at(__FILE__, __LINE__, actual, expected)
#define assert_contains(text, part) assert_part_at(__FILE__, __LINE__, text, part, true)
#define assert_lacks(text, part) assert_part_at(__FILE__, __LINE__, text, part, false)
/* A GRegex in which ^ and $ match at each line. */
#define assert_matches(text, pattern) assert_matches_at(__FILE__, __LINE__, text, pattern)

/* What a failure from now on should also say: the seed, the chain, the cut. */
void test_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* printf into a string that lives until the test ends. */
const char *format(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Hands memory to the test, which holds it until it ends. */
void *test_keep(void *memory);

/* Absolute paths below the top of the source tree and of the build tree. */
const char *source_path(const char *relative);
const char *build_path(const char *relative);

/* Is that a build with a sanitizer? Its memory can then be neither limited nor measured. */
bool is_sanitized(void);

/* The anchors of all archives below $FROOMFS_CORPUS, sorted; none if it is not set. For
 * TEST_EACH(name, corpus_count()). corpus_anchor() makes the path the test's note. */
int corpus_count(void);
const char *corpus_anchor(int index);

/* For the macros. */
TCase *test_case_new(const char *file, const char *name, int runs);
G_GNUC_NORETURN void test_fail(const char *file, int line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void assert_text_at(const char *file, int line, const char *actual, const char *expected);
void assert_part_at(const char *file, int line, const char *text, const char *part, bool wanted);
void assert_matches_at(const char *file, int line, const char *text, const char *pattern);
