/* Filter files of Score-P and TAU. */
#include "../support/support.h"

#include <errno.h>

static const char program[] =
    "region main file=src/main.c; region solve file=src/lib/solve.c\n"
    "region 'int dot(int*, int*)' canonical=_Z3dotPiS_ file=src/lib/dot.cpp\n"
    "0: +main; -; +solve; -; +'int dot(int*, int*)'; -; +'a#b'; -; +'v[1]'; -";

#define DOT "int dot(int*, int*)"
#define ALL "main|solve|" DOT "|a#b|v[1]|"
#define NAMES(rules) "SCOREP_REGION_NAMES_BEGIN\n" rules "\nSCOREP_REGION_NAMES_END\n"
#define FILES(rules) "SCOREP_FILE_NAMES_BEGIN\n" rules "\nSCOREP_FILE_NAMES_END\n"
#define LIST(name, lines) "BEGIN_" name "_LIST\n" lines "\nEND_" name "_LIST\n"

static const struct {
    const char *file, *kept;
} filters[] = {
    {"", ALL},
    {"# nothing\n" NAMES(""), ALL},
    {NAMES("EXCLUDE main solve"), DOT "|a#b|v[1]|"},
    {NAMES("EXCLUDE *\nINCLUDE main\n\tsolve"), "main|solve|"},
    {NAMES("INCLUDE main EXCLUDE *"), ""},
    {NAMES("INCLUDE main"), ALL},
    {NAMES("EXCLUDE main INCLUDE m* s* EXCLUDE solve"), "main|" DOT "|a#b|v[1]|"},
    {NAMES("EXCLUDE main solve") NAMES("INCLUDE main"), "main|" DOT "|a#b|v[1]|"},
    {NAMES("EXCLUDE [a-m]* ?olve"), "v[1]|"},
    {NAMES("EXCLUDE Main mai v[1] exclude"), ALL},
    {NAMES("EXCLUDE main#solve\n# solve"), "solve|" DOT "|a#b|v[1]|"},
    {NAMES("EXCLUDE a\\#b v\\[1] int\\ dot(int\\*,\\ int\\*)"), "main|solve|"},
    {NAMES("EXCLUDE _Z3dot*"), ALL},
    {NAMES("EXCLUDE MANGLED _Z3dot* main"), "solve|a#b|v[1]|"},
    {NAMES("EXCLUDE MANGLED int*"), ALL},
    {NAMES("EXCLUDE MANGLED x DEMANGLED int*"), "main|solve|a#b|v[1]|"},
    {NAMES("INCLUDE MANGLED x EXCLUDE int*"), "main|solve|a#b|v[1]|"},
    {FILES("EXCLUDE */lib/*"), "main|a#b|v[1]|"},
    {FILES("EXCLUDE solve.c"), ALL},
    {FILES("EXCLUDE * INCLUDE *.c"), "main|solve|a#b|v[1]|"},
    {FILES("EXCLUDE *.c") NAMES("INCLUDE main"), DOT "|a#b|v[1]|"},
    {FILES("INCLUDE *.c") NAMES("EXCLUDE main"), "solve|" DOT "|a#b|v[1]|"},
    {"\xef\xbb\xbfSCOREP_REGION_NAMES_BEGIN \r\n EXCLUDE *\r\n INCLUDE main \t\r\n"
     "SCOREP_REGION_NAMES_END\r\n",
     "main|"},
    {"SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE main", "main|"},
    {"# Why\rSCOREP_REGION_NAMES_BEGIN\rEXCLUDE * # all\rINCLUDE main\r", "main|"},

    {LIST("EXCLUDE", "main\n" DOT), "solve|a#b|v[1]|"},
    {LIST("EXCLUDE", "s*\nint dot(*)\ndot"), ALL},
    {LIST("EXCLUDE", "s#\nint dot(#*, #*)\nma?n\nv[1]"), "a#b|"},
    {"# Comment\n\n" LIST("EXCLUDE", "#olve\n  # main"), ALL},
    {LIST("EXCLUDE", "\"#olve\"\n\"main \" # as TAU names it"), DOT "|a#b|v[1]|"},
    {LIST("INCLUDE", "main\nsolve"), "main|solve|"},
    {LIST("INCLUDE", "# nothing"), ALL},
    {LIST("EXCLUDE", "main") LIST("INCLUDE", "main\nsolve"), "solve|"},
    {LIST("EXCLUDE", "m#") LIST("INCLUDE", "main\ns#"), "solve|"},
    {LIST("FILE_EXCLUDE", "solve.c\n*.c??"), "main|a#b|v[1]|"},
    {LIST("FILE_EXCLUDE", "lib/solve.c\ns#.c\nsrc*"), ALL},
    {LIST("FILE_EXCLUDE", "*/lib/*") LIST("INCLUDE", "solve\nmain"), "main|"},
    {LIST("FILE_INCLUDE", "*.c") LIST("FILE_EXCLUDE", "main.c"), "solve|"},
    {"BEGIN_INSTRUMENT_SECTION\nloops routine=\"#\"\nEND_INSTRUMENT_SECTION\n", ALL},
    {" BEGIN_INCLUDE_LIST \r\n  main \t\r\n\r\nEND_INCLUDE_LIST\r\n", "main|"},
    {"# Why\rBEGIN_INCLUDE_LIST\rmain\rEND_INCLUDE_LIST\r", "main|"},
};

