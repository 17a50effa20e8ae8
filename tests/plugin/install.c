#include "install.h"

/* Only targets that build nothing, so that tests which run meanwhile are not disturbed. */
const char *installed(const char *relative)
{
    static const char *prefix;
    if (!prefix) {
        prefix = scratch_path("prefix");
        g_unsetenv("MAKEFLAGS");
        assert_succeeds(run("make", "-C", build_path("."), "-o", "Makefile",
                            "DESTDIR=", format("includedir=%s/include", prefix),
                            format("libdir=%s/lib", prefix), format("docdir=%s/doc", prefix),
                            "install-pkgincludeHEADERS", "install-pkgconfig",
                            "install-dist_examplesDATA"));
        g_setenv("PKG_CONFIG_PATH", format("%s/lib/pkgconfig", prefix), TRUE);
    }
    return format("%s/%s", prefix, relative);
}

const char *manual_excerpt(const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    require(g_regex_match(regex, read_file(source_path("man/froomfs-plugin.3.pod")), 0, &match),
            "the manual has no %s", pattern);
    return test_keep(g_match_info_fetch(match, 0));
}

const char *build_source(const char *name, const char *code)
{
    assert_contains(read_file(installed("lib/pkgconfig/froomfs.pc")), installed("include"));
    write_file("top.c", code);
    assert_succeeds(run_shell("%s -std=c11 -pedantic -Wall -Wextra -Werror && cp top.so %s.so",
                              manual_excerpt("cc -O2 [^\n]*"), name));
    return format("--plugin=%s.so", name);
}

const char *build_example(const char *name)
{
    const char *code = read_file(installed(format("doc/plugins/%s.c", name)));
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    ck_assert_uint_le(g_strv_length(lines), 100);
    return build_source(name, code);
}
