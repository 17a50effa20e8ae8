/* report/check.txt and report/steps.txt. */
#include "../support/support.h"

#include <unistd.h>

/* A trace, and its row of check.txt with single spaces. */
static const char *const faults[][2] = {
    {"0: 10 +b; 20 -b; 1: 30 -a; 40 -a",
     "Leave records without an Enter 2 rank 1 thread 0 20 ns repair"},
    {"0: 10 +a; 20 +b; 30 -a", "calls not left before their caller 1 rank 0 thread 0 20 ns repair"},
    {"0: 10 +a; 20 +b", "calls never left 2 rank 0 thread 0 10 ns repair"},
    {"comm t self; 0: 10 task_switch t 0 1; 11 +a; 12 task_switch t 0 0\n"
     "0.1: 20 task_switch t 0 1; 21 -a",
     "calls that resume on another thread 1 rank 0 thread 0 2 ns repair"},
    {"0: 10 fork 2", "forks, locks and the like never ended 1 rank 0 thread 0 0 s repair"},
    {"0: 10 send 1; 20 send 1; 1: 15 recv 0",
     "sends without a receive 1 rank 0 thread 0 10 ns repair"},
    {"0: 10 +a; 20 -a; 1: 15 recv 0", "receives without a send 1 rank 1 thread 0 5 ns repair"},
    {"0: 10 send 1; 20 send 1; 1:", "sends, where no receive was recorded 2 rank 0 thread 0 0 s -"},
    {"0: 10 irecv_request 1", "unpaired requests 1 rank 0 thread 0 0 s repair"},
    {"0: 10 collective_begin; 20 collective_end bcast; 1:",
     "parts of partial collectives 1 rank 0 thread 0 0 s repair"},
    {"0: 10 +a; 20 +#7; 30 -#7; 40 -a",
     "undefined references in events 2 rank 0 thread 0 10 ns repair"},
    {"0: 10 +a; 20 +b @#5=1; 30 metric #3 7; 30 -b; 40 -a",
     "records and attributes left out 2 rank 0 thread 0 10 ns repair"},
    {"region a file=#999; 0: +a; -", "undefined references in definitions 1 - - repair"},
    {"0: 10 +a; 20 +b; 30 -b; 18446744073709551610 -a",
     "locations with a far-off timestamp 1 rank 0 thread 0 20 ns repair"},
    {"0: 10 +a; 50 send 1; 60 -a; 1: 20 recv 0",
     "messages received before they are sent 1 rank 1 thread 0 10 ns sync, align"},
    {"0: 10 collective_begin; 20 collective_end barrier; 1: 30 collective_begin\n"
     "40 collective_end barrier",
     "collectives that end before all begin 1 rank 0 thread 0 10 ns sync, align"},
};

static const char *squeezed(const char *text)
{
    g_autoptr(GRegex) spaces = g_regex_new(" +", 0, 0, NULL);

    return test_keep(g_regex_replace_literal(spaces, text, -1, 0, " ", 0, NULL));
}

TEST_EACH(check_names_the_fault_its_place_and_its_remedy, G_N_ELEMENTS(faults))
{
    const char *source = make_trace(faults[i][0]);

    assert_contains(squeezed(cat_view(source, "source/report/check.txt")),
                    format("\n%s\n", faults[i][1]));
    if (g_str_has_suffix(faults[i][1], "repair"))
        assert_contains(cat_view(source, "repair/report/check.txt"), "Nothing is broken");
}

TEST(check_says_what_repair_would_remove)
{
    const char *source = make_trace(
        "0: 10 send 1; 20 send 1; 21 send 1; 22 send 1; 1: 15 recv 0; 16 irecv_request 1");
    const char *text = squeezed(cat_view(source, "source/report/check.txt"));

    assert_contains(text, "kind records removed share\nMpiSend 4 3 75.0%\nMpiIrecvRequest 1 1 100");
    assert_contains(text, "A receive request names its sender only");
    assert_lacks(cat_view(make_trace("0: 10 +a"), "source/report/check.txt"), "would remove");
}

TEST(check_reads_past_damaged_files)
{
    const char *source =
        make_trace("0: 10 +a; 20 -a; 1: 10 +a; 20 -a; 2: 10 +a; 20 +b; 30 -b; 40 -a");

    ck_assert_int_eq(truncate(archive_file(source, 1, "evt"), 33), 0);
    archive_patch_time(source, 2, 30, 5);
    const char *text = cat_view(source, "source/report/check.txt");
    assert_contains(squeezed(text), "locations with a damaged file 2 rank 1 thread 0 0 s repair");
    assert_contains(squeezed(text), "calls never left 3 ");
    assert_contains(text, "1.evt: cut off at offset 29");
    assert_contains(text, "2.evt: time runs backwards at offset 41");
    for (const char *const *chain = WORDS("nompi", "ranks=1", "time=1ns.."); *chain; chain++)
        assert_contains(cat_view(source, format("%s/report/check.txt", *chain)), "1.evt: cut off");
}

TEST(steps_counts_what_each_step_did)
{
    const char *source = make_trace("0: 10 +a; 20 +b; 30 -b; 40 +c; 50 -c; 60 +c; 70 -c; 80 -a\n"
                                    "1: 10 +a; 80 -a");

    assert_contains(squeezed(cat_view(source, "ranks=0/drop=b/time=35ns..45ns/report/steps.txt")),
                    "This view has 4 events.\n\nstep events removed added moved unmatched\n"
                    "source 10 - - - -\nranks=0 8 2 - - -\ndrop=b 6 2 - - -\n"
                    "time=35ns..45ns 4 5 3 - -\n");
}

TEST(steps_says_what_repair_did)
{
    const char *source = make_trace("0: 10 -x; 20 +a; 30 +#9; 40 -#9; 50 +b; 60 -b; 70 -a");
    const char *path = archive_file(source, 0, "evt");

    archive_patch_time(source, 0, 40, 5);
    ck_assert_int_eq(truncate(path, (off_t)file_size(path) - 4), 0);
    const char *text = squeezed(cat_view(source, "repair/report/steps.txt"));
    assert_contains(text, "source 6 - - - -\n(stray times) 6 - - 1 -\nrepair 6 1 1 - -\n");
    assert_matches(text, "cut\\s+off");
    assert_contains(text, "1 region");
    assert_contains(text, "Leave records without an Enter: 1 dropped");
    assert_contains(text, "calls never left: 1 left with the last event");
}
