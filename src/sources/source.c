#include "sources/source.h"

#include "sources/calls/calls.h"
#include "sources/chrome/format.h"
#include "sources/table/format.h"

#include <sys/stat.h>

/* The first claim wins. OTF2 claims any folder, and Chrome looks into a file of any name. */
static const SourceFormat *const formats[] = {
    &calls_format, &chrome_job_format, &otf2_format, &chrome_format, &table_format,
};

static const SourceFormat *format_of(const char *path)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i]->claims(path, is_folder))
            return formats[i];
    return NULL;
}

bool source_is_trace(const char *path)
{
    return format_of(path) != NULL;
}

bool source_is_packed(const char *path)
{
    return g_regex_match_simple("\\.(tar(\\.(gz|bz2|xz|zst|lz4))?|tgz|tbz2?|txz|zip)$", path,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool check_trace(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, path);
    if (source_is_trace(path))
        return true;
    if (source_is_packed(path))
        return fail(error, ERROR_DAMAGED,
                    "%s: a tar or zip file; unpack it with \"tar xf\" or \"unzip\", and give the "
                    "folder",
                    path);
    return table_check_name(path, error) &&
           fail(error, ERROR_DAMAGED,
                "%s: not a trace; give an OTF2 anchor file (NAME.otf2) or its folder, a Chrome "
                "trace (NAME.json) or a folder of them, a table of intervals (NAME.csv), or a "
                "folder of call streams",
                path);
}

View *source_open(const char *path, bool salvage, GError **error)
{
    g_autoptr(View) view = check_trace(path, error) ? format_of(path)->open(path, error) : NULL;
    if (!view)
        return NULL;
    view->salvaging = salvage;
    view->deferred |= salvage;
    return view->deferred || view_define(view, error) ? g_steal_pointer(&view) : NULL;
}
