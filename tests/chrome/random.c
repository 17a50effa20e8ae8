/* Whatever the overlaps and the order, each slice and each flow comes through at its own times. */
#include "json.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    GString *text;
    GPtrArray *expected;
    GRand *random;
} Maker;

static void add_event(Maker *maker, const char *phase, int number, int pid, int time,
                      const char *rest)
{
    g_string_append_printf(
        maker->text, "{'ph':'%s','name':'f%d','id':%d,'pid':%d,'tid':%d,'ts':%d%s},\n", phase,
        number % 7, number, pid, g_rand_int_range(maker->random, 0, 2), time, rest);
}

static void add_something(Maker *maker, int number, int span)
{
    int pid = number % 3, peer = g_rand_int_range(maker->random, 0, 3);
    int start = g_rand_int_range(maker->random, 1, span);
    int end = start + g_rand_int_range(maker->random, 0, 30);
    int kind = g_rand_int_range(maker->random, 0, 4);

    if (kind == 0) {
        add_event(maker, "f", number, peer, end, ",'bp':'e'");
        add_event(maker, "s", number, pid, start, ",'args':{'bytes':5}");
    } else if (kind == 1) {
        add_event(maker, "b", number, pid, start, "");
        add_event(maker, "e", number, pid, end, "");
    } else {
        g_autofree char *length = g_strdup_printf(",'dur':%d", end - start);
        add_event(maker, "X", number, pid, start, length);
    }
    g_ptr_array_add(maker->expected,
                    kind ? g_strdup_printf("%d f%d %d000 %d000", pid, number % 7, start, end)
                         : g_strdup_printf("%d to %d %d000 %d000", pid, peer, start, end));
}

static void list_calls(const Trace *trace, const Location *location, GPtrArray *found)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();

    for (unsigned e = 0; e < location->events->len; e++) {
        Record *event = location->events->pdata[e];

        if (event->kind == KIND_Enter)
            g_ptr_array_add(open, event);
        if (event->kind != KIND_Leave)
            continue;
        const Record *enter = g_ptr_array_remove_index(open, open->len - 1);
        g_ptr_array_add(found, g_strdup_printf("%" PRIu64 " %s %" PRIu64 " %" PRIu64,
                                               location_process(location),
                                               trace_name(trace, TYPE_REGION, enter->field[0]),
                                               enter->time, event->time));
    }
}

static void list_messages(const char *source, uint64_t start, GPtrArray *found)
{
    g_auto(GStrv) rows = g_strsplit(cat_view(source, "as=csv/messages.csv"), "\n", -1);

    for (char **row = rows + 1; **row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, ",", -1);

        ck_assert_str_eq(cells[4], "5");
        g_ptr_array_add(found, g_strdup_printf("%s to %s %" PRIu64 " %" PRIu64, cells[0], cells[1],
                                               start + g_ascii_strtoull(cells[5], NULL, 10),
                                               start + g_ascii_strtoull(cells[6], NULL, 10)));
    }
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static const char *sorted(GPtrArray *lines)
{
    g_ptr_array_sort(lines, compare_lines);
    g_ptr_array_add(lines, NULL);
    return test_keep(g_strjoinv("\n", (char **)lines->pdata));
}

static const char *some_number(GRand *random)
{
    static const char *const odd[] = {"-0.0", "1e3", "18446744073709551614", "'12'", "[1, 2]",
                                      "null", "-7",  "{'deep':3}",           "0.125"};
    int choice = g_rand_int_range(random, 0, 40);
    return choice < (int)G_N_ELEMENTS(odd) ? odd[choice] : format("%u", g_rand_int(random));
}

/* A member that nothing reads gives each event a shape of its own, and so to json-c. */
TEST(events_of_a_known_shape_read_as_json_c_reads_them)
{
    g_autoptr(GString) alike = g_string_new("[");
    g_autoptr(GString) unique = g_string_new("[");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int n = 0; n < 12000; n++) {
        const char *event =
            format("'ph':'X','name':'f:%d','pid':%d,%s'ts': %d.%d,'tts':%d,'dur':%d,"
                   "'args':{'a':%s,%s'correlation':%s}},\n",
                   n % 2, n % 3, n % 5 ? "" : format("'tid':-%d,", n % 4), 10 * n, n % 9973, n,
                   n % 9, some_number(random), n % 7 ? "" : "'a':5,", some_number(random));
        g_string_append_printf(alike, "{%s", event);
        g_string_append_printf(unique, "{'unread':'%d',%s", n, event);
    }
    assert_text(cat_view(write_json(alike->str), "as=text/events.txt"),
                cat_view(write_json(unique->str), "as=text/events.txt"));
}

TEST_EACH(slices_and_flows_keep_their_times, 8)
{
    g_autoptr(GString) text = g_string_new("[");
    g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)i);
    /* The first is long enough for several rounds of parsing. */
    int count = i ? 300 : 40000;

    for (int number = 0; number < count; number++)
        add_something(&(Maker){text, expected, random}, number, i % 2 ? 20 : count);
    const char *source = write_json(text->str);
    const char *anchor = export_view("--threads=1", source, "source");
    g_autoptr(Trace) trace = trace_read(anchor);
    uint64_t first, last;

    assert_whole(anchor);
    assert_same_files(export_folder("--threads=5", source, "source"), folder_of(anchor));
    ck_assert(trace_span(trace, &first, &last));
    for (unsigned l = 0; l < trace->locations->len; l++)
        list_calls(trace, trace->locations->pdata[l], found);
    list_messages(source, first, found);
    assert_text(sorted(found), sorted(expected));
}
