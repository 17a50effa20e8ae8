/* index.html in a browser. */
#include "browser.h"

#include <signal.h>
#include <unistd.h>

/* It lasts 1 ms. Rank 1 waits for rank 0 from 200 to 500 us. */
static const char job[] =
    "member watts mode=absolute_point unit=W\n"
    "0: 1000 +main; 1000 metric watts 50; 101000 +solve; 301000 +dot; 401000 -; 501000 -;"
    "   501000 +MPI_Send; 501000 send 1 bytes=600; 511000 -; 601000 metric watts 70; 901000 -\n"
    "1: 1000 +main; 201000 +MPI_Recv; 521000 recv 0 bytes=600; 521000 -; 521000 +solve; 991000 -;"
    "   1001000 -\n"
    "2: 1000 +main; 101000 +solve; 201000 -; 801000 -";

static const char *page_in(const char *mount, const char *chain)
{
    return format("file://%s/view/%s/report/index.html", mount, chain);
}

static const char *address(void)
{
    return browser_evaluate("location.hash");
}

/* The middle of a lane of the timeline, at a part of its width. */
static Point point_at(int lane, double part)
{
    const char *box = "canvas.getBoundingClientRect()";
    const char *x = browser_evaluate(format("%s.x + layout.left + %f * layout.width", box, part));
    const char *y = browser_evaluate(
        format("%s.y + layout.lanes[%d].top + layout.lanes[%d].height / 2", box, lane, lane));
    return (Point){g_ascii_strtod(x, NULL), g_ascii_strtod(y, NULL)};
}

static const char *tooltip_at(int lane, double part)
{
    browser_hover(point_at(lane, part));
    return text_of("#tooltip");
}

/* Near the lane's lower edge, where there is no text. */
static const char *colour_at(int lane, double part)
{
    return browser_evaluate(format("canvas.getContext('2d').getImageData(layout.left + %f * "
                                   "layout.width, layout.lanes[%d].top + layout.lanes[%d].height - "
                                   "2, 1, 1).data",
                                   part, lane, lane));
}

static const char *column_of(const char *table, int column)
{
    return browser_evaluate(format("[...document.querySelectorAll('#%s td:nth-child(%d)')]"
                                   ".map(cell => cell.textContent).join(' ')",
                                   table, column + 1));
}

static double seconds_in(const char *text)
{
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    return number * (strchr(unit, 'm')   ? 1e-3
                     : strchr(unit, 'u') ? 1e-6
                     : strchr(unit, 'n') ? 1e-9
                                         : 1);
}

static void assert_table_equals(const char *table, Json *const *rows)
{
    int count = 0;
    for (; rows[count]; count++) {
        const char *cells =
            format("document.querySelector('#%s table').rows[%d].cells", table, count + 1);
        assert_text(browser_evaluate(format("%s[0].textContent", cells)),
                    cell_text(rows[count], "region"));
        assert_text(browser_evaluate(format("%s[1].textContent", cells)),
                    cell_text(rows[count], "calls"));
        for (int i = 0; i < 2; i++) {
            double expected = cell_number(rows[count], i ? "exclusive_s" : "inclusive_s");
            assert_near(seconds_in(browser_evaluate(format("%s[%d].textContent", cells, 2 + i))),
                        expected, expected / 200);
        }
    }
    assert_text(browser_evaluate(format("document.querySelector('#%s table').rows.length", table)),
                format("%d", count + 1));
}

/* The tables must be those of the chain in the address. */
static void assert_figures(const char *source)
{
    const char *chain = format("source/%s", *address() ? address() + 1 : "");
    assert_table_equals(
        "profile",
        report_table(read_report(source, format("%s/report/profile", chain)), "regions"));
    assert_table_equals(
        "calltree",
        report_table(read_report(source, format("%s/report/calltree", chain)), "paths"));
}

