/* The forms that a Chrome trace's file comes in, and what is wrong with some. */
#include "json.h"

#include <errno.h>

#define FIRST "{'ph':'X','name':'a}\\\\','ts':1,'dur':3}"
#define SECOND "{'ph':'X','name':'\\'[b','ts':2,'dur':1}"

static const char calls[] = "rank,thread,location,region,depth,start_ns,end_ns\n"
                            "0,0,0,\"\"\"[b\",2,1000,2000\n"
                            "0,0,0,a}\\,1,0,3000\n";

static const char *const forms[] = {
    "[" FIRST "," SECOND "]",
    "[" FIRST "," SECOND,
    "[" FIRST ",\n" SECOND ",\n",
    "[" FIRST "," SECOND ",]",
    "[," FIRST ",\n," SECOND "]",
    "\xef\xbb\xbf\r\n [\r\n\t" FIRST "\r\n,\r\n" SECOND "\r\n]\r\n",
    "{'traceEvents':[" FIRST "," SECOND "],'a':1,}",
    "{'traceEvents':[{}\n," FIRST "\n," SECOND "]}",
    "{'a':1.5,'b':{'traceEvents':[1]},'c':'traceEvents','traceEvents' : [" FIRST "," SECOND
    "],'d':null,'e':[']']}",
    "{'traceEvents':[" FIRST "],'traceEvents':[" SECOND "]}",
};

TEST_EACH(every_form_gives_the_same_calls, G_N_ELEMENTS(forms))
{
    test_note("%s", forms[i]);
    write_file("plain", json(forms[i]));
    assert_succeeds(run_shell("gzip <plain >whole.json.gz && "
                              "(head -c 30 plain | gzip; tail -c +31 plain | gzip) >parts.trace"));
    for (const char *const *name = WORDS("plain", "whole.json.gz", "parts.trace"); *name; name++)
        assert_text(cat_view(*name, "as=csv/calls.csv"), calls);
}

static const struct {
    const char *json, *where, *cause;
} faults[] = {
    {"[" FIRST ",\n{'ph':'X' 'ts':1}]", "line 2, column 11", "separator"},
    {"[" FIRST ",\n{'ph':'X,'ts':1},\n" SECOND "]", "line 2", "malformed JSON"},
    {"[" FIRST ",\n{'ph':'X','ts':1,\n" SECOND "]", "line 3, column 1", "property name"},
    {"[" FIRST "\n\n" SECOND "]", "line 3, column 1", "',' or ']' expected"},
    {"[" FIRST ",\n{'ph':'X','t", "line 2, column 13", "cut short"},
    {"{'traceEvents':[" FIRST ",\n", "line 2", "cut short"},
    {"{'traceEvents':[" FIRST "],\n'other':{'a':tru}}", "line 2", "boolean expected"},
    {"[" FIRST "]\n[" SECOND "]", "line 2, column 1", "text after the trace"},
    {"[" FIRST ",\n17]", "line 2, column 1", "must be an object"},
    {"[" FIRST ",\n{'ph':'X','ts':'1,5'}]", "line 2", "\"ts\" is \"1,5\""},
    {"[" FIRST ",\n{'ph':'X','ts':1,'dur':'\\u001b'}]", "line 2", "\"dur\" is \"\\x1b\""},
    {"[" FIRST ",\n{'ph':'X','ts':1700000000000000000}]", "line 2", "must be microseconds"},
    {"[" FIRST ",\n{'ph':'X','ts':1e999999999999}]", "line 2", "must be microseconds"},
    {"[" FIRST ",\n{'ph':'X','ts':NaN}]", "line 2", "must be microseconds"},
};

TEST_EACH(a_fault_is_named_and_repair_keeps_the_other_events, G_N_ELEMENTS(faults))
{
    test_note("%s", faults[i].json);
    const char *source = write_json(faults[i].json);

    assert_fails(froomfs("export", source, "source", "out"), 1, source, faults[i].where,
                 faults[i].cause);
    bool goes_on = strstr(faults[i].json, "\n" SECOND);
    assert_text(cat_view(source, "repair/as=csv/calls.csv"),
                goes_on ? calls
                        : "rank,thread,location,region,depth,start_ns,end_ns\n"
                          "0,0,0,a}\\,1,0,3000\n");
}

