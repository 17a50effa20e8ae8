/* report/similar.txt and the step distinct. */
#include "../support/support.h"

static const char *calls(const char *region, unsigned count)
{
    GString *text = g_string_new(NULL);
    while (count--)
        g_string_append_printf(text, "+%s; -; ", region);
    return test_keep(g_string_free(text, FALSE));
}

/* 100 and 140 calls agree; 100 and 300 do not, and no more do 0 and 1. */
static const char *six_ranks(void)
{
    return make_trace(format("0: +main; %s +write; -; -\n"
                             "1: +main; %s -\n"
                             "2: +main; %s -\n"
                             "3: +main; %s -\n"
                             "4: +main; %s -; 4.1: %s\n"
                             "5: +main; %s -",
                             calls("solve", 100), calls("solve", 100), calls("solve", 140),
                             calls("solve", 300), calls("solve", 50), calls("solve", 50),
                             calls("solve", 100)));
}

TEST(classes_and_outliers)
{
    assert_text(cat_view(six_ranks(), "report/similar.txt"),
                "6 processes form 3 classes of similar calls.\n"
                "2 outliers: ranks 0,3.\n"
                "\n"
                "Classes, with the figures of the first rank, which the step \"distinct\" keeps\n"
                "class  processes  regions  calls  ranks\n"
                "    1          4        2    101  1-2,4-5\n"
                "    2          1        3    102  0\n"
                "    3          1        2    301  3\n"
                "\n"
                "Where the first rank of a class differs most from that of class 1\n"
                "class  calls  in class 1    time  in class 1  region\n"
                "    2      1           0    1 ns         0 s  write\n"
                "    3    300         100  300 ns      100 ns  solve\n"
                "    3      1           1  301 ns      101 ns  main\n");
}

TEST(distinct_keeps_the_first_of_each_class)
{
    const char *source = six_ranks();
    assert_events(export_view(source, "distinct"), events_of(export_view(source, "ranks=0,1,3")));
    assert_events(export_view(source, "keep=main/distinct"),
                  events_of(export_view(source, "keep=main/ranks=0")));
}

TEST(regions_count_by_name_and_stay_text)
{
    const char *report = cat_view(make_trace("region x name=same; region y name=same\n"
                                             "0: +x; -; 1: +y; -; 2: +'\\033[2J'; -"),
                                  "report/similar.txt");
    assert_contains(report, "3 processes form 2 classes of similar calls.\n1 outlier: rank 2.\n");
    assert_contains(report, "\\x1b[2J");
}

TEST_EACH(distinct_keeps_a_trace_whole, 4)
{
    const char *view = export_view(random_trace(random_shape(i)), "keep=main,MPI_*/distinct");
    assert_well_formed(view);
    assert_whole(view);
}
