/* Well formed and whole after any chain, on random traces and on the real ones of the corpus. */
#include "../support/support.h"

/* Each selects something, whatever came before it. */
static const char *const steps[] = {
    "nompi",
    "mpionly",
    "noomp",
    "drop=*{0-7}*",
    "drop=re:^[a-m]",
    "keep=*{0-7}*,MPI_W*,*e*",
    "dropevents=p2p",
    "dropevents=collective,metric",
    "dropevents=thread,attributes",
    "time={0-45}%..{55-100}%",
    "time={0-90}%..",
    "time=..{10-99}%",
    "ranks=0,{1-4}-",
    "ranks=not:{1-3}",
    "threads=0",
    "threads=0,{1-2}",
    "locations=type:cpu",
    NULL,
};

static void assert_keeps_promises(const Trace *source, const char *view)
{
    assert_well_formed(view);
    assert_stays_whole(source, view);
}

TEST_EACH(random_chains_keep_a_trace_whole, 40)
{
    const char *source = random_trace(random_shape(i));

    for (unsigned chain = 0; chain < 5; chain++)
        assert_keeps_promises(NULL, export_view(source, random_chain(5 * i + chain, steps, 4)));
}

TEST_EACH(a_chain_equals_its_steps_one_by_one, 30)
{
    const char *source = random_trace(random_shape(i));
    /* An archive's clock runs from its first event to its last, so only one window can be cut. */
    const char *first = i % 2 ? "time=20%..70%" : "drop=f1";
    const char *rest =
        random_chain(i, WORDS("nompi", "drop=f{0-7}", "ranks=not:1", "threads=0"), 3);
    g_autoptr(Trace) at_once = trace_read(export_view(source, format("%s/%s", first, rest)));
    g_autoptr(Trace) in_turn = trace_read(export_view(export_view(source, first), rest));

    assert_same_events(at_once, in_turn);
}

TEST_EACH(python_reads_views, 2)
{
    Shape shape = {
        i, .ranks = 3, .threads = 2, .actions = 100, .metrics = true, .attributes = true};

    assert_python_reads(
        export_view(random_trace(shape), i ? "ranks=1-/time=20%..60%" : "threads=1"));
}

/* A source that refers to what it does not define loses those references. */
static bool defines_its_regions(const Trace *trace)
{
    return trace_count(trace, KIND_Region) > 0 && trace_count(trace, KIND_LocationGroup) > 0;
}

TEST_EACH(a_real_archive_comes_through, corpus_count())
{
    const char *source = corpus_anchor(i);
    const char *anchor = can_mount() ? format("%s/view/source/traces.otf2", mount_trace(source))
                                     : export_view(source, "source");
    g_autoptr(Trace) expected = trace_read(source);
    g_autoptr(Trace) view = trace_read(anchor);

    assert_well_formed(anchor);
    if (defines_its_regions(expected))
        assert_same_events(view, expected);
}

TEST_EACH(a_real_archive_stays_whole, corpus_count())
{
    const char *source = corpus_anchor(i);
    g_autoptr(Trace) trace = trace_read(source);
    bool large = trace_count(trace, KIND_COUNT) > 100000;
    const char *const *chains = WORDS("nompi", "time=20%..40%", "ranks=not:1", "threads=0");

    for (unsigned c = 0; c < (large ? 5 : 12); c++) {
        const char *chain = c < 4 ? chains[c] : random_chain(100 * i + c, steps, 3);

        test_note("%s, %s", source, chain);
        assert_keeps_promises(trace, export_view(source, chain));
    }
}
