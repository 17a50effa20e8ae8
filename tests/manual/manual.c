/* The help, the mount's README, the completion and the manual agree, and the examples run. */
#include "../support/support.h"

static const char *steps_page(void)
{
    return assert_succeeds(run_shell("sed -s \\$G '%s'/*.pod", source_path("man/parts")));
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* What the pattern's first group matches in the text: sorted, each once, one a line. */
static const char *collect(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(words, g_match_info_fetch(match, 1));
    g_ptr_array_sort(words, compare_words);
    const char *list = "";
    for (size_t i = 0; i < words->len; i++)
        if (!i || strcmp(words->pdata[i - 1], words->pdata[i]) != 0)
            list = format("%s%s\n", list, (const char *)words->pdata[i]);
    require(*list, "nothing matches %s", pattern);
    return list;
}

static const char *between(const char *text, const char *start, const char *end)
{
    const char *from = strstr(text, start);
    return test_keep(g_strndup(from, (size_t)(strstr(from, end) - from)));
}

static void make_demo(void)
{
    assert_succeeds(run(build_path("contrib/demo/generate"), "--events=100000", "demo"));
    assert_succeeds(run_shell("mv demo/* ."));
}

TEST(the_help_and_the_manual_have_the_same_options)
{
    const char *page =
        between(read_file(source_path("man/froomfs.1.pod")), "=head1 OPTIONS", "=back");
    assert_text(collect(assert_succeeds(froomfs("--help")), "(?:^  |, )(--?[a-z]+)"),
                collect(page, "(?:^=item |, )B<(--?[a-z]+)>"));
}

MOUNT_TEST(the_readme_and_the_manual_have_the_same_steps_outputs_and_reports)
{
    const char *top = mount_trace(make_trace("0: 10 +main; 20 -main")), *page = steps_page();
    const char *readme = read_file(format("%s/README", top));
    assert_text(collect(between(readme, "STEPS:", "REPORTS,"), "^  ([a-z]\\S*)$"),
                collect(page, "^=head2 ([a-z]+(?:[=[]\\S*)?)$"));
    assert_text(collect(between(readme, "REPORTS,", "INPUTS"), "^  (\\S+)$"),
                collect(collect(page, "^=head2 (.*)"), "\\b([a-z]+\\.[a-z]{3,})\\b"));
    g_auto(GStrv) keys =
        g_strsplit(collect(read_file(format("%s/status", top)), "^(\\w+) "), "\n", -1);
    for (char **key = keys; **key; key++)
        assert_contains(read_file(source_path("man/froomfs.1.pod")), format("C<%s>", *key));
}

MOUNT_TEST(each_example_of_the_readme_is_well_spelt)
{
    make_demo();
    const char *readme = read_file(format("%s/README", mount_trace("traces.otf2")));
    g_auto(GStrv) examples = g_strsplit(collect(readme, "Example: (.*)"), "\n", -1);
    for (char **example = examples; **example; example++) {
        const Run *result =
            froomfs("cat", "traces.otf2", "power=traces.otf2", format("%s/README", *example));
        require(result->status != 2 || strstr(result->err, "input"), "%s", result->err);
    }
}

static const char *const pages[] = {"README", "man/froomfs.1.pod", "man/parts"};

/* Each indented paragraph that works on "traces.otf2", the demo trace, is a script. */
TEST_EACH(the_examples_run, can_mount() * G_N_ELEMENTS(pages))
{
    const char *text = i == 2 ? steps_page() : read_file(source_path(pages[i]));
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n\n", -1);
    unsigned scripts = 0;
    make_demo();
    for (char **script = paragraphs; *script; script++) {
        if (**script != ' ' || !g_regex_match_simple("^ +froomfs (export |cat )?traces.otf2 ",
                                                     *script, G_REGEX_MULTILINE, 0))
            continue;
        assert_succeeds(run_shell("set -e; PATH='%s':$PATH; rm -rf out\n%s",
                                  folder_of(froomfs_program()), *script));
        if (file_exists("out/traces.otf2"))
            assert_well_formed("out/traces.otf2");
        scripts++;
    }
    ck_assert_uint_gt(scripts, 0);
}

/* Its commands are one session, and the other indented lines are among what that prints. */
MOUNT_TEST(the_tutorial_runs_and_prints_what_it_shows)
{
    g_auto(GStrv) lines =
        g_strsplit(read_file(source_path("man/froomfs-tutorial.7.pod")), "\n", -1);
    g_autoptr(GString) script = g_string_new(NULL);
    assert_succeeds(run(build_path("contrib/demo/generate"), "demo"));
    assert_succeeds(run_shell("mv demo/* ."));
    assert_succeeds(run(source_path("tests/chrome/generate-job"), "2", "2", "profiles"));
    write_file("power.csv", "timestamp, index, power.draw [W]\n"
                            "2023/11/14 23:20:00.000, 0, 100.00 W\n"
                            "2023/11/14 23:20:00.100, 0, 300.00 W\n"
                            "2023/11/14 23:20:00.200, 0, 100.00 W\n");
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "    $ "))
            g_string_append_printf(script, "%s\n", strchr(*line, '$') + 2);
    const char *printed = assert_succeeds(run_shell("set -e; PATH='%s':$PATH; export TZ=UTC\n%s",
                                                    folder_of(froomfs_program()), script->str));
    for (char **line = lines; *line; line++)
        if (**line == ' ' && !strchr(*line, '$'))
            assert_contains(printed, g_strchug(*line));
    assert_well_formed("piece/traces.otf2");
}

