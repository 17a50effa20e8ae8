/* timeline.svg and index.html. */
#include "../support/support.h"

static void note_element(GMarkupParseContext *context G_GNUC_UNUSED, const char *name,
                         const char **attributes, const char **values G_GNUC_UNUSED,
                         void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    require(g_strv_contains(WORDS("svg", "g", "rect", "path", "text", "title"), name), "<%s>",
            name);
    for (; *attributes; attributes++)
        require(!strstr(*attributes, "href") && !g_str_has_prefix(*attributes, "on"), "%s",
                *attributes);
}

/* Requires well-formed XML that only draws. */
static const char *timeline_of(const char *anchor)
{
    const char *svg = cat_view(anchor, "source/report/timeline.svg");
    static const GMarkupParser parser = {.start_element = note_element};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
    g_autoptr(GError) error = NULL;
    require(g_markup_parse_context_parse(context, svg, -1, &error) &&
                g_markup_parse_context_end_parse(context, &error),
            "%s", error->message);
    return svg;
}

static const char exchange[] = "0: 100 +solve; 300 +MPI_Send; 300 send 1 bytes=600; 400 -; 1100 -\n"
                               "1: 600 +MPI_Recv; 850 recv 0 bytes=600; 850 -";

TEST(calls_and_messages_are_drawn_where_they_happen)
{
    /* A column is a nanosecond, the first is at x = 56, and the rows begin at y = 152 and 180. */
    const char *svg = timeline_of(make_trace(exchange));
    assert_matches(svg, "d=\"M56 154h200m100 0h700M56 158.*<title>solve<");
    assert_matches(svg, "d=\"M256 154h100M.*<title>MPI_Send<");
    assert_matches(svg, "d=\"M556 182h250M.*<title>MPI_Recv<");
    assert_contains(svg, "d=\"M 256 164 806 192\"");
    assert_contains(svg, ">solve (45.0%)<");
    assert_contains(svg, ">no call, or idle (37.5%)<");
    assert_matches(svg, "x=\"556\".*>0.5 us<");
}

TEST(a_column_is_shared_in_proportion)
{
    g_autoptr(GString) trace = g_string_new("0:");
    for (int time = 3; time <= 3000; time += 3)
        g_string_append_printf(trace, " %d +f; %d -; %d +MPI_Test; %d -;", time, time + 2, time + 2,
                               time + 3);
    const char *svg = timeline_of(make_trace(trace->str));
    assert_contains(svg, "d=\"M56 154h1000M56 158h1000\"><title>MPI_Test<");
    assert_contains(svg, "d=\"M56 162h1000M56 166h1000M56 170h1000M56 174h1000\"><title>f<");
}

TEST(the_page_holds_the_timeline_the_profile_and_the_matrix)
{
    const char *anchor = make_trace(exchange);
    const char *page = cat_view(anchor, "source/report/index.html");
    assert_contains(page, timeline_of(anchor));
    assert_contains(page, ">solve</td><td>1</td><td>1.00 us</td><td>900 ns</td><td>72.0%</td>");
    assert_contains(page, "<title>0 to 1: 600 B, 1 message</title>");
    for (const char *const *load = WORDS("src=", "href=", "url(", "@import", "fetch("); *load;
         load++)
        assert_lacks(page, *load);
}

TEST(names_stay_text)
{
    const char *anchor = make_trace(
        "location 0.1 type=gpu name='<b>'; 0: 10 +'</script>'; 20 +'a,\"b\"&'; 30 +'\\033[2J';"
        "40 +'\\357\\277\\277'; 50 -; 60 -; 70 -; 80 -; 0.1: 10 +'<img src=x>'; 80 -");
    assert_contains(timeline_of(anchor), ">&lt;/script&gt; (");
    const char *page = cat_view(anchor, "drop=<i>,not*/report/index.html");
    assert_contains(page, ">a,&quot;b&quot;&amp;</td>");
    assert_contains(page, "\"\\u003c/script>\"");
    assert_lacks(page, "\"</script");
    for (const char *const *raw = WORDS("<img", "<b>", "<i>", "\033", "\357\277\277"); *raw; raw++)
        assert_lacks(page, *raw);
}