/* As the producer prints it, and as JSON. */
static const char *const slips[][2] = {
    {"'name':'Library('demo')(1): run'", "'name':'Library(\\'demo\\')(1): run'"},
    {"'name':'d['k'], f('a', 'b') 5' wide'", "'name':'d[\\'k\\'], f(\\'a\\', \\'b\\') 5\\' wide'"},
    {"'name':'C:\\new\\dir\\'", "'name':'C:\\\\new\\\\dir\\\\'"},
    {"'name':'\xc2\xb5s\\n','args':{'a':inf,'b':-inf,'c':N/A}",
     "'name':'\\u00b5s\\n','args':{'a':'inf','b':'-inf','c':'N/A'}"},
    {"'name':'\xc2\xb5s'", "'name':'\\u00b5s'"},
    {"'args':{ ,'a':,'b':[1,,2,],'c':['', ''x''],}",
     "'args':{'a':null,'b':[1,2],'c':['','\\'x\\'']}"},
};

TEST_EACH(what_producers_get_wrong_is_mended, 2 * G_N_ELEMENTS(slips))
{
    const char *texts[2], *gap = i % 2 ? "\n" : "";

    test_note("%s", slips[i / 2][0]);
    for (int right = 0; right < 2; right++)
        texts[right] = cat_view(write_json(format("[" FIRST ",%s{'ph':'X',%s,'ts':9},%s" SECOND "]",
                                                  gap, slips[i / 2][right], gap)),
                                "as=text/events.txt");
    assert_text(texts[0], texts[1]);
}

static const char *const strangers[] = {"", "time,watts\n", "{}", "{'a':[]}", "[{'a':1}]"};

TEST_EACH(other_files_are_refused, G_N_ELEMENTS(strangers))
{
    assert_fails(froomfs("cat", write_json(strangers[i]), "source/README"), 1,
                 "not a Chrome trace");
}

TEST(utf16_is_refused_by_name)
{
    write_bytes("wide.json", "\xff\xfe[\0]\0", 6);
    assert_fails(froomfs("cat", "wide.json", "source/README"), 1, "wide.json", "UTF-16");
}

static const char *many_slices(unsigned count, const char *end)
{
    GString *text = g_string_new("[\n");

    for (unsigned n = 0; n < count; n++)
        g_string_append_printf(text, "{'ph':'X','name':'f%u','ts':%u,'dur':1},\n", n % 977, n + 1);
    return write_json(test_keep(g_string_free(g_string_append(text, end), FALSE)));
}

TEST(the_first_fault_of_a_long_file_is_named)
{
    const char *source = many_slices(70000, "{'ts':1 2},\n{'ts':}\n{");

    assert_fails(froomfs("cat", "--threads=4", source, "source/README"), 1, "line 70002,");
    g_autoptr(Trace) kept = trace_read(export_view(source, "repair"));
    ck_assert_uint_eq(trace_count(kept, KIND_Enter), 70000);
}

TEST(a_cut_gzip_file_is_refused_and_can_be_repaired)
{
    assert_succeeds(run_shell("gzip <%s | head -c -5 >cut.json.gz", many_slices(5000, "")));
    assert_fails(froomfs("cat", "cut.json.gz", "source/README"), 1, "gzip", "cut short", "repair");
    g_autoptr(Trace) kept = trace_read(export_view("cut.json.gz", "repair"));
    ck_assert_uint_eq(trace_count(kept, KIND_Enter), 5000);
}

TEST(an_event_may_be_larger_than_any_buffer)
{
    const char *name = test_keep(g_strnfill(700000, 'x'));
    const char *source = write_json(format("[{'ph':'i','ts':1,'name':'%s'}]", name));
    g_autoptr(Trace) trace = trace_read(export_view(source, "source"));

    ck_assert(g_str_equal(trace_name(trace, TYPE_REGION, 0), name));
}

MOUNT_TEST(a_trace_is_parsed_once_when_first_needed)
{
    const char *source = many_slices(20000, "");
    const char *top = mount_trace(source);

    ck_assert_uint_lt(mount_status(top, "source_bytes_read"), 1000);
    assert_well_formed(format("%s/view/source/traces.otf2", top));
    assert_well_formed(format("%s/view/drop=f1/traces.otf2", top));
    ck_assert_uint_lt(mount_status(top, "source_bytes_read"), file_size(source) + 1000);
}

MOUNT_TEST(a_trace_that_changes_gives_errors)
{
    const char *source = write_json("[" FIRST "]");
    const char *top = mount_trace(source);
    const char *file = format("%s/view/source/traces/0.evt", top);

    ck_assert_int_eq(read_errno(file), 0);
    write_file(source, "[]");
    ck_assert_int_eq(read_errno(file), EIO);
    assert_contains(mount_errors(top), "changed");
}
