/* index.html: a fixed picture and tables, which the script in page/ replaces by live ones. */
#include "reports/picture/page.h"

#include "analysis/census.h"
#include "analysis/samples.h"
#include "base/escape.h"
#include "engine/views.h"
#include "reports/picture/data.h"
#include "reports/picture/palette.h"
#include "reports/picture/picture.h"
#include "reports/profile.h"
#include "reports/registry.h"

enum { MOST_REGIONS = 30, LARGEST_PAGE = 1990000 };
/*
 * The findings, the overlays and the call tree take several times as long as the rest. For a view
 * with more events than this, index.html loads them afterwards from its mount.
 */
enum { MOST_EVENTS_AT_ONCE = 8000000 };

/* The files of page/, which the build joins. */
extern const unsigned char page_script[], page_style[];

static void append_title(const View *view, const char *title, GString *text, const char *tag)
{
    g_autoptr(GString) chain = g_string_new(NULL);
    view_spell_chain(view, chain);
    g_string_append_printf(text, "<%s>%s%s", tag, title, chain->len ? ": " : "");
    escape_append_xml(text, chain->str);
    g_string_append_printf(text, "</%s>\n", tag);
}

/* `scripts` are the sources that the page may run. */
static void append_head(const View *view, const char *title, const char *scripts, GString *text)
{
    g_string_append_printf(
        text,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src %s\">\n<style>\n%s</style>\n",
        scripts, (const char *)page_style);
    append_title(view, title, text, "title");
    g_string_append(text, "</head>\n<body>\n");
    append_title(view, title, text, "h1");
}

void page_begin(const View *view, const char *title, GString *text)
{
    append_head(view, title, "'none'", text);
}

void page_end(GString *text)
{
    g_string_append(text, "</body>\n</html>\n");
}

static void append_profile(const Report *profile, GString *text)
{
    const ReportTable *regions = report_table(profile, "regions");
    if (!regions->rows)
        return;
    g_string_append(text, "<section>\n<h2>Profile</h2>\n");
    render_html_sentences(&profile->notes, "note", text);
    if (render_html_table(profile, regions, MOST_REGIONS, text))
        g_string_append_printf(
            text, "<p>These are the first %d of %s regions; profile.txt has all.</p>\n",
            MOST_REGIONS, show_count(regions->rows).text);
    g_string_append(text, "</section>\n");
}

static bool append_matrix(View *view, GString *text, GError **error)
{
    if (!view_has_mpi(view))
        return true;
    const CommVolumes *messages = view_volumes(view, error);
    if (messages && messages->pairs.rows.count) {
        g_string_append(text, "<h2>Communication matrix</h2>\n<p>Bytes sent point to point. Rest "
                              "the pointer on a cell for its figures.</p>\n");
        picture_append_matrix(view, messages, text);
    }
    return messages != NULL;
}

static char *allow_own_script(void)
{
    uint8_t digest[32];
    size_t size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, page_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    return g_strdup_printf("'self' file: 'sha256-%s'", hash);
}

/* What holds for all windows. */
static bool data_view(PageData *data, GError **error)
{
    const Palette *palette = view_palette(data->view, error);
    if (!palette)
        return false;
    data_key(data, "resolution");
    data_count(data, data->view->defs->resolution);
    data_key(data, "ranks");
    data_count(data, layout_rank_count(view_layout(data->view)));
    data_key(data, "routineCount");
    data_count(data, view_routines(data->view, NULL)->all.count);
    data_open(data, "others", '[');
    for (Work work = 0; work < WORK_NONE; work++) {
        data_open(data, NULL, '[');
        data_text(data, palette_others(work).name);
        data_text(data, palette_others(work).rgb);
        data_close(data, ']');
    }
    data_close(data, ']');
    data_open(data, "colours", '[');
    vec_each (colour, &palette->colours) {
        if (colour->routine == OUTSIDE)
            continue;
        data_open(data, NULL, '[');
        data_routine(data, colour->routine);
        data_text(data, colour->rgb);
        data_close(data, ']');
    }
    data_close(data, ']');
    return true;
}

static size_t room_in(const GString *text)
{
    return LARGEST_PAGE - MIN(text->len + strlen((const char *)page_script), LARGEST_PAGE);
}

static bool append_data(const Target *target, bool is_whole, GString *text, GError **error)
{
    static const PagePart first[] = {{"view", data_view}, {"timeline", data_timeline, true}, {0}};
    static const PagePart all[] = {{"view", data_view},
                                   {"findings", data_findings},
                                   {"timeline", data_timeline, true},
                                   {"tables", data_tables, true},
                                   {"overlays", data_overlays, true},
                                   {0}};
    View *view = target->view;
    /* Windows take the index, and so one more pass, which the folder of reports is spared. */
    if (target->class != &standalone_page)
        return data_embed(view, "", is_whole ? all : first, room_in(text), text, error);
    size_t reserved = findings_count_windows(view) ? room_in(text) / 4 : 0;
    return data_embed(view, "", all, room_in(text) - reserved, text, error) &&
           findings_embed_windows(view, room_in(text), text, error);
}

static bool append_header(View *view, bool is_whole, GString *text, GError **error)
{
    const Report *summary = view_report(view, &summary_report, error);
    const Report *answer =
        summary && is_whole ? view_report(view, report_named("findings"), error) : summary;
    if (!answer)
        return false;
    g_string_append(text, "<header>\n<div id=\"findings\">\n");
    render_html_sentences(&answer->warnings, "warning", text);
    if (is_whole)
        render_html_sentences(&answer->summary, "answer", text);
    else
        g_string_append(
            text, "<p>So large a trace has its findings in findings.txt, and in the page that "
                  "<code>froomfs export</code> writes.</p>\n");
    g_string_append(text, "</div>\n");
    render_html_facts(summary, text);
    g_string_append(text, "</header>\n");
    return true;
}

static bool render(const Target *target, GString *text, GError **error)
{
    View *view = target->view;
    const Report *profile =
        picture_analyse(view, ANALYSES(&census_analysis, &sample_analysis, &comm_analysis), error)
            ? view_report(view, &profile_report, error)
            : NULL;
    if (!profile)
        return false;
    bool is_whole =
        target->class != &index_page || view_census(view, NULL)->all.events <= MOST_EVENTS_AT_ONCE;
    g_autofree char *scripts = allow_own_script();
    append_head(view, "Trace report", scripts, text);
    if (!append_header(view, is_whole, text, error))
        return false;
    g_string_append(text, "<main>\n<h2>Timeline</h2>\n");
    if (!picture_append_timeline(view, text, error))
        return false;
    append_profile(profile, text);
    if (!append_matrix(view, text, error))
        return false;
    g_string_append(text, "</main>\n");
    if (!append_data(target, is_whole, text, error))
        return false;
    g_string_append_printf(text, "<script>%s</script>\n", (const char *)page_script);
    page_end(text);
    return true;
}

const FileClass standalone_page = {.name = "standalone.html", .render = render};

static const FileClass exported_page = {.name = "index.html", .render = render};

const FileClass index_page = {
    .name = "index.html",
    .summary = "a page to work in: the findings, a timeline that zooms, and its tables",
    .render = render,
    .exported = &exported_page,
};
