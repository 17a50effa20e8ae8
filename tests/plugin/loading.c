/* Where plugins come from, and those that are refused at the start. */
#include "install.h"

#include <errno.h>

static const char TRACE[] = "0: 10 +main; 20 +f; 30 -f; 40 -main";

#define PLUGIN(...)                                                                                \
    "#include <froomfs/plugin.h>\n"                                                                \
    "void nothing(Froomfs *fs) { (void)fs; }\n"                                                    \
    "const FroomfsPlugin froomfs_plugin = {FROOMFS_INTERFACE, " #__VA_ARGS__ "};\n"
#define WITH_STEP(...) PLUGIN(.steps = (const FroomfsStep[]){{.setup = nothing, __VA_ARGS__}, {0}})
#define WITH_REPORT(name) PLUGIN(.reports = (const FroomfsReport[]){{name, "", nothing}, {0}})
#define NEEDS_MORE "void froomfs_later(void); void f(void) { froomfs_later(); }\n"

static const struct {
    const char *code, *words;
} refused[] = {
    {"int other;", "does not define the entry point froomfs_plugin"},
    {NEEDS_MORE "const unsigned froomfs_plugin = 99;", "built for interface version 99"},
    {NEEDS_MORE WITH_STEP(.name = "fine"), "froomfs_later"},
    {WITH_STEP(.name = "drop"), "\"drop\" is taken by another step"},
    {WITH_STEP(.name = "nompi"), "nompi.view"},
    {WITH_STEP(.name = "traces.def"), "taken by a file"},
    {WITH_STEP(.name = "a/b"), "cannot name a step"},
    {WITH_STEP(.name = "a", .usage = "a=\033"), "is no use of the step"},
    {WITH_REPORT("csv"), "taken by a plugin or a folder"},
    {WITH_REPORT(".."), "cannot name a report"},
};

TEST(a_faulty_plugin_is_refused_in_words)
{
    const char *source = make_trace(TRACE);
    for (size_t k = 0; k < G_N_ELEMENTS(refused); k++)
        assert_fails(froomfs("cat", build_source("bad", refused[k].code), source, "README"), 1,
                     "bad.so", refused[k].words);
    assert_fails(froomfs("cat", "--plugin=gone.so", source, "README"), 1, "gone.so",
                 "no such file");
    assert_fails(froomfs("cat", "--plugin=top.c", source, "README"), 1, "cannot be loaded");
}

TEST(a_plugin_keeps_names_that_a_later_release_has_taken)
{
    const char *source = make_trace(TRACE);
    const char *option = build_source(
        "old", PLUGIN(.steps = (const FroomfsStep[]){{.name = "whatif", .setup = nothing}, {0}},
                      .reports = (const FroomfsReport[]){{"findings.txt", "", nothing}, {0}}));
    assert_events(export_view(option, source, "whatif"), TRACE);
    assert_text(cat_view(option, source, "report/findings.txt"), "");
    assert_contains(cat_view(option, source, "report/findings.json"), "length_s");
    assert_lacks(cat_view(option, source, "../README"), "whatif=");
    assert_fails(
        froomfs("cat", option, build_source("twin", WITH_REPORT("findings.txt")), source, "README"),
        1, "twin.so", "taken by a plugin");
}

TEST(the_environment_names_plugins)
{
    const char *source = make_trace(TRACE), *probe = build_path("tests/plugin/probe.so");
    assert_succeeds(run("cp", probe, "probe.so"));
    g_setenv("FROOMFS_PLUGINS", "probe.so", TRUE);
    assert_fails(froomfs("cat", source, "README"), 1, "probe.so", "FROOMFS_PLUGINS_PATH");

    g_setenv("FROOMFS_PLUGINS", "probe::probe.so", TRUE);
    g_setenv("FROOMFS_PLUGINS_PATH", format("%s::%s", scratch_path("none"), folder_of(probe)),
             TRUE);
    assert_view(source, "hide=f", "0: 10 +main; 40 -main");
    assert_contains(cat_view(PROBE, source, "hide=f/README"), "hide=f");
    assert_fails(froomfs("cat", "--plugin=probe.so", source, "README"), 1, "taken by another step");
}

MOUNT_TEST(a_mount_loads_at_its_start_only)
{
    const char *source = make_trace(TRACE), *point = scratch_path("point");
    assert_fails(froomfs("--plugin=gone.so", source, point), 1, "gone.so", "no such file");
    g_setenv("FROOMFS_PLUGINS_PATH", build_path("tests/plugin"), TRUE);
    const char *mount = mount_trace(source);
    ck_assert_int_eq(read_errno(format("%s/view/probe/README", mount)), ENOENT);
    ck_assert_int_eq(read_errno(format("%s/view/hide=f/README", mount)), ENOENT);
}

MOUNT_TEST(introspection_is_the_schema)
{
    const char *mount = mount_trace("-o", PROBE + strlen("--"), make_trace(TRACE));
    assert_contains(list_folder(format("%s/view/source/report", mount)), "kinds.txt");
    assert_text(assert_succeeds(run_shell("sort '%s/view/source/report/kinds.txt'", mount)),
                assert_succeeds(run_shell("cd '%s/schema' && for kind in *; do "
                                          "grep -v '^#' $kind | xargs echo $kind; done | sort",
                                          mount)));
}
