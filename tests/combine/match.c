/* match. */
#include "../support/support.h"

#define COMM "comm='matched calls'"

static const struct {
    const char *trace, *chain, *events;
} cases[] = {
    /* In time order, with a call left over. */
    {"0: 1 +s; 2 -s; 3 +s; 4 -s; 1: 1 +r; 5 -r", "match=s,r",
     "0: 1 +s; 1 send 1 " COMM "; 2 -s; 3 +s; 4 -s; 1: 1 +r; 5 recv 0 " COMM "; 5 -r"},
    /* One message overtakes another. */
    {"0: 1 +s @id=7; 2 -s; 3 +s @id=8; 4 -s; 1: 5 +r @id=8; 6 -r; 7 +r; 8 -r @id=7",
     "match=s,r,by:id",
     "0: 1 +s @id=7; 1 send 1 " COMM "; 2 -s; 3 +s @id=8; 3 send 1 " COMM " tag=1; 4 -s\n"
     "1: 5 +r @id=8; 6 recv 0 " COMM " tag=1; 6 -r; 7 +r; 8 recv 0 " COMM "; 8 -r @id=7"},
    /* A parameter belongs to the innermost call, and text equals a number. */
    {"attribute id type=string; 0: 1 +s; 2 +x; 2 parameter_int id 1; 3 -x; 3 parameter_int id -5\n"
     "4 -s; 1: 5 +r @id=1; 6 -r; 7 +r @id=-5; 8 -r; 9 +r; 10 -r",
     "match=s,r,by:id",
     "0: 1 +s; 1 send 1 " COMM "; 2 +x; 2 parameter_int id 1; 3 -x; 3 parameter_int id -5; 4 -s\n"
     "1: 5 +r @id=1; 6 -r; 7 +r @id=-5; 8 recv 0 " COMM "; 8 -r; 9 +r; 10 -r"},
    /* Samples stay next to their Enter and Leave. */
    {"0: 1 metric m 1; 1 +s; 1 metric m 2; 1 -s; 1: 2 +r; 3 metric m 3; 3 -r", "match=s,r",
     "0: 1 metric m 1; 1 +s; 1 send 1 " COMM "; 1 metric m 2; 1 -s\n"
     "1: 2 +r; 3 recv 0 " COMM "; 3 metric m 3; 3 -r"},
    /* Threads of one process get tags of their own. */
    {"0: 1 +s; 2 -s; 0.1: 2 +s; 3 -s; 1: 4 +r; 5 -r; 6 +r; 7 -r", "match=s,r",
     "0: 1 +s; 1 send 1 " COMM "; 2 -s; 0.1: 2 +s; 2 send 1 " COMM " tag=1; 3 -s\n"
     "1: 4 +r; 5 recv 0 " COMM "; 5 -r; 6 +r; 7 recv 0 " COMM " tag=1; 7 -r"},
    /* A receive that never returns has received nothing. */
    {"0: 1 +s; 2 -s; 1: 3 +r", "match=s,r", "0: 1 +s; 2 -s; 1: 3 +r"},
    {"0: 1 +s; 2 -s; 10 +s; 11 -s; 1: 3 +r; 4 -r; 12 +r; 13 -r", "match=s,r/time=1ns..",
     "0: 2 +s; 2 -s; 10 +s; 10 send 1 " COMM "; 11 -s\n"
     "1: 3 +r; 4 -r; 12 +r; 13 recv 0 " COMM "; 13 -r"},
    {"0: 1 +s; 2 -s; 1: 3 +s; 4 -s; 2: 5 +r; 6 -r; 7 +r; 8 -r", "match=s,r/ranks=1-2",
     "0: 3 +s; 3 send 1 " COMM "; 4 -s; 1: 5 +r; 6 -r; 7 +r; 8 recv 0 " COMM "; 8 -r"},
};

TEST_EACH(calls_become_messages, 2 * G_N_ELEMENTS(cases))
{
    const char *trace = format("%s%s", i % 2 ? "without mpi;" : "", cases[i / 2].trace);

    assert_view(trace, cases[i / 2].chain, cases[i / 2].events);
}

TEST(the_report_counts_what_is_left_over)
{
    const char *source = make_trace("0: 5 +s @id=1; 6 -s; 7 +s @id=2; 8 -s; 9 +s; 10 -s\n"
                                    "1: 1 +r @id=1; 2 -r; 3 +r @id=3; 4 -r");
    const char *report = cat_view(source, "match=s,r,by:id/report/steps.txt");

    assert_contains(report, "Makes 1 message. Left over: 2 sends and 1 receive.");
    assert_contains(report, "Received before they are sent: 1;");
}

TEST(sync_puts_an_early_receive_after_its_send)
{
    g_autoptr(Trace) trace =
        trace_read(export_view(make_trace("0: 50 +s; 60 -s; 1: 10 +r; 20 -r"), "match=s,r/sync"));
    const Record *send = trace_location(trace, 0)->events->pdata[1];
    const Record *receive = trace_location(trace, 1)->events->pdata[1];

    ck_assert_uint_ge(receive->time, send->time);
}

enum { MESSAGES = 3000 };

/* The id of the call around the k-th record of each tag, as a reader would pair them. */
static GHashTable *ids_by_place(const Trace *trace, uint64_t location)
{
    GHashTable *ids = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *events = trace_location(trace, location)->events;
    unsigned counts[MESSAGES] = {0};

    for (unsigned e = 1; e < events->len; e += 3) {
        const Record *enter = events->pdata[e - 1];
        uint64_t tag = record_get(events->pdata[e], "tag");

        g_hash_table_insert(ids, (char *)format("%u/%u", (unsigned)tag, counts[tag]++),
                            GUINT_TO_POINTER(enter->attribute[0].value + 1));
    }
    return ids;
}

TEST_EACH(readers_pair_the_calls_with_equal_keys, 3)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)i);
    g_autoptr(GString) text = g_string_new("0:");
    int ids[MESSAGES];

    for (int m = 0; m < MESSAGES; m++) {
        int other = g_rand_int_range(dice, MAX(m - 5 * i, 0), m + 1);

        g_string_append_printf(text, "+s @id=%d; -;", m);
        ids[m] = other < m ? ids[other] : m;
        ids[other] = m;
    }
    g_string_append(text, "1:");
    for (int m = 0; m < MESSAGES; m++)
        g_string_append_printf(text, "+r @id=%d; -;", ids[m]);
    g_autoptr(Trace) trace = trace_read(export_view(make_trace(text->str), "match=s,r,by:id"));
    g_autoptr(GHashTable) sent = ids_by_place(trace, 0), received = ids_by_place(trace, 1);
    GHashTableIter each;
    void *place, *id;

    ck_assert_uint_eq(g_hash_table_size(sent), MESSAGES);
    for (g_hash_table_iter_init(&each, sent); g_hash_table_iter_next(&each, &place, &id);)
        require(g_hash_table_lookup(received, place) == id, "message %s", (char *)place);
}

TEST(wrong_names_are_refused)
{
    const char *source = make_trace("0: +s @size=1; -; 1: +r; -");

    assert_fails(froomfs("export", source, "match=s", "out"), 2, "match=SEND,RECEIVE");
    assert_fails(froomfs("export", source, "match=s,x", "out"), 1, "no region is RECEIVE");
    assert_fails(froomfs("export", source, "match=s,*", "out"), 1, "both SEND and RECEIVE");
    assert_fails(froomfs("export", source, "match=s,r,by:id", "out"), 1, "\"id\"", "has size");
}
