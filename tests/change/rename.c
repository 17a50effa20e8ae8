/* rename. */
#include "../support/support.h"

static const struct {
    const char *chain, *name;
} rewrites[] = {
    {"rename=solve,run", "ns::run<int, 3>"},
    {"rename=<.*>,", "ns::solve"},
    {"rename=^(\\w+)::(\\w+).*,\\2 in \\1", "solve in ns"},
    {"rename=.*,all", "all"},
    {"rename=$,!", "ns::solve<int, 3>!"},
    {"rename=n,N", "Ns::solve<iNt, 3>"},
    {"rename=%2C ,%2F", "ns::solve<int/3>"},
    {"rename=absent,x", "ns::solve<int, 3>"},
    {"rename=ns::,/rename=^s,é", "éolve<int, 3>"},
};

TEST_EACH(every_match_is_replaced, G_N_ELEMENTS(rewrites))
{
    test_note("%s", rewrites[i].chain);
    const char *view = export_view(make_trace("0: +'ns::solve<int, 3>'; -"), rewrites[i].chain);
    g_autoptr(Trace) trace = trace_read(view);
    const Record *region = trace_first(trace, KIND_Region);

    assert_well_formed(view);
    assert_text(trace_name(trace, TYPE_STRING, record_get(region, "name")), rewrites[i].name);
    assert_text(trace_name(trace, TYPE_STRING, record_get(region, "canonical")), rewrites[i].name);
}

static const struct {
    const char *word;
    Kind kind;
} kinds[] = {
    {"region", KIND_Region},       {"location", KIND_Location},   {"process", KIND_LocationGroup},
    {"node", KIND_SystemTreeNode}, {"metric", KIND_MetricMember}, {"comm", KIND_Comm},
};

static unsigned count_named(const Trace *trace, Kind kind, const char *name)
{
    unsigned count = 0;
    for (unsigned d = 0; d < trace->definitions->len; d++) {
        const Record *record = trace->definitions->pdata[d];
        count += record->kind == kind &&
                 g_str_equal(trace_name(trace, TYPE_STRING, record_get(record, "name")), name);
    }
    return count;
}

TEST_EACH(only_the_chosen_kind_changes_where_a_string_is_shared, G_N_ELEMENTS(kinds))
{
    const char *source = make_trace(
        "region x canonical=_Z1x file=x; location 0 name=x process=x; process x node=x; comm x 0\n"
        "parameter p type=string; 0: 1 metric x 5; 1 +x; 2 parameter_string p x; 3 -x");
    const char *view = export_view(source, format("rename=^x$,y,of:%s", kinds[i].word));
    g_autoptr(Trace) trace = trace_read(view);

    for (int k = 0; k < (int)G_N_ELEMENTS(kinds); k++)
        ck_assert_uint_eq(count_named(trace, kinds[k].kind, k == i ? "y" : "x"), 1);
    assert_contains(events_of(view), "parameter_string p x");
    assert_matches(definitions_of(view, "region"), "canonical=_Z1x.* file=x");
}

TEST(later_steps_see_the_new_names)
{
    assert_view("0: 1 +f1; 2 +g; 3 -; 4 -; 5 +f2; 6 -", "rename=^f,h/drop=h*", "0: 2 +g; 3 -g");
}

TEST(matching_nothing_is_pointed_out)
{
    const char *source = make_trace("0: +f; -");

    assert_contains(froomfs("export", source, "rename=f,g,of:node", "a")->err, "name of no node");
    assert_text(froomfs("export", source, "rename=f,g", "b")->err, "");
}

TEST(bad_arguments_are_explained)
{
    const char *source = make_trace("0: +f; -");

    assert_fails(froomfs("export", source, "rename=(,x", "out"), 2, "rename=");
    assert_fails(froomfs("export", source, "rename=f", "out"), 2, "missing");
    assert_fails(froomfs("export", source, "rename=f,\\1", "out"), 2, "group");
    assert_fails(froomfs("export", source, "rename=f,x\\", "out"), 2, "backslash");
    assert_fails(froomfs("export", source, "rename=f,%FF", "out"), 2, "UTF-8");
    assert_fails(froomfs("export", source, "rename=f,g,of:file", "out"), 2, "of: takes");
}
