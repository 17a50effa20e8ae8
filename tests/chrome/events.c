/* What each kind of event in a Chrome trace becomes. */
#include "json.h"

#include <json_c_version.h>

#define SLICE(name, ts, dur) "{'ph':'X','name':'" name "','ts':" #ts ",'dur':" #dur "},"
#define MARK(phase, name, ts) "{'ph':'" phase "','name':'" name "','ts':" #ts "},"
#define ASYNC(phase, name, id, ts) "{'ph':'" phase "','name':'" name "','id':" #id ",'ts':" #ts "},"
#define FLOW(phase, id, pid, ts) "{'ph':'" phase "','id':" #id ",'pid':" #pid ",'ts':" #ts "},"

// clang-format off
static const struct {
    const char *json, *events, *note;
} cases[] = {
    /* Order, and ties. */
    {SLICE("in", 2, 1) SLICE("late", 5, 1) SLICE("out", 2, 3),
     "0: 2000 +out; 2000 +in; 3000 -in; 5000 -out; 5000 +late; 6000 -late", NULL},
    {SLICE("a", 1, 1) SLICE("b", 1, 1), "0: 1000 +a; 1000 +b; 2000 -b; 2000 -a", NULL},
    {SLICE("c", 2, 1) SLICE("b", 2, 1) SLICE("a", 1, 2),
     "0: 1000 +a; 2000 +b; 2000 +c; 3000 -c; 3000 -b; 3000 -a", NULL},
    {MARK("E", "", 3) MARK("B", "a", 1) SLICE("x", 1, 1) SLICE("all", 1, 4),
     "0: 1000 +all; 1000 +a; 1000 +x; 2000 -x; 3000 -a; 5000 -all", NULL},
    {MARK("B", "a", 1) MARK("B", "z", 2) MARK("E", "", 2) MARK("E", "", 2)
     MARK("B", "y", 2) MARK("E", "", 2) MARK("B", "b", 2) MARK("E", "", 3),
     "0: 1000 +a; 2000 +z; 2000 -z; 2000 -a; 2000 +y; 2000 -y; 2000 +b; 3000 -b", NULL},
    {MARK("i", "a", 1) MARK("I", "b", 2) MARK("R", "c", 3) MARK("X", "d", 4),
     "0: 1000 +a; 1000 -a; 2000 +b; 2000 -b; 3000 +c; 3000 -c; 4000 +d; 4000 -d", NULL},

    /* Times. */
    {SLICE("a", 1700000000000000.001, 0.002),
     "0: 1700000000000000001 +a; 1700000000000000003 -a", NULL},
    {SLICE("a", "1700000000000000.123", "7"),
     "0: 1700000000000000123 +a; 1700000000000007123 -a", NULL},
    {SLICE("a", 1.5e3, 25E-3), "0: 1500000 +a; 1500025 -a", NULL},
    {SLICE("a", 1.0004, 0.0102) SLICE("b", 1.0056, 0.005),
     "0: 1000 +a; 1006 +b; 1011 -b; 1011 -a", NULL},
    {SLICE("a", -2, 3) SLICE("b", -1, 1), "0: 0 +a; 1000 +b; 2000 -b; 3000 -a", NULL},

    /* What does not nest. */
    {SLICE("a", 1, 4) SLICE("b", 2, 6) SLICE("c", 3, 4) SLICE("d", 4, 5),
     "0: 1000 +a; 5000 -a  \n0.1: 2000 +b; 3000 +c; 7000 -c; 8000 -b  \n0.2: 4000 +d; 9000 -d",
     "on extra lanes: 3"},
    {ASYNC("b", "get", 1, 1) ASYNC("b", "get", "0x2", 2) ASYNC("b", "dns", 1, 3)
     ASYNC("n", "hit", 2, 3) ASYNC("e", "dns", 1, 4) ASYNC("e", "get", 2, 5) ASYNC("e", "", 1, 6)
     ASYNC("S", "old", "x", 7) ASYNC("F", "old", "x", 8),
     "0: 1000 +get; 3000 +dns; 4000 -dns; 6000 -get\n"
     "0.1: 2000 +get; 3000 +hit; 3000 -hit; 5000 -get; 7000 +old; 8000 -old", NULL},
    {ASYNC("b", "a", 1, 1) ASYNC("b", "b", 1, 2) ASYNC("e", "a", 1, 3) ASYNC("e", "b", 1, 4),
     "0: 1000 +a; 3000 -a \n0.1: 2000 +b; 4000 -b", NULL},

    {SLICE("a", 1, 4) SLICE("b", 3, 6) SLICE("c", 4, 1) SLICE("d", 6, 1) SLICE("e", 10, 1),
     "0: 1000 +a; 5000 -a; 10000 +e; 11000 -e\n"
     "0.1: 3000 +b; 4000 +c; 5000 -c; 6000 +d; 7000 -d; 9000 -b", "on extra lanes: 3"},
    {SLICE("a", 0, 100) SLICE("b", 50, 50.001) SLICE("c", 60, 10),
     "0: 0 +a; 50000 +b; 60000 +c; 70000 -c; 100000 -b @overhang_ns=1; 100000 -a",
     "so that they nest: 1"},
    {SLICE("a", 0, 101) SLICE("b", 100, 100),
     "0: 0 +a; 100000 -a @overhang_ns=1000; 100000 +b; 200000 -b", "so that they nest: 1"},
    {MARK("B", "a", 0) MARK("B", "b", 3) MARK("E", "a", 5) MARK("E", "b", 7),
     "0: 0 +a; 5000 -a \n0.1: 3000 +b; 7000 -b", "on extra lanes: 1"},
    {MARK("B", "a", 0) MARK("B", "b", 5) MARK("E", "a", 5) MARK("E", "b", 7),
     "0: 0 +a; 5000 -a; 5000 +b; 7000 -b", NULL},
    {MARK("B", "a", 5) MARK("E", "", 9) MARK("B", "a", 0) MARK("E", "", 5),
     "0: 0 +a; 5000 -a; 5000 +a; 9000 -a", NULL},
    {"{'ph':'b','name':'a','id':7,'pid':1,'ts':1},{'ph':'e','id':7,'pid':2,'ts':2},"
     "{'ph':'n','name':'b','id':'0x0123456789abcdef0123456789abcdef','pid':'1','ts':9},"
     "{'ph':'n','name':'c','id':1,'pid':'1','ts':10},",
     "0: 1000 +a; 2000 -a; 9000 +b; 9000 -b; 10000 +c; 10000 -c", NULL},

    /* What is incomplete. */
    {MARK("B", "a", 1) SLICE("b", 2, -1) SLICE("c", 3, 1),
     "0: 1000 +a; 2000 +b; 3000 +c; 4000 -c; 4000 -b; 4000 -a", "as long as the trace: 2"},
    {MARK("E", "a", 1) ASYNC("e", "a", 1, 1) SLICE("b", 2, 1), "0: 2000 +b; 3000 -b",
     "never began: 2"},
    {SLICE("a", 1, -5) SLICE("b", 2, 1), "0: 2000 +b; 3000 -b", "negative length: 1"},
    {"{},null," MARK("P", "a", 1) MARK("P", "a", 1) SLICE("b", 2, 1), "0: 2000 +b; 3000 -b",
     "phase \"P\": 2"},
    {"{'ph':'X','name':'a'}," SLICE("b", 2, 1), "0: 2000 +b; 3000 -b", "without a time: 1"},
    {"", "0:", NULL},

    /* Flows. */
    {FLOW("f", 1, 5, 3) FLOW("s", 1, 4, 1) FLOW("t", 1, 6, 2) FLOW("f", 9, 5, 9),
     "0: 1000 send 2 comm=flows \n1: 3000 recv 2 comm=flows\n"
     "2: 2000 recv 0 comm=flows; 2000 send 1 comm=flows", "without another end: 1"},
    {FLOW("s", 1, 0, 1) FLOW("s", 2, 0, 2) FLOW("f", 2, 1, 3) FLOW("f", 1, 1, 4),
     "0: 1000 send 1 comm=flows; 2000 send 1 comm=flows tag=1\n"
     "1: 3000 recv 0 comm=flows tag=1; 4000 recv 0 comm=flows", NULL},
    {FLOW("s", 1, 0, 1) FLOW("f", 1, 1, 2) FLOW("s", 1, 1, 3) FLOW("f", 1, 0, 4),
     "0: 1000 send 1 comm=flows; 4000 recv 1 comm=flows\n"
     "1: 2000 recv 0 comm=flows; 3000 send 0 comm=flows", NULL},
    {FLOW("s", 1, 0, 2) FLOW("f", 1, 1, 1),
     "0: 2000 send 1 comm=flows \n1: 1000 recv 0 comm=flows", NULL},
    {SLICE("a", 1, 1) SLICE("b", 2, 1) FLOW("s", 1, 0, 2) FLOW("f", 1, 0, 3),
     "0: 1000 +a; 2000 -a; 2000 +b; 2000 send 0 comm=flows; 3000 recv 0 comm=flows; 3000 -b", NULL},
    {"{'ph':'X','name':'a','pid':1,'ts':1,'dur':1,'bind_id':'0xf','flow_out':true},"
     "{'ph':'X','name':'b','pid':2,'ts':3,'dur':1,'bind_id':'0xf','flow_in':true},",
     "0: 1000 +a; 1000 send 1 comm=flows; 2000 -a \n1: 3000 +b; 3000 recv 0 comm=flows; 4000 -b",
     NULL},

    {FLOW("s", 1, 0, 1) SLICE("a", 2, 3) FLOW("f", 1, 0, 3) SLICE("b", 7, 1),
     "0: 1000 send 0 comm=flows; 2000 +a; 5000 -a; 7000 +b; 7000 recv 0 comm=flows; 8000 -b", NULL},

    /* Who is who. */
    {"{'ph':'i','name':'a','pid':'gpu','tid':'s','ts':1},{'ph':'i','name':'b','pid':'10','tid':12,'ts':1},"
     "{'ph':'i','name':'c','pid':10,'ts':1},{'ph':'i','name':'d','pid':9,'tid':'9','ts':1},",
     "0: 1000 +d; 1000 -d \n1: 1000 +c; 1000 -c \n1.1: 1000 +b; 1000 -b \n2: 1000 +a; 1000 -a", NULL},
    {"{'ph':'i','name':'a','pid':1,'ts':1},{'ph':'i','name':'b','pid':2,'ts':1},"
     "{'ph':'M','name':'process_sort_index','pid':1,'args':{'sort_index':5}},",
     "0: 1000 +b; 1000 -b \n1: 1000 +a; 1000 -a", NULL},
};
// clang-format on