static const char *const edges[] = {"0:", "0: 10 +f; 10 -", "0: 10 send 0; 20 recv 0",
                                    "0: 1 +f; 18446744073709551614 -; 1: 5 +f; 6 -"};

TEST_EACH(any_length_can_be_drawn, G_N_ELEMENTS(edges))
{
    const char *svg = timeline_of(make_trace(edges[i]));
    assert_contains(svg, ">no call, or idle (");
    assert_lacks(svg, "nan");
}

TEST(the_axis_has_the_time_of_the_source)
{
    const char *svg =
        cat_view(make_trace("0: 10 +a; 110 -"), "time=31ns..51ns/report/timeline.svg");
    assert_matches(svg, "x=\"106\".*>32 ns<");
    assert_contains(svg, ">50 ns<");
    assert_lacks(svg, ">0 ns<");
}

TEST(metrics_are_tracks)
{
    const char *svg = timeline_of(
        make_trace("member cycles mode=accumulated_start; member watts mode=absolute_point unit=W\n"
                   "0: 100 metric cycles 0; 100 metric watts 50; 100 +f; 600 metric cycles 500;"
                   "600 metric watts 70; 1100 metric cycles 2000; 1100 -"));
    assert_contains(svg, ">cycles: 0 to 3e+09 ");
    assert_contains(svg, ">watts: 50 to 70 W<");
}

/* The others wait for rank 300, in a row that it shares with seven of them. */
TEST(the_rank_that_differs_stays_visible)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    for (int rank = 0; rank < 512; rank++)
        g_string_append_printf(trace, "%d: 100 +solve; 600 -; 600 +%s; 1100 -\n", rank,
                               rank == 300 ? "checkpoint" : "MPI_Barrier");
    const char *anchor = make_trace(trace->str);
    assert_contains(timeline_of(anchor), "d=\"M556 636h500\"><title>checkpoint<");
    assert_matches(cat_view(anchor, "report/page/timeline.js"),
                   "\"outliers\":\\[500,500,\\d+,300]");
}

TEST(what_a_zoom_loads_is_bounded)
{
    const char *demo = scratch_path("demo");
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=4", "--events=2000000", demo));
    for (const char *const *part = WORDS("timeline", "tables", "overlays"); *part; part++) {
        size_t size = strlen(cat_view(demo, format("time=1%%..99%%/report/page/%s.js", *part)));
        require(size < 1200000, "%s: %zu bytes", *part, size);
    }
}

TEST(a_colour_in_every_other_column_stays_small)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    for (int rank = 0; rank < 128; rank++) {
        g_string_append_printf(trace, "%d: 1 +f0", rank);
        for (int column = 1; column < 1000; column++)
            g_string_append_printf(trace, "; %d -; %d +f%d", column + 1, column + 1,
                                   (column + rank) % 7);
        for (int peer = 0; peer < 128; peer += 2)
            g_string_append_printf(trace, "; 1001 send %d bytes=123456789", peer);
        g_string_append_c(trace, '\n');
    }
    size_t size = strlen(cat_view(make_trace(trace->str), "source/report/index.html"));
    require(size > 1000000 && size < 2000000, "%zu bytes", size);
}

TEST(ten_thousand_locations_share_rows)
{
    const char *demo = scratch_path("demo");
    assert_succeeds(run(build_path("contrib/demo/generate"), "--ranks=10000", "--events=1", demo));
    const char *page = cat_view(demo, "source/report/index.html");
    assert_contains(page, "10,000 locations, 157 to a row");
    assert_contains(page, "<title>0-156 to 157-313: 1.00 KiB, 1 message</title>");
    require(strlen(page) < 2000000, "%zu bytes", strlen(page));
}
