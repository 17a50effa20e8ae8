/* The window call. */
#include "../support/support.h"

/* Rank 1 starts its steps earlier and has only two of them. */
static const char steps[] =
    "0: 10 +main; 20 +step; 30 -step; 40 +step; 52 -step; 60 +step; 70 -step; 100 -main\n"
    "1: 10 +main; 18 +step; 32 -step; 38 +step; 50 -step; 100 -main";

static const struct {
    const char *source, *call, *window; /* whose times count from 10 */
} windows[] = {
    {steps, "step,1", "8ns..22ns"},
    {steps, "step,2", "28ns..42ns"},
    {steps, "step,3", "50ns..60ns"},
    {steps, "step,1..1", "8ns..22ns"},
    {steps, "step,1..2", "8ns..42ns"},
    {steps, "st*,2..3", "28ns..60ns"},
    {steps, "step,2..4", "28ns..60ns"},
    {steps, "step,2..", "28ns..60ns"},
    {steps, "main,1", "0.."},
    {steps, "step", "8ns..+14ns"},
    /* The longest on any location, the first of equals, and one that is never left. */
    {"0: 10 +f; 20 -; 30 +f; 35 -; 60 +g; 70 -; 1: 10 +f; 15 -; 32 +f; 50 -", "f,slowest",
     "20ns..40ns"},
    {"0: 10 +f; 15 -; 20 +f; 30 -; 40 +f; 50 -", "f,slowest", "10ns..20ns"},
    {"0: 10 +f; 20 -f; 30 +f; 40 +g; 50 -g", "f,slowest", "20ns.."},
    /* Calls are numbered as they begin. */
    {"0: 10 +f; 20 +f; 30 -f; 40 -f; 50 +g; 60 -g", "f,2", "10ns..20ns"},
    {"0: 10 +f; 20 +f; 30 -f; 40 -f; 50 +g; 60 -g", "f,1..", "0..30ns"},
    {"0: 10 +f; 20 -f; 20 +f; 30 -f; 30 +f; 40 -f", "f,1..2", "0..20ns"},
    /* One that is never left lasts to the end, or as long as its caller. */
    {"0: 10 +f; 20 -f; 30 +f; 40 +g; 50 -g", "f,2", "20ns.."},
    {"0: 10 +a; 20 +f; 30 -a; 40 +g; 50 -g", "f,1", "10ns..20ns"},
};

TEST_EACH(call_is_the_window_of_its_calls, G_N_ELEMENTS(windows))
{
    const char *source = make_trace(windows[i].source);
    const char *expected = export_view(source, format("time=%s", windows[i].window));

    test_note("call=%s", windows[i].call);
    const char *view = assert_view(source, format("call=%s", windows[i].call), events_of(expected));
    assert_definitions(view, "clock", definitions_of(expected, "clock"));
}

TEST(the_slowest_call_is_named_by_its_number)
{
    assert_contains(
        cat_view(make_trace("0: 10 +f; 15 -; 20 +f; 30 -"), "call=f,slowest/report/steps.txt"),
        "The slowest call is number 2.");
    assert_fails(froomfs("export", make_trace("region f; 0: 10 +g; 20 -"), "call=f,slowest", "out"),
                 1, "no location has such a call");
}

TEST(calls_are_cut_at_the_edges)
{
    assert_view(steps, "call=step,2",
                "0: 38 +main; 40 +step; 52 -step; 52 -main\n"
                "1: 38 +main; 38 +step; 50 -step; 52 -main");
}

TEST(the_last_leave_keeps_its_values)
{
    assert_view("0: 10 +main; 20 +f; 30 -f @a=1; 40 -main", "call=f,1",
                "0: 20 +main; 20 +f; 30 -f @a=1; 31 -main");
    assert_view("0: 20 metric cycles 1; 20 +f; 30 metric cycles 7; 30 -f; 40 +g; 50 -g", "call=f,1",
                "0: 20 metric cycles 1; 20 +f; 30 metric cycles 7; 30 -f");
    assert_view("0: 10 +g; 11 -g; 20 +f; 20 -f; 30 +g; 31 -g", "call=f,1", "0: 20 +f; 20 -f");
}

TEST_EACH(call_equals_a_plain_reference, 8)
{
    Shape shape = random_shape(i);

    shape.actions *= 4;
    const char *source = random_trace(shape);
    g_autoptr(Trace) trace = trace_read(source);
    uint64_t start, end, from = UINT64_MAX, to = 0;

    trace_span(trace, &start, &end);
    for (unsigned l = 0; l < trace->locations->len; l++) {
        const GPtrArray *events = ((Location *)trace->locations->pdata[l])->events;
        unsigned number = 0;

        for (unsigned e = 1; e < events->len; e++) {
            const Record *event = events->pdata[e], *before = events->pdata[e - 1];

            if ((event->kind != KIND_Enter && event->kind != KIND_Leave) ||
                !g_str_has_prefix(trace_name(trace, TYPE_REGION, event->field[0]), "MPI_"))
                continue;
            if (event->kind == KIND_Enter && ++number == 3)
                from = MIN(from, event->time);
            if (event->kind == KIND_Leave && number == 5)
                to = MAX(to, event->time + (before->time == event->time || event->attribute_count));
        }
    }
    const char *window =
        format("time=%" G_GUINT64_FORMAT "ns..%" G_GUINT64_FORMAT "ns", from - start, to - start);
    assert_whole(assert_view(source, "call=MPI_*,3..5", events_of(export_view(source, window))));
}

TEST(a_call_that_is_not_there_is_an_error)
{
    const char *source = make_trace(steps);

    assert_fails(froomfs("export", source, "call=step,4", "out"), 1, "more than 3 such calls");
    assert_fails(froomfs("export", source, "call=stpe,1", "out"), 1, "no region matches");
    for (const char *const *range = WORDS("0", "3..2", "..2", "1-2", ""); *range; range++)
        assert_fails(froomfs("export", source, format("call=step,%s", *range), "out"), 2,
                     "counted from 1");
}