BROWSER_TEST(zooming_follows_the_pointer_the_keys_and_the_address)
{
    const char *source = make_trace(job), *mount = mount_trace(source);
    browser_open(page_in(mount, "source"));
    assert_figures(source);
    const char *solve = colour_at(0, 0.2);

    browser_drag(point_at(0, 0.25), point_at(0, 0.75));
    assert_text(address(), "#time=0.00025s..0.00075s");
    assert_figures(source);
    assert_text(colour_at(0, 0.05), solve);
    assert_contains(text_of("#status"), "250.0 us to 750.0 us in the source");

    browser_drag(point_at(1, 0.5), point_at(2, 0.5));
    assert_text(address(), "#time=0.00025s..0.00075s/ranks=1-2");
    assert_figures(source);
    assert_contains(tooltip_at(0, 0.1), "rank 1 thread 0");
    const char *path = browser_evaluate("document.querySelector('#path').value");
    assert_text(path, format("%s/view/source/%s/traces.otf2", mount, address() + 1));
    assert_succeeds(run("otf2-print", "--silent", path));

    browser_click_on("#back");
    browser_await("location.hash === '#time=0.00025s..0.00075s'");
    browser_click_on("#reset");
    assert_text(address(), "");
    browser_scroll(point_at(0, 0), -240);
    browser_await("location.hash === '#time=0s..0.0005s'");

    browser_click_on("#timeline");
    browser_press("ArrowRight");
    assert_text(address(), "#time=0.0001s..0.0006s");
    browser_press("+");
    browser_press("ArrowDown");
    browser_press("]");
    assert_text(address(), "#time=0.000225s..0.000475s/ranks=0");
    assert_contains(text_of("#tooltip"), "dot");
    browser_press("0");
    assert_text(address(), "");

    browser_open(format("%s#time=0.1ms..+200us/ranks=0,2", page_in(mount, "source")));
    assert_figures(source);
    assert_contains(tooltip_at(1, 0.25), "rank 2 thread 0");
    browser_open(format("%s#time%%3D20%%..40%%25%%2Franks=0%%2c1", page_in(mount, "source")));
    assert_text(browser_evaluate("spellChain(state.place)"), "time=0.0002s..0.0004s/ranks=0-1");
    browser_close();
}

BROWSER_TEST(calls_are_described_selected_and_stacked)
{
    /* The axis of a window's page has the source's time, and its address the view's. */
    browser_open(page_in(mount_trace(make_trace(job)), "time=50us.."));
    assert_contains(tooltip_at(0, 0.3), "\nmain\nsolve\ndot\nstarts at 0.3000 ms, takes 100 us");
    const char *solve = colour_at(1, 0.7), *dot = colour_at(0, 0.3), *recv = colour_at(1, 0.3);
    browser_click(point_at(0, 0.1));
    assert_text(text_of("#profile [aria-pressed=true]"), "solve");
    assert_text(text_of("#calltree [aria-pressed=true]"), "solve");
    assert_text(colour_at(1, 0.7), solve);
    assert_text(colour_at(0, 0.3), dot);
    require(!g_str_equal(colour_at(1, 0.3), recv), "other regions do not fade");
    browser_press("Escape");
    assert_text(colour_at(1, 0.3), recv);

    browser_click(point_at(0, -0.02));
    assert_text(colour_at(2, 0.3), solve);
    assert_text(colour_at(3, 0.3), dot);
    browser_evaluate("location.hash = 'time=260us..270us'");
    browser_await("state.place.from > 0");
    browser_settle();
    assert_contains(tooltip_at(2, 0.5), "\nmain\nsolve\nstarts at 100.000 us, takes 400 us");
    browser_close();
}

BROWSER_TEST(findings_overlays_metrics_and_tables_follow_the_window)
{
    const char *source = make_trace(job);
    browser_open(page_in(mount_trace(source), "source"));
    Json *finding = *report_table(read_report(source, "report/findings"), "findings");
    assert_contains(text_of("#findings a"), cell_text(finding, "sentence"));
    browser_click_on("#findings a");
    assert_text(address(), format("#%s", cell_text(finding, "look")));

    browser_evaluate("location.hash = 'time=410us..810us'");
    browser_await("state.place.from > 0.0003");
    browser_click_on("#waits");
    browser_click_on("#critical");
    assert_contains(tooltip_at(1, 0.1), "waits 300 us for rank 0: late_sender");
    assert_contains(tooltip_at(0, 0.225), "600 B from 0 to 1, in 20.0 us");
    assert_text(browser_evaluate("layout.scene.overlays.critical.map(each => each[0])"), "0,1");
    assert_matches(tooltip_at(3, 0.1), "^watts, at .*: 50 W$");
    assert_matches(tooltip_at(3, 0.9), "^watts, at .*: 70 W$");
    assert_text(column_of("matrix", 2), "600 B");

    browser_click_on("#profile th:nth-child(1) button");
    assert_text(column_of("profile", 0), "main MPI_Recv MPI_Send solve");
    browser_click_on("#calltree input");
    browser_send("Input.insertText", "{\"text\": \"recv\"}");
    assert_text(column_of("calltree", 0), "main MPI_Recv");
    browser_click_on("#reset");
    browser_drag(point_at(0, 0.6), point_at(0, 0.9));
    assert_text(column_of("matrix", 2), "");
    browser_close();
}