static const char *entered_names(const char *anchor)
{
    g_autoptr(Trace) view = trace_read(anchor);
    const GPtrArray *events = trace_location(view, 0)->events;
    const char *names = "";

    for (unsigned e = 0; e < events->len; e++) {
        const Record *event = events->pdata[e];

        if (event->kind == KIND_Enter)
            names = format("%s%s|", names, trace_name(view, TYPE_REGION, event->field[0]));
    }
    return names;
}

static const char *names_under(const char *notation, const char *filter)
{
    return entered_names(
        export_view(make_trace(notation), write_file("my.filt", filter), "filter=my"));
}

TEST_EACH(a_file_filters_by_the_rules_of_its_tool, G_N_ELEMENTS(filters))
{
    test_note("%s", filters[i].file);
    assert_text(names_under(program, filters[i].file), filters[i].kept);
}

TEST(some_regions_cannot_be_filtered)
{
    static const char *const kinds[] = {
        "paradigm=mpi",    "paradigm=openmp",  "paradigm=shmem",    "paradigm=pthread",
        "paradigm=opencl", "paradigm=openacc", "paradigm=sampling", "paradigm=measurement",
        "role=allocate",   "role=file_io",     "role=artificial"};
    const char *trace = "region MPI_Init paradigm=user; region kernel paradigm=cuda\n"
                        "0: +MPI_Init; -; +kernel; -; +main; -";
    const char *kept = "MPI_Init|";

    for (unsigned k = 0; k < G_N_ELEMENTS(kinds); k++) {
        trace = format("%s; region r%u %s; +r%u; -", trace, k, kinds[k], k);
        kept = format("%sr%u|", kept, k);
    }
    assert_text(names_under(trace, NAMES("EXCLUDE *")), kept);
    assert_text(names_under(trace, LIST("INCLUDE", "nothing")), kept);
    assert_matches(cat_view(make_trace(trace), "my.filt", "filter=my/README"),
                   "No filter can remove 12 of 14 regions");
}

TEST(rules_that_can_remove_nothing_get_a_warning)
{
    const char *source = make_trace("0: +main; +MPI_Test; -; -");

    write_file("my.filt", NAMES("EXCLUDE MPI_*"));
    assert_contains(cat_view(source, "my.filt", "filter=my/README"), "so nothing goes");
    write_file("my.filt", NAMES("EXCLUDE *"));
    assert_lacks(cat_view(source, "my.filt", "filter=my/README"), "so nothing goes");
}

