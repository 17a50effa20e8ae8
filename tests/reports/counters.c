/* The report counters on windows. */
#include "../support/support.h"

/* Of a table's only row; 0 if it has none. */
static double figure(const char *source, const char *chain, const char *table, unsigned column)
{
    const char *text = cat_view(source, format("%s/report/csv/counters-%s.csv", chain, table));
    g_auto(GStrv) cells = g_strsplit(strchr(text, '\n') + 1, ",", -1);

    return *cells ? g_ascii_strtod(cells[column], NULL) : 0;
}

enum { TOTAL = 3, MEAN = 4 };

TEST_EACH(adjacent_windows_add_up_to_the_whole, 6)
{
    const char *source =
        random_trace((Shape){(unsigned)i, 2, 1 + i % 3, i ? 40 : 12000, .metrics = true});
    g_autoptr(GRand) random = g_rand_new_with_seed((unsigned)i);
    double whole = figure(source, "source", "counters", TOTAL), sum = 0;

    for (int from = 0, to; from < 100; from = to) {
        to = from + g_rand_int_range(random, 1, 40);
        sum += figure(source, format("time=%d%%..%d%%", from, to), "counters", TOTAL);
    }
    ck_assert_double_gt(whole, 0);
    ck_assert_double_eq(sum, whole);
}

TEST(a_window_between_two_samples_has_its_share_of_a_total)
{
    const char *source = make_trace("0: 100 metric c 0; 100 +f; 200 metric c 5000; 200 -f");

    ck_assert_double_eq(figure(source, "time=96%..", "counters", TOTAL), 200);
    ck_assert_double_eq(figure(source, "time=10%..20%", "counters", TOTAL), 500);
}

TEST(a_cut_does_not_change_what_a_metric_is)
{
    const char *level = make_trace("metric w occurrence=asynchronous; 0: 10 metric w 50\n"
                                   "20 metric w 60; 30 metric w 70; 40 metric w 40");
    const char *counter = make_trace("metric c occurrence=asynchronous; 0: 10 metric c 5\n"
                                     "20 metric c 5; 30 metric c 5; 40 metric c 9");

    ck_assert_double_eq(figure(level, "time=..21ns", "levels", MEAN), 60);
    assert_matches(cat_view(counter, "time=..15ns/report/csv/counters-counters.csv"), "^c,");
}