TEST_EACH(events_become_calls_and_messages, G_N_ELEMENTS(cases))
{
    test_note("%s", cases[i].json);
    const char *source = write_events(cases[i].json);
    const char *anchor = export_view(source, "source");

    assert_events(anchor, cases[i].events);
    assert_well_formed(anchor);
    assert_whole(anchor);
    const char *readme = cat_view(source, "source/README");
    if (cases[i].note)
        assert_contains(readme, cases[i].note);
    else
        assert_lacks(readme, "Skipped");
}

#define BIG "18446744073709551614"

TEST(arguments_become_attributes)
{
    const char *source = write_events(
        "{'ph':'B','name':'a','ts':1,'args':{'n':-3,'big':" BIG ",'x':0.25,'s':'7',"
        "'list':[1, {'a/b':true}],'nothing':null}},{'ph':'E','ts':2,'args':{'n':'done'}}");

    assert_text(cat_view(source, "as=text/events.txt"),
                json("0.000000000 0 Enter 'a' @'n'=-3 @'big'=" BIG " @'x'=0.25 "
                     "@'s'='7' @'list'='[1,{\\'a/b\\':true}]' @'nothing'='null'\n"
                     "0.000001000 0 Leave 'a' @'n'='done'\n"));
    assert_python_reads(export_view(source, "source"));
}