/* Calls the function that bash would, where "earlier" has been the default. */
static const char *complete_line(const char *command, const char *arguments)
{
    static const char script[] =
        "earlier() { COMPREPLY=(earlier); }; complete -D -F earlier; source \"$0\"\n"
        "COMP_LINE=\"$1 $2\"; COMP_POINT=${#COMP_LINE}\n"
        "[[ $(complete -p \"${1##*/}\" || complete -p -D) =~ -F\\ ([^ ]+) ]]\n"
        "\"${BASH_REMATCH[1]}\" \"$1\" \"${2##*[ =:]}\"; echo \"${COMPREPLY[*]}\"";
    return assert_succeeds(
        run("bash", "-c", script, source_path("contrib/froomfs.bash"), command, arguments));
}

static const char *complete(const char *word)
{
    return complete_line("ls", word);
}

TEST(bash_completes_the_chains_of_cat_and_export)
{
    const char *source = make_trace("0: 10 +main; 40 -");
    static const char *const cases[][3] = {
        {"cat", "nompi/dro", "nompi/drop= nompi/dropevents=\n"},
        {"cat", "source/repo", "source/report/\n"},
        {"cat", "source/report/chec", "source/report/check.txt\n"},
        {"cat", "source/report/csv/", "\n"},
        {"export --threads=1", "nomp", "nompi/\n"},
        {"export", "nompi/as=cs", "csv\n"},
        {"export", "nompi dro", "\n"},
    };
    for (size_t k = 0; k < G_N_ELEMENTS(cases); k++)
        assert_text(
            complete_line(froomfs_program(), format("%s %s %s", cases[k][0], source, cases[k][1])),
            cases[k][2]);
}

MOUNT_TEST(bash_completes_steps_and_their_arguments)
{
    mount_foreground("mnt", make_trace("0: 10 +main; 20 +solve; 30 -; 40 -"),
                     write_file("my.filt", ""));
    assert_text(complete("mnt/view/nompi/dro"),
                "mnt/view/nompi/drop= mnt/view/nompi/dropevents=\n");
    assert_text(complete("mnt/filtered/nompi/repa"),
                "mnt/filtered/nompi/repair/ mnt/filtered/nompi/repaired/\n");
    assert_text(complete("mnt/view/source/traces.o"), "mnt/view/source/traces.otf2\n");
    assert_text(complete("mnt/view/drop=main,so"), "main,solve\n");
    assert_text(complete("mnt/view/drop=paradigm:m"), "mpi\n");
    assert_text(complete("mnt/view/dropevents=me"), "metric\n");
    assert_text(complete("mnt/view/filter="), "my.filt\n");
    assert_text(complete("mnt/view/as=c"), "csv chrome calls\n");
    assert_text(complete("mnt/view/as=k"), "kineto\n");
    assert_text(complete("mnt/view/within=so"), "solve\n");
    assert_text(complete("elsewhere/dro"), "\n");
    assert_text(complete_line("any-viewer", "mnt/view/nompi/thro"),
                "mnt/view/nompi/throttle/ mnt/view/nompi/throttled/\n");
    assert_text(complete_line("any-viewer", "elsewhere/dro"), "earlier\n");
}
