/* Stray timestamps move, and the lawful ones stay. */
#include "../support/support.h"

#include <inttypes.h>

#define WILD (UINT64_MAX - 5)
#define EPOCH UINT64_C(1700000000000000000)

static const struct {
    uint64_t given[8], repaired[8];
} cases[] = {
    {{10, 20, 5, 40, 50}, {10, 20, 20, 40, 50}},
    {{10, 20, 900, 40, 50}, {10, 20, 20, 40, 50}},
    {{10, 20, WILD, 40, 50}, {10, 20, 20, 40, 50}},
    {{900, 20, 30, 40}, {20, 20, 30, 40}},
    {{WILD, 20}, {20, 20}},
    {{1, EPOCH, EPOCH + 1}, {EPOCH, EPOCH, EPOCH + 1}},
    {{10, 20, 30, 5}, {10, 20, 30, 30}},
    {{10, 20, 15}, {10, 20, 20}},
    {{10, 900, 30}, {10, 10, 30}},
    {{10, 20, WILD}, {10, 20, 20}},
    {{10, 20, EPOCH}, {10, 20, 20}},
    {{10, 20, 900000}, {10, 20, 900000}},
    {{10, 900, 910, 40, 50, 60}, {10, 10, 10, 40, 50, 60}},
    {{10, 20, 30, 4, 5, 60}, {10, 20, 30, 30, 30, 60}},
    {{10, WILD - 2, WILD - 1, WILD, 50}, {10, 10, 10, 10, 50}},
    {{10, 900, 30, 950, 50, 60, 70}, {10, 10, 30, 30, 50, 60, 70}},
    {{10, 20, 900, 5, 50, 60, 70}, {10, 20, 20, 20, 50, 60, 70}},
    {{WILD - 1, WILD}, {WILD - 1, WILD}},
};

/* Samples at these times, which end with 0. */
static const char *make_times(const uint64_t *times)
{
    enum { STAND_IN = 0x7654000 };
    g_autoptr(GString) text = g_string_new("metric m occurrence=asynchronous; 0:");

    for (int i = 0; times[i]; i++)
        g_string_append_printf(text, "\n%d metric m 1", STAND_IN + i);
    const char *source = make_trace(text->str);
    for (int i = 0; times[i]; i++)
        archive_patch_time(source, 0, STAND_IN + i, times[i]);
    return source;
}

TEST_EACH(the_stray_event_moves, G_N_ELEMENTS(cases))
{
    const uint64_t *times = cases[i].repaired;
    g_autoptr(GString) expected = g_string_new("0: ");
    int count = 0;

    for (; times[count]; count++)
        g_string_append_printf(expected, "%" PRIu64 " metric m 1\n", times[count]);
    g_autoptr(Trace) view =
        trace_read(assert_view(make_times(cases[i].given), "repair", expected->str));
    const Record *clock = trace_first(view, KIND_ClockProperties);
    ck_assert_uint_eq(record_get(clock, "start"), times[0]);
    ck_assert_uint_eq(record_get(clock, "length"), times[count - 1] - times[0]);
}

TEST(a_location_with_one_wild_time_goes_to_the_end)
{
    assert_view("0: 10 +a; 20 -a; 1: 18446744073709551610 +b", "repair",
                "0: 10 +a; 20 -a; 1: 20 +b; 20 -b");
}

TEST(steps_before_repair_see_lawful_time)
{
    const char *source = make_trace("0: 10 +a; 20 +b; 30 -b; 40 +c; 50 -c; 110 -a");

    archive_patch_time(source, 0, 30, WILD);
    assert_view(source, "time=0%..50%/repair", "0: 10 +a; 20 +b; 20 -b; 40 +c; 50 -c; 60 -a");
}

/* The run is longer than the timestamps that are remembered one by one. */
TEST_EACH(a_long_run_of_strays_moves_alone, 2)
{
    enum { COUNT = 40000, FIRST = 15000, STRAYS = 6000, BASE = 1000000 };
    g_autoptr(GString) text = g_string_new("0:");

    for (int e = 0; e < COUNT; e++)
        g_string_append_printf(text, "\n%d %cf", BASE + e, "+-"[e % 2]);
    const char *source = make_trace(format("archive chunk=1048576; %s", text->str));
    g_autoptr(Trace) expected = trace_read(source);
    size_t size;
    char *bytes = (char *)read_bytes(archive_file(source, 0, "evt"), &size);
    for (int e = FIRST; e < FIRST + STRAYS; e++) {
        /* After the header, each event is a timestamp of nine bytes and a call of two. */
        uint64_t time = GUINT64_TO_LE((uint64_t)e + (i ? 9 * BASE : 0));
        memcpy(bytes + 18 + 11 * (size_t)e + 1, &time, sizeof time);
        ((Record *)trace_location(expected, 0)->events->pdata[e])->time = BASE + FIRST - 1;
    }
    write_bytes(archive_file(source, 0, "evt"), bytes, size);

    g_autoptr(Trace) view = trace_read(export_view(source, "repair"));
    assert_same_events(view, expected);
}