TEST(counters_become_metrics_of_their_process)
{
    const char *source =
        write_events("{'ph':'C','name':'heap','pid':2,'ts':3,'args':{'used':1.5,'free':'2'}},"
                     "{'ph':'C','name':'heap','pid':2,'ts':1,'args':{'used':4,'state':'ok'}},"
                     "{'ph':'C','name':'fan','id':3,'pid':1,'ts':2,'args':{'value':9}}");

    assert_text(cat_view(source, "as=csv/metrics.csv"), "location,metric,time_ns,value\n"
                                                        "4294967296,fan[3],1000,9\n"
                                                        "4294967297,heap used,0,4\n"
                                                        "4294967297,heap used,2000,1.5\n"
                                                        "4294967297,heap free,2000,2\n");
    assert_contains(cat_view(source, "source/README"), "no numbers: 1");
    assert_lacks(cat_view(source, "ranks=1/as=csv/metrics.csv"), "fan");
    assert_well_formed(export_view(source, "source"));
    assert_python_reads(export_view(source, "source"));
}

TEST(metadata_and_categories_become_definitions)
{
    const char *source =
        write_events("{'ph':'X','name':'a','cat':'io,net','pid':7,'tid':8,'ts':1,'dur':1},"
                     "{'ph':'X','name':'b\xff','cat':'net','pid':7,'tid':9,'ts':1,'dur':1},"
                     "{'ph':'X','name':'b\xff','cat':'net','pid':'','tid':'','ts':2,'dur':1},"
                     "{'ph':'M','name':'process_name','pid':7,'args':{'name':'python'}},"
                     "{'ph':'M','name':'process_labels','pid':7,'args':{'labels':'GPU 0'}},"
                     "{'ph':'M','name':'thread_name','pid':7,'tid':8,'args':{'name':'main'}}");
    const char *text = cat_view(source, "as=text/definitions.txt");

    assert_contains(text, json("name='main' type=cpu group='python (GPU 0)'#0 id=0\n"));
    assert_contains(text,
                    json("name='thread 9' type=cpu group='python (GPU 0)'#0 id=4294967296\n"));
    assert_contains(text, json("name='unnamed thread' type=cpu group='unnamed'#1 id=1\n"));
    assert_matches(text, json("name='io' type=regions .* member='a'#0$"));
    assert_matches(text, json("name='net' type=regions .* member='a'#0,'b\xef\xbf\xbd'#1$"));
}

TEST(the_date_comes_from_the_epoch_or_from_unix_time)
{
    assert_definitions(export_view(write_json("{'traceEvents':[" SLICE(
                                       "a", 5, 1) "],"
                                                  "'baseTimeNanoseconds':1700000000000000001}"),
                                   "source"),
                       "clock", "clock start=5000 length=1000 date=1700000000000005001");
    assert_definitions(export_view(write_events(SLICE("a", 1700000000000000, 1)), "source"),
                       "clock",
                       "clock start=1700000000000000000 length=1000 date=1700000000000000000");
    assert_definitions(export_view(write_events(SLICE("a", 5, 1)), "source"), "clock",
                       "clock start=5000 length=1000");
}