static const struct {
    const char *file, *line, *cause;
} faults[] = {
    {"EXCLUDE main", "line 1:", "expected SCOREP_REGION_NAMES_BEGIN"},
    {NAMES("\nmain"), "line 3:", "expected INCLUDE or EXCLUDE, and found \"main\""},
    {NAMES("EXLUDE main"), "line 2:", "EXLUDE"},
    {NAMES("MANGLED main"), "line 2:", "MANGLED"},
    {FILES("EXCLUDE MANGLED a.c"), "line 2:", "MANGLED"},
    {NAMES("EXCLUDE a\nSCOREP_FILE_NAMES_END"), "line 3:", "or SCOREP_REGION_NAMES_END"},
    {NAMES("EXCLUDE a\n" FILES("")), "line 3:", "SCOREP_FILE_NAMES_BEGIN"},
    {NAMES("EXCLUDE a") "b", "line 4:", "\"b\""},
    {NAMES("EXCLUDE a \\\r\n b"), "line 2:", "cannot end with"},
    {"#\r\n\033[2J", "line 2:", "\\x1b[2J"},
    {"BEGIN_EXCLUDE_LST\nmain\n", "line 1:", "BEGIN_EXCLUDE_LIST"},
    {"BEGIN_EXCLUDE_LIST\nmain\nEND_INCLUDE_LIST\n", "line 3:", "or END_EXCLUDE_LIST"},
    {LIST("EXCLUDE", LIST("INCLUDE", "main")), "line 2:", "BEGIN_INCLUDE_LIST"},
    {LIST("EXCLUDE", "main") "\nsolve", "line 5:", "solve"},
};

TEST_EACH(a_syntax_error_names_its_line, G_N_ELEMENTS(faults))
{
    assert_fails(froomfs("export", make_trace(program), write_file("bad.filt", faults[i].file),
                         "filter=bad", "out"),
                 1, "bad.filt", faults[i].line, faults[i].cause);
}

/* A hundred short calls of each of the names, and one long call. */
static const char *frequent_calls(const char *const *names)
{
    g_autoptr(GString) text = g_string_new("0: 1 +main");

    for (; *names; names++)
        for (int call = 0; call < 100; call++)
            g_string_append_printf(text, "; +'%s'; -", *names);
    return format("%s; +rare; -; 99000 -main", text->str);
}

TEST(the_report_names_any_region_and_no_other)
{
    const char *source = make_trace(frequent_calls(
        WORDS("r*", "r?re", "[r]are", "a b ", "a#b", "x\\\\", "INCLUDE", "two\\nlines", "\\033[2J",
              "grün", "MPI_Test", "operator\"\" _km(long double)")));
    const char *report = cat_view(source, "report/filter.txt");

    assert_lacks(report, "\033");
    assert_lacks(report, "MPI_Test");
    g_autoptr(Trace) view =
        trace_read(export_view(source, write_file("my.filt", report), "filter=my"));
    ck_assert_uint_eq(trace_count(view, KIND_Enter), 102);
}

MOUNT_TEST(an_edit_shows_at_the_next_open)
{
    const char *source = make_trace(frequent_calls(WORDS("f")));
    const char *top = mount_trace(source, write_file("my.filt", ""));
    const char *view = format("%s/view/filter=my", top), *anchor = format("%s/traces.otf2", view);
    const char *events = format("%s/traces/0.evt", view);

    assert_contains(read_file(format("%s/report/size.txt", view)), "204 events");
    write_file("my.filt", read_file(format("%s/view/source/report/filter.txt", top)));
    assert_contains(read_file(format("%s/report/size.txt", view)), " 4 events");
    assert_text(entered_names(anchor), "main|rare|");

    /* Event files stay with the anchor that was read last. */
    size_t size = file_size(events);
    write_file("my.filt", NAMES("EXCLUDE f main"));
    ck_assert(read_errno(events) != 0 || file_size(events) == size);
    assert_text(entered_names(anchor), "rare|");

    write_file("my.filt", NAMES("\nmain"));
    ck_assert_int_eq(read_errno(anchor), EINVAL);
    assert_contains(mount_errors(top), "my.filt, line 3:");
    write_file("my.filt", LIST("INCLUDE", "main"));
    assert_text(entered_names(anchor), "main|");
}
