/* LOCATION.txt of as=calls. */
#include "workload.h"

static const struct {
    const char *events, *outline;
} outlines[] = {
    {"", ""},
    {"+a; +b; -; +c; -; -; +d; -", "a\n  b\n  c\nd\n"},
    {"+a; -; +a; -; +a; -", "repeat 3 {\n  a\n}\n"},
    {"+a; +a; +a; -; -; -", "a\n  a\n    a\n"},
    {"+m; +a; -; +b; -; +a; -; +b; -; +a; -; -", "m\n  repeat 2 {\n    a\n    b\n  }\n  a\n"},
    {"+a; -; +a; -; +b; -; +a; -; +a; -; +b; -; +a; -; +a; -; +b; -",
     "repeat 3 {\n  repeat 2 {\n    a\n  }\n  b\n}\n"},
    {"+a; +b; -; -; +a; +c; -; -", "a\n  b\na\n  c\n"},
    {"+a; +b; -; -; +b; -", "a\n  b\nb\n"},
    {"+a; +b; -a; +c; +d",
     "a\n  b\n    (never returns)\nc\n  d\n    (never returns)\n  (never returns)\n"},
    {"+a; -b; -a", "a\n  (returns without a call) b\n"},
    {"+'\\033[2J\\n'; -", "\\x1b[2J\\x0a\n"},
    {"+x; -; +y; -; region x name=same; region y name=same", "repeat 2 {\n  same\n}\n"},
};

TEST_EACH(loops_are_folded, G_N_ELEMENTS(outlines))
{
    assert_text(cat_view(make_trace(format("0: %s", outlines[i].events)), "as=calls/0.txt"),
                outlines[i].outline);
}

/* Appends the calls of the lines that are indented by `indent`, and gives the line after them. */
static char **unfold(char **line, size_t indent, GString *calls)
{
    while (**line && strspn(*line, " ") == indent) {
        const char *text = *line + indent;
        if (g_str_has_prefix(text, "repeat ")) {
            char **body = line + 1;
            for (uint64_t n = g_ascii_strtoull(text + strlen("repeat "), NULL, 10); n; n--)
                line = unfold(body, indent + 2, calls) + 1;
        } else {
            g_string_append_printf(calls, "+%s\n", text);
            line = unfold(line + 1, indent + 2, calls);
            g_string_append_printf(calls, "-%s\n", text);
        }
    }
    return line;
}

static void play(Workload *workload, unsigned depth)
{
    unsigned region = workload_roll(workload, 2);
    workload_enter(workload, region);
    while (depth < 4 && workload_roll(workload, 2))
        play(workload, depth + 1);
    workload_leave(workload, region);
}

/* The last one is several times as long as the window in which loops are looked for. */
TEST_EACH(unfolding_gives_the_calls_back, 6)
{
    Workload workload = workload_begin(2);
    workload.dice = (uint64_t)i;
    workload_enter(&workload, 0);
    for (unsigned call = 0; call < (i < 5 ? 300 : 50000); call++)
        play(&workload, (unsigned)i % 5);
    workload_leave(&workload, 0);
    const char *source = workload_end(&workload);
    g_autoptr(GString) calls = g_string_new("0:\n");
    g_auto(GStrv) lines = g_strsplit_set(cat_view(source, "as=calls/0.txt"), "\n", -1);
    unfold(lines, 0, calls);
    assert_text(calls->str, calls_of(source));
}

TEST(deep_recursion_is_numbered_rather_than_indented)
{
    Workload workload = workload_begin(1);
    for (unsigned depth = 0; depth < 100; depth++)
        workload_enter(&workload, 0);
    assert_matches(cat_view(workload_end(&workload), "as=calls/0.txt"), "^ {80}\\[99\\] r0$");
}
