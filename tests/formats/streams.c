/* The outputs on longer traces: read back, read at any offset, and counted against libotf2. */
#include "../support/support.h"

#include <fcntl.h>
#include <unistd.h>

static size_t count_lines(const char *text)
{
    size_t lines = 0;

    for (; (text = strchr(text, '\n')); text++)
        lines++;
    return lines;
}

/* The columns of a table that `cut` selects, with the rows in order. */
static const char *columns(const char *source, const char *table, const char *list)
{
    write_file("table", cat_view(source, format("as=csv/%s", table)));
    return assert_succeeds(run_shell("cut -d, -f%s table | sort", list));
}

TEST_EACH(chrome_reads_back_as_the_same_calls_and_messages, 12)
{
    const char *source = random_trace(random_shape((unsigned)i));
    /* Shrinking time makes ties, in which only the order of events tells how calls nest. */
    const char *view = export_view(source, i % 3 ? "source" : "scale=0.05");
    const char *back = format("%s/trace.json", export_folder(view, "as=chrome"));
    g_autoptr(Trace) trace = trace_read(view);
    const char *calls = cat_view(view, "as=csv/calls.csv");
    const char *messages = columns(view, "messages.csv", "1,2,5");

    ck_assert_uint_eq(count_lines(calls) - 1, trace_count(trace, KIND_Enter));
    ck_assert_uint_eq(count_lines(messages) - 1,
                      trace_count(trace, KIND_MpiRecv) + trace_count(trace, KIND_MpiIrecv));
    assert_text(cat_view(back, "as=csv/calls.csv"), calls);
    assert_text(columns(back, "messages.csv", "1,2,5"), messages);
    /* Each has a size of its own. An end at its call's last tick comes back one earlier. */
    write_file("before", columns(view, "messages.csv", "5-7"));
    write_file("after", columns(back, "messages.csv", "5-7"));
    assert_text(assert_succeeds(run_shell(
                    "awk -F, 'NR == FNR { sent[$1] = $2; got[$1] = $3; next } "
                    "sent[$1] - $2 !~ /^[01]$/ || got[$1] - $3 !~ /^[01]$/' before after")),
                "");
    assert_lacks(cat_view(back, "source/README"), "Skipped");
}

static const char *const long_files[] = {
    "as=text/events.txt", "as=text/1.txt",        "as=csv/calls.csv",      "as=csv/messages.csv",
    "as=csv/metrics.csv", "as=chrome/trace.json", "as=kineto/rank-0.json",
};

MOUNT_TEST(any_offset_can_be_read_without_a_cache)
{
    const char *source = random_trace((Shape){1, .ranks = 2, .threads = 2, .actions = 50000,
                                              .metrics = true, .attributes = true});
    const char *top = mount_trace("--cache=0", source);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (size_t f = 0; f < G_N_ELEMENTS(long_files); f++) {
        test_note("%s", long_files[f]);
        const char *whole = cat_view("--threads=1", source, long_files[f]);
        const char *path = format("%s/view/source/%s", top, long_files[f]);
        size_t size = strlen(whole);
        char part[5000];

        ck_assert_uint_gt(size, 300000);
        ck_assert_uint_eq(file_size(path), size);
        int file = open(path, O_RDONLY);
        for (int n = 0; n < 12; n++) {
            size_t offset = n ? (size_t)g_rand_int_range(random, 0, (int)size) : size - 100;
            size_t length = MIN(sizeof part, size - offset);

            ck_assert_int_eq(pread(file, part, sizeof part, (off_t)offset), (ssize_t)length);
            ck_assert_mem_eq(part, whole + offset, length);
        }
        close(file);
    }
}

TEST(memory_does_not_follow_the_events)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=4", "--events=200000", "short"));
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=4", "--events=3000000", "long"));
    for (size_t f = 0; f < G_N_ELEMENTS(long_files); f++) {
        const char *script = "exec \"$0\" cat --threads=1 \"$1\" \"$2\" >/dev/null";
        /* Its flows come from the communication model, whose memory only --cache bounds. */
        const char *path =
            format("%s%s", strstr(long_files[f], "chrome") ? "nompi/" : "", long_files[f]);
        const Run *small = run("sh", "-c", script, froomfs_program(), "short", path);
        const Run *large = run("sh", "-c", script, froomfs_program(), "long", path);

        assert_succeeds(large);
        ck_assert_uint_lt(large->peak_bytes, small->peak_bytes + (8 << 20));
    }
}
