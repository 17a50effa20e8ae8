/* fit, and the reports on size. */
#include "../support/support.h"

#include <errno.h>

/*
 * A file has 20 bytes of framing, a timestamp 9, and an Enter or Leave 3, or 2 for the region with
 * id 0. So main takes 22 bytes, each other call 24, and the file 162. Per call, MPI_Test lasts
 * 1 ns, f 2 and g 30.
 */
static const char calls[] = "region main\n0: 10 +main; 20 +g; 30 +f; 32 -f; 40 +f; 42 -f; 50 -g\n"
                            "60 +MPI_Test; 61 -MPI_Test; 70 +f; 72 -f; 90 -main";

static const struct {
    unsigned size;
    const char *equal;
} fits[] = {
    {162, "source"},  {161, "drop=f"},    {90, "drop=f"},     {89, "drop=f,g"},
    {66, "drop=f,g"}, {65, "keep=MPI_*"}, {44, "keep=MPI_*"},
};

TEST_EACH(the_shortest_regions_go_first, G_N_ELEMENTS(fits))
{
    const char *source = make_trace(calls);

    test_note("fit=%u", fits[i].size);
    assert_view(source, format("fit=%u", fits[i].size),
                events_of(export_view(source, fits[i].equal)));
}

TEST(below_what_can_be_reached_it_says_what_can)
{
    assert_fails(froomfs("export", make_trace(calls), "fit=43", "out"), 1, "fit=44;", "nompi");
    ck_assert(!file_exists("out"));
}

MOUNT_TEST(fit_fails_only_where_events_are_needed)
{
    const char *top = mount_trace(make_trace(calls));

    ck_assert_int_eq(read_errno(format("%s/view/fit=1/traces.otf2", top)), 0);
    ck_assert_int_eq(read_errno(format("%s/view/fit=1/traces/0.evt", top)), EINVAL);
    assert_contains(mount_errors(top), "fit=44;");
}

/* Removing f saves no timestamp, though its records are the first at their times. */
TEST(shared_timestamps_do_not_mislead)
{
    const char *source =
        make_trace("region main\n0: 10 +main; 20 +f; 20 +g; 30 -g; 30 -f; 40 +f; 40 -f; 40 +h\n"
                   "70 -h; 90 -main");

    assert_view(source, "fit=90", "0: 10 +main; 20 +g; 30 -g; 40 +h; 70 -h; 90 -main");
    assert_view(source, "fit=89", "0: 10 +main; 40 +h; 70 -h; 90 -main");
}

static size_t event_bytes(const char *folder)
{
    size_t bytes = 0;

    for (const char *const *file = list_files(folder); *file; file++)
        if (g_str_has_suffix(*file, ".evt"))
            bytes += file_size(format("%s/%s", folder, *file));
    return bytes;
}

/* Each result is asked for again to the byte, and then with one byte less, down to the floor. */
TEST_EACH(it_fits_to_the_byte_and_drops_no_more_than_it_must, 5)
{
    Shape shape = i ? random_shape(i) : (Shape){.ranks = 2, .actions = 12000, .metrics = true};
    const char *source = random_trace(shape);
    size_t least = event_bytes(export_folder(source, "drop=f?,main"));
    size_t size = event_bytes(export_folder(source, "source"));

    while (size > least) {
        ck_assert_uint_eq(event_bytes(export_folder(source, format("fit=%zu", size))), size);
        size_t smaller = event_bytes(export_folder(source, format("fit=%zu", size - 1)));
        ck_assert_uint_lt(smaller, size);
        size = smaller;
    }
    assert_fails(froomfs("export", source, format("fit=%zu", least - 1), "out"), 1,
                 format("fit=%zu;", least));
}

/* The sample takes 7 bytes, the parameter 5, the attribute 8, and the flush 19 with its time. */
TEST(size_adds_up_by_name)
{
    const char *report = cat_view(
        make_trace("region main; region f; region f2 name=f\n"
                   "0: 10 +main; 20 metric cycles 1; 20 +f @a=1; 20 parameter_int n 1; 24 -f\n"
                   "30 flush 31; 90 -main\n"
                   "1: 10 +f2; 12 -f2; 20 +MPI_Init"),
        "report/size.txt");

    assert_contains(report, "10 events take 121 B; the largest location has 85 B");
    assert_matches(report, "^f +68 +56.2% +2 +3 ns +possible\n"
                           "main +22 +18.2% +1 +80 ns +possible\n"
                           "MPI_Init +12 +9.9% +1 +- +no\n"
                           "\\(records of no call\\) +19 +15.7%");
}

TEST(a_large_region_that_no_filter_removes_is_named)
{
    const char *source = make_trace("0: 10 +main; +MPI_Test; -; +MPI_Test; -; +MPI_Test; -; -");

    assert_contains(cat_view(source, "report/size.txt"), "drop=MPI_Test");
    assert_fails(froomfs("export", source, "fit=1", "out"), 1, "drop=MPI_Test");
}

TEST(the_filter_excludes_what_is_both_cheap_and_frequent)
{
    static const struct {
        const char *name;
        unsigned calls, each;
    } regions[] = {{"hot", 100, 9999}, {"slow", 100, 10000}, {"rare", 99, 1}};
    g_autoptr(GString) text = g_string_new("region unused\n0: ");
    unsigned time = 1;

    for (unsigned r = 0; r < G_N_ELEMENTS(regions); r++)
        for (unsigned call = 0; call < regions[r].calls; call++, time += 20000)
            g_string_append_printf(text, "%u +%s; %u -\n", time, regions[r].name,
                                   time + regions[r].each);
    const char *source = make_trace(text->str), *filter = cat_view(source, "report/filter.txt");

    assert_matches(filter, "^SCOREP_REGION_NAMES_BEGIN\n  EXCLUDE hot +# 33.4%, 100 calls .*\n\n");
    assert_matches(filter, "^  # EXCLUDE slow .*\n  # EXCLUDE rare .*\nSCOREP_REGION_NAMES_END\n");
    assert_contains(cat_view(source, "report/size.txt"), "leaves about 4.66 KiB");
    ck_assert_uint_eq(event_bytes(export_folder(source, write_file("my", filter), "filter=my")),
                      199 * 24 + 20);
}
