/* The main() of every test program: one suite per file, one case per test. */
#include "scratch.h"
#include "test.h"

#include <stdio.h>
#include <stdlib.h>

enum { TIMEOUT_SECONDS = 60 };

static SRunner *runner;

/* Constructors run file by file, so a file's tests arrive together. */
static Suite *suite_of(const char *file)
{
    static const char *latest_file;
    static Suite *suite;

    if (g_strcmp0(file, latest_file) != 0) {
        char *name = test_keep(g_path_get_basename(file));

        name[strcspn(name, ".")] = '\0';
        latest_file = file;
        suite = suite_create(name);
        if (!runner)
            runner = srunner_create(NULL);
        srunner_add_suite(runner, suite);
    }
    return suite;
}

TCase *test_case_new(const char *file, const char *name, int runs)
{
    TCase *test_case = tcase_create(name);

    if (runs == 0)
        printf("skipped: %s\n", name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(test_case, scratch_enter, NULL);
    tcase_add_unchecked_fixture(test_case, NULL, scratch_sweep);
    suite_add_tcase(suite_of(file), test_case);
    return test_case;
}

int main(void)
{
    fflush(stdout);
    scratch_open();
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    scratch_close();
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
