/* Calling contexts: the tree that viewers draw, samples, and unwind distances. */
#include "../support/support.h"

/* x is only ever sampled. */
static const char unwound[] =
    "0: 10 context_enter main unwind=2; 20 context_enter main/x/f unwind=3\n"
    "30 sample main/x/f; 40 context_enter main/x/f/g unwind=2; 50 sample main/x/f/g unwind=0\n"
    "60 context_leave main/x/f/g; 70 context_leave main/x/f; 80 sample main/x\n"
    "90 context_leave main";

static const struct {
    const char *chain, *events;
} cases[] = {
    {"drop=nothing", unwound},
    {"drop=f", "0: 10 context_enter main unwind=2; 30 sample main/x unwind=2\n"
               "40 context_enter main/x/g unwind=2; 50 sample main/x/g unwind=0\n"
               "60 context_leave main/x/g; 80 sample main/x; 90 context_leave main"},
    {"keep=g", "0: 40 context_enter g unwind=2; 50 sample g unwind=0; 60 context_leave g"},
    {"depth=2", "0: 10 context_enter main unwind=2; 30 sample main/x unwind=2; 50 sample main/x\n"
                "80 sample main/x; 90 context_leave main"},
    {"collapse=main", "0: 10 context_enter main unwind=2; 30 sample main; 50 sample main\n"
                      "80 sample main; 90 context_leave main"},
    {"longer=21ns", "0: 10 context_enter main unwind=2; 20 context_enter main/x/f unwind=3\n"
                    "30 sample main/x/f; 50 sample main/x/f; 70 context_leave main/x/f\n"
                    "80 sample main/x; 90 context_leave main"},
    {"longer=51ns", "0: 10 context_enter main unwind=2; 30 sample main/x unwind=2\n"
                    "50 sample main/x; 80 sample main/x; 90 context_leave main"},
    {"longer=81ns", "0:"},
};

TEST_EACH(contexts_follow_the_calls_that_go, G_N_ELEMENTS(cases))
{
    test_note("%s", cases[i].chain);
    assert_view(unwound, cases[i].chain, cases[i].events);
}

TEST(a_choice_by_events_spares_the_parents_of_the_tree)
{
    const char *source =
        make_trace("0: 1 context_enter f; 2 context_enter f/g; 3 context_leave f/g\n"
                   "4 context_leave f; 5 context_enter f; 6 context_enter f/g; 7 sample f/g\n"
                   "8 context_leave f/g; 9 context_leave f");
    size_t size = file_size(archive_file(export_view(source, "source"), 0, "evt"));

    assert_view(source, "throttle=calls:0",
                "0: 1 context_enter f; 2 context_enter f/g; 3 context_leave f/g\n"
                "4 context_leave f; 5 context_enter f; 7 sample f; 9 context_leave f");
    assert_view(source, format("fit=%zu", size - 1),
                "0: 1 context_enter f; 4 context_leave f; 5 context_enter f; 7 sample f\n"
                "9 context_leave f");
}

/* What a measurement writes that sees only some frames of a program. */
typedef struct {
    GString *text, *path;
    unsigned depth, unchanged; /* of the path; and the frames of it that the last record had too */
} Recorder;

static void record(Recorder *recorder, unsigned time, const char *word)
{
    if (!recorder->depth)
        return;
    g_string_append_printf(recorder->text, "%u %s %s", time, word, recorder->path->str + 1);
    if (!g_str_equal(word, "context_leave") && recorder->depth > recorder->unchanged)
        g_string_append_printf(recorder->text, " unwind=%u",
                               recorder->depth - recorder->unchanged + 1);
    g_string_append_c(recorder->text, '\n');
    recorder->unchanged = recorder->depth;
}

typedef struct {
    Recorder recorder;
    GRand *random;
    unsigned time;
    unsigned hidden_names, deepest; /* a mask of the frames that it does not see; and a depth */
} Program;

/* The frames a, b and c are instrumented, and d, e and f can only be sampled. */
static void run_frame(Program *program, unsigned depth) // NOLINT(misc-no-recursion)
{
    Recorder *recorder = &program->recorder;
    int name = g_rand_int_range(program->random, 0, 6);
    bool seen = !(program->hidden_names >> name & 1) && depth <= program->deepest;

    if (seen) {
        g_string_append_printf(recorder->path, "/%c", 'a' + name);
        recorder->depth++;
    }
    program->time++;
    if (seen && name < 3)
        record(recorder, program->time, "context_enter");
    for (int left = g_rand_int_range(program->random, 1, 5); left; left--)
        if (depth < 5 && g_rand_boolean(program->random))
            run_frame(program, depth + 1);
        else
            record(recorder, ++program->time, "sample");
    program->time++;
    if (seen && name < 3)
        record(recorder, program->time, "context_leave");
    if (seen) {
        g_string_truncate(recorder->path, recorder->path->len - 2);
        recorder->depth--;
        recorder->unchanged = MIN(recorder->unchanged, recorder->depth);
    }
}

static const char *run_program(unsigned seed, unsigned hidden_names, unsigned deepest)
{
    g_autoptr(GString) text = g_string_new("0: ");
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Program program = {{text, path, 0, 0}, random, 1, hidden_names, deepest};

    for (int roots = 0; roots < 20; roots++)
        run_frame(&program, 1);
    return format("%s", text->str);
}

TEST_EACH(a_view_is_what_a_run_without_those_frames_records, 12)
{
    const char *source = make_trace(run_program(i, 0, UINT_MAX));

    assert_view(source, "drop=a,d", run_program(i, 1 << 0 | 1 << 3, UINT_MAX));
    assert_view(source, "drop=e/keep=not:b,c", run_program(i, 1 << 4 | 1 << 1 | 1 << 2, UINT_MAX));
    assert_view(source, format("depth=%d", 1 + i % 4), run_program(i, 0, 1 + i % 4));
}
