/* The forms that CSV files come in. */
#include "../support/support.h"

#include <stdlib.h>

/* Ten seconds in ticks of 1 ms, from 2024-05-13 12:00:00 UTC on. */
static const char TRACE[] = "clock resolution=1000 date=1715601600000000000; 0: 1000 +a; 11000 -a";

static const char *with_table(const char *text)
{
    return export_view(make_trace(TRACE), write_file("table.csv", text), "metrics=table");
}

static const char *const forms[] = {
    "time,power [W]\n1,55.25\n2.5,1234\n",
    "time;power [W]\r\n1;55,25\r\n2,5;1234",
    "time\tpower [W]\r1\t55.25\r2.5\t1234\r",
    "\xef\xbb\xbfTIME , power (W)\n\n 2.5\u00a0,\u00a01234 W\n,\n1, 55.25 W\n",
    "Power, in time\n# rack 4; 19\" wide\n\nt,power\n1,55.25W\n# paused\nt,power\n2.5,1234W\n",
    "sep=;\n\"Time\";\"power\n[W]\";\n\"1\";\"55,25\";\n\"2,5\";\"1.234\";\n",
    "# time,power [W]\n1,5.525e1\n2.5,\"1,234.0\"\n",
    "time,power [W]\n1,\"55,25\"\n\"2,5\",1\u202f234\n",
    "time,power [W]\n1,55.25\n1.5,\n1.75,N/A\n2,[Not Supported]\n2.5,1234\n11,7\n",
    ",name,power [W],elapsed [ms]\n0,\"A, B\",55.25,1000\n1,C,1234,2500\n",
    "time,power\n[ms],W\n1000,55.25\n2000,#DIV/0!\n2500,1234\n",
    "time;power [W]\n1,000;55,250\n2,500;1.234\n",
    "time_us,power [W]\n1000000,55.25\n2500000,1234\n",
    "time,power [W]\n1 s,55.25\n2500ms,1234\n",
    "time,power [W]\n0:00:01,55.25\n0:00:02.5,1234\n",
    "time,power [W]\n1715601601,55.25\n1715601602.5,1234\n",
    "time,power [W]\n1715601601000,55.25\n1715601602500,1234\n",
    "time,power [W]\n1715601601000000,55.25\n1715601602500000,1234\n",
    "time,power [W]\n1715601601000000000,55.25\n1.7156016025E+18,1234\n",
    "when,power [W]\n2024-05-13T12:00:01Z,55.25\n2024-05-13T14:00:02.500+02:00,1234\n",
    "timestamp, power [W]\n2024/05/13 12:00:01.000, 55.25 W\n2024/05/13 12:00:02.500, 1234 W\n",
    "Zeit;power [W]\n13.05.2024 12:00:01;55,25\n13.05.2024 12:00:02,5;1234\n",
    "time,power [W]\n13/05/2024 12:00:01,55.25\n13/05/24 12:00:02.5,1234\n01/06/2024,7\n",
    "time,power [W]\n5/13/2024 12:00:01 PM,55.25\n5/13/2024 6:30:02.5 AM -0530,1234\n",
    "time,power [W]\nMon May 13 12:00:01 UTC 2024,55.25\n13-May-2024 12:00:02.5,1234\n",
    "date,time,power [W]\n2024-05-13,12:00:01,55.25\n2024-05-13,12:00:02.5,1234\n",
    "when,power [W]\n20240513T120001Z,55.25\n20240513T140002.5+0200,1234\n",
    "time,power [W]\n20240513120001,55.25\n20240513120002.5,1234\n",
    ("#Date Time power\n#YYYYMMDD HH:MM:SS W\n 20240513  12:00:01  55.25\n"
     "#Date Time power\n#YYYYMMDD HH:MM:SS W\n 20240513  12:00:02.5  1234\n"),
    "# time   power[W]\n  1    55.25\n  2      -\n  2.5  1234  \n",
    "time,power\ns,W\n1,55.25\ntime,power\ns,W\n2.5,1234\n",
};

TEST_EACH(every_form_gives_the_same_samples, G_N_ELEMENTS(forms))
{
    test_note("%s", forms[i]);
    const char *view = with_table(forms[i]);

    assert_text(location_events(view, "1"), "2000 metric power 55.25; 3500 metric power 1234");
    assert_definitions(view, "member",
                       "member power description=power mode=absolute_point type=double unit=W");
}

TEST(a_date_without_a_zone_is_local)
{
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
    assert_text(location_events(with_table("time,w\n2024-05-13 14:00:01,5\n"), "1"),
                "2000 metric w 5");
    assert_text(location_events(with_table("time (UTC),w\n2024-05-13 12:00:01,5\n"), "1"),
                "2000 metric w 5");
    assert_fails(froomfs("export", make_trace(TRACE),
                         write_file("table.csv", "time,w\n2024-10-27 02:30:00,5\n"),
                         "metrics=table", "out"),
                 1, "line 2", "clocks change");
}

