/* The step and the report that froomfs-internals(7) shows, in a froomfs that is built with them. */
#include "../support/support.h"

static void use_examples(void)
{
    g_setenv("FROOMFS_PROGRAM", build_path("tests/manual/extended"), TRUE);
}

TEST(the_example_step_works)
{
    use_examples();
    assert_view("0: 10 metric a 1; 15 +f; 20 metric a 2; 30 metric a 3; 35 -f", "thin=2",
                "0: 10 metric a 1; 15 +f; 30 metric a 3; 35 -f");
}

TEST(the_example_report_has_all_formats_and_the_common_warnings)
{
    use_examples();
    const char *source = make_trace("0: +a; -; 1: +a; -; 1.1: +a; +b; +c; -; -; -; 2: +a; +b; -");
    assert_lines(report_text(source, "report/nesting.txt"),
                 "Calls nest at most 3 deep.\n\nmin|max|on\n1|3|1");
    assert_text(cat_view(source, "ranks=1-2/report/csv/nesting-depths.csv"),
                "min,max,max_rank,source_max_rank\n2,3,0,1\n");
    assert_contains(report_sentences(read_report(source, "report/nesting"), "warnings"),
                    "Calls are unbalanced");
}