BROWSER_TEST(a_shared_row_names_the_rank_that_differs_and_opens_into_its_ranks)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    for (int rank = 0; rank < 256; rank++)
        g_string_append_printf(trace, "%d: 100 +solve; 600 -; 600 +%s; 1100 -\n", rank,
                               rank == 42 ? "checkpoint" : "MPI_Barrier");
    const char *mount = mount_trace(make_trace(trace->str));
    browser_open(page_in(mount, "source"));
    assert_contains(tooltip_at(10, 0.75), "Unlike the others, rank 42 is in\ncheckpoint");
    assert_lacks(tooltip_at(11, 0.75), "Unlike");
    browser_click(point_at(10, -0.02));
    assert_text(address(), "#ranks=40-43");
    assert_contains(tooltip_at(2, 0.75), "\ncheckpoint\nstarts at 0.500 us, takes 500 ns");

    browser_open(page_in(mount, "time=5s..6s"));
    assert_contains(text_of("#status"), "There are no calls.");
    browser_close();
}

BROWSER_TEST(a_finding_leads_to_its_rank_where_ranks_share_rows)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=256", "--events=100000", "wide"));
    browser_open(page_in(mount_trace("wide/traces.otf2"), "source"));
    Json *const *finding =
        report_table(read_report("wide/traces.otf2", "report/findings"), "findings");
    int number = 0;
    while (finding[number] && !g_str_equal(cell_text(finding[number], "kind"), "imbalance"))
        number++;
    require(finding[number], "the demo trace has no imbalance");
    browser_click_on(format("#findings p:nth-child(%d) a", number + 1));
    browser_await("layout.scene.data.perRow === 1");
    assert_contains(address(), cell_text(finding[number], "look"));
    assert_text(
        browser_evaluate(
            "layout.rows.filter(row => hasRank(row, state.namedRank)).map(row => row.label)"),
        cell_text(finding[number], "rank"));
    browser_close();
}

/* Too many calls for the page to hold: 60,000 of 10 ns, and one of 14 ns among them. */
static const char *make_dense_trace(void)
{
    g_autoptr(GString) trace = g_string_new("0: 100 +main");
    for (int call = 0; call < 60000; call++)
        g_string_append_printf(trace, "; %d +%s; %d -", 100 + 20 * call,
                               call == 30000 ? "rare" : "f",
                               100 + 20 * call + (call == 30000 ? 14 : 10));
    return make_trace(format("%s; 1200100 -", trace->str));
}

BROWSER_TEST(a_static_server_reaches_single_calls_and_a_slow_load_is_overtaken)
{
    const char *mount = mount_trace(make_dense_trace());
    Run *server = run_start(WORDS("timeout", "60", "python3", "-u", "-m", "http.server", "--bind",
                                  "127.0.0.1", "--directory", mount, "0"));
    const char *port;
    while (!(port = strstr(read_file(format("/proc/self/fd/%d", server->out_file)), " port ")))
        g_usleep(10000);
    browser_open(format("http://127.0.0.1:%d/view/source/report/index.html#time=600002ns..+10ns",
                        (int)g_ascii_strtoll(port + strlen(" port "), NULL, 10)));
    /* The window cuts it, so a wider one is loaded. */
    assert_contains(tooltip_at(0, 0.5), "\nmain\nrare\n");
    browser_await("tooltip.innerText.includes('starts at 600.000 us, takes 14.0 ns')");

    browser_send("Fetch.enable", "{\"patterns\": [{\"urlPattern\": \"*time=0s..*\"}]}");
    browser_evaluate("location.hash = 'time=0..1us'");
    browser_await("document.querySelector('#status').innerText.includes('Loading the timeline')");
    browser_evaluate("location.hash = 'time=600us..601us'");
    browser_await("state.place.from > 0");
    browser_settle();
    browser_send("Fetch.disable", "{}");
    browser_await("scenes.has('time=0s..0.000001s')");
    browser_settle();
    assert_contains(tooltip_at(0, 0.005), "\nmain\nrare\n");
    assert_contains(column_of("profile", 0), "rare");
    browser_close();
    kill(server->pid, SIGTERM);
    run_wait(server);
}