TEST(an_index_splits_the_series_unless_it_counts_rows)
{
    g_autoptr(GString) counted = g_string_new("index,time,w\n");

    assert_text(location_events(with_table("time,Index,w\n1,10,5\n1,2,6\n2,10,7\n"), "1"),
                "2000 metric w[2] 6; 2000 metric w[10] 5; 3000 metric w[10] 7");
    for (int row = 0; row < 100; row++)
        g_string_append_printf(counted, "%d,%d,5\n", row, row);
    g_autoptr(Trace) trace = trace_read(with_table(counted->str));
    ck_assert_uint_eq(trace_count(trace, KIND_MetricMember), 1);
}

static const struct {
    const char *text, *events, *warning;
} losses[] = {
    {"time,w,v\n1,5,\n2,6,\n3,7", "2000 metric w 5; 3000 metric w 6", "line 4, the last"},
    {"time,w\n1,55 W\n2,6", "2000 metric w 55", "line 3, the last"},
    {"time,w [mW]\n1,55 mW\n2,60 m", "2000 metric w 55", "line 3, the last"},
    {"t0,x,y\n1,2,3\n2,3,4\ntime,w\n3,5\n", "4000 metric w 5", "2 rows with a time above"},
    {"time,w\n1,5\n1,6\n2,7\n", "2000 metric w 5; 2000 metric w 6; 3000 metric w 7",
     "line 3 on, one series has several values"},
    {"time,w\n1,5\n3,6\n2,90\n4,91\n",
     "2000 metric w 5; 3000 metric w 90; 4000 metric w 6; 5000 metric w 91",
     "line 4, a series goes through its times again"},
};

TEST_EACH(what_is_left_out_or_in_doubt_gets_a_warning, G_N_ELEMENTS(losses))
{
    test_note("%s", losses[i].text);
    assert_text(location_events(with_table(losses[i].text), "1"), losses[i].events);
    assert_contains(cat_view(make_trace(TRACE), "table.csv", "metrics=table/report/counters.json"),
                    losses[i].warning);
}

TEST(a_dash_in_a_key_marks_the_series_of_a_sum)
{
    assert_text(location_events(
                    with_table("time,Package,w\n1,-,3\n1,0,1\n1,1,2\n2,-,3\n2,0,1\n2,1,2\n"), "1"),
                "2000 metric w[-] 3; 2000 metric w[0] 1; 2000 metric w[1] 2; "
                "3000 metric w[-] 3; 3000 metric w[0] 1; 3000 metric w[1] 2");
}

TEST(times_of_day_go_on_past_midnight)
{
    const char *table = write_file("table.csv", "time,w\n23:59:59,5\n00:00:01,6\n");
    assert_text(
        location_events(export_view(make_trace(TRACE), table, "metrics=table,start:0"), "1"),
        "1000 metric w 5; 3000 metric w 6");
}

static const struct {
    const char *text, *line, *cause;
} faults[] = {
    {"", "line 1", "no header"},
    {"1,5\n2,6\n", "line 1", "no header"},
    {"volts,watts\n1,5\n", "line 1", "no header"},
    {"title\ntime,w\n", "line 2", "holds numbers"},
    {"time,w\n1,5\n2,5,5\n", "line 3", "3 cells"},
    {"time,w,v\r\n1,5,5\r\n\r\n2,5\r\n", "line 4", "2 cells"},
    {"time,w\n1,5\n2,\"6\n3,7\n", "line 3", "never closed"},
    {"time,w\n1,5\n2,6\"\n", "line 3", "quote stands inside"},
    {"time,w\n1,5\n2,high\n", "line 3", "\"high\" is not a number"},
    {"time,w\n1,5\n2,6x\n", "line 3", "\"6x\" has another unit"},
    {"time,w\n1,5 W\n2,6\n3,1 kW\n", "line 4", "another unit"},
    {"time,w\n1,50\n1.001,250\n2,51\n2.001,251\n", "line 3", "look like as many devices"},
    {"time,w\n1,50\n1,250\n2,51\n2,251\n", "line 3", "look like as many devices"},
    {"time,w,v\n1,5\ntime,w,v\n2,5,6\n", "line 2", "2 cells"},
    {"time,w\n1,1e999\n", "line 2", "too large"},
    {"time,w\n1,\"1,234\"\n", "line 2", "decimals or thousands"},
    {"time,w\nsoon\033,5\n", "line 2", "\"soon\\x1b\" is not a time"},
    {"time,w\n1,5\n,6\n", "line 3", "is not a time"},
    {"time,w\n1e30,5\n", "line 2", "too large"},
    {"time [ticks],w\n1,5\n", "line 2", "not a unit of time"},
    {"time,w\n0,5\n1000000000,6\n", "line 3", "time [ns]"},
    {"time,w\n01/05/2024 12:00,5\n", "line 2", "day or the month"},
    {"time,w\n2024-02-30 12:00,5\n", "line 2", "not a date"},
};

TEST_EACH(a_fault_is_refused_with_its_line, G_N_ELEMENTS(faults))
{
    test_note("%s", faults[i].text);
    assert_fails(froomfs("export", make_trace(TRACE), write_file("table.csv", faults[i].text),
                         "metrics=table", "out"),
                 1, "table.csv", faults[i].line, faults[i].cause);
}