BROWSER_TEST(a_failure_shows_its_cause_and_the_page_goes_on)
{
    const char *source = make_trace(job), *mount = mount_trace(source);
    browser_open(format("%s#ranks=7", page_in(mount, "source")));
    assert_contains(text_of("#error"), "ranks=7 selects nothing");
    browser_open(format("%s#time=5parsecs..", page_in(mount, "source")));
    assert_contains(text_of("#error"), "\"5parsecs\" is no time");

    require(truncate(format("%s/traces/1.evt", folder_of(source)), 30) == 0, "truncate");
    browser_drag(point_at(0, 0.25), point_at(0, 0.75));
    assert_matches(text_of("#error"), "could not be loaded: .*1\\.evt");
    assert_contains(tooltip_at(0, 0.2), "\nmain\nsolve\ndot\n");
    browser_click_on("#reset");
    assert_text(text_of("#error"), "");
    browser_close();
}

BROWSER_TEST(an_exported_page_zooms_by_itself_and_names_stay_text)
{
    const char *source = make_trace("0: 1000 +'</script><img src=x>'; 1200 +'a\"b\\047&amp;'; 1400 "
                                    "+'x\\342\\200\\256y'; 1600 -; "
                                    "1800 -; 2000 -");
    const char *page = write_file(format("%s.html", scratch_path("mailed")),
                                  cat_view(source, "report/index.html"));
    browser_open(format("file://%s", page));
    assert_contains(text_of("#status"), "Outside a mount, this page zooms only as far as its own");
    browser_drag(point_at(0, 0.3), point_at(0, 0.7));
    assert_text(address(), "#time=0.0000003s..0.0000007s");
    assert_contains(tooltip_at(0, 0.5), "\n</script><img src=x>\na\"b'&amp;\nx\\xe2\\x80\\xaey\n"
                                        "starts at 400 ns, takes 200 ns");
    assert_text(browser_evaluate("document.images.length"), "0");
    assert_text(text_of("#error"), "");
    browser_close();
}

BROWSER_TEST(a_large_trace_has_its_findings_in_a_mount_an_export_and_one_file)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=2", "--events=8500000", "big"));
    const char *folder = export_folder("big/traces.otf2", "report");
    Json *findings = parse_json(read_file(format("%s/findings.json", folder)));
    const char *answer =
        json_object_get_string(json_object_array_get_idx(json_member(findings, "summary"), 0));
    browser_open(format("file://%s/index.html", folder));
    assert_contains(text_of("#findings"), answer);
    assert_contains(column_of("calltree", 0), "timestep");
    assert_text(browser_evaluate("document.querySelector('#save').hidden"), "true");

    browser_open(page_in(mount_trace("big/traces.otf2"), "source"));
    assert_text(browser_evaluate("state.findings"), "null");
    browser_await("!findingsPanel.innerText.includes('Looking for')");
    assert_contains(text_of("#findings"), answer);
    browser_send("Page.setDownloadBehavior",
                 format("{\"behavior\": \"allow\", \"downloadPath\": \"%s\"}", folder));
    browser_click_on("#save");
    browser_await("!saveButton.disabled");
    const char *path = format("%s/report.html", folder);
    for (int tries = 0; tries < 1000 && (!file_exists(path) || !*read_file(path)); tries++)
        g_usleep(10000);
    const char *saved = read_file(path);
    ck_assert_uint_lt(strlen(saved), 2000000);

    browser_open(format("file://%s", path));
    assert_contains(text_of("#findings"), answer);
    /* A column of the whole run is longer than the iteration that a finding leads to. */
    browser_click_on("#findings a");
    assert_matches(tooltip_at(0, 0.9), "\nmain\ntimestep\n(.*\n)+starts at ");
    browser_close();
}
