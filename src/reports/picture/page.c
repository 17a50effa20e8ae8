/* index.html. */
#include "reports/picture/page.h"

#include "base/escape.h"
#include "engine/views.h"
#include "reports/picture/picture.h"
#include "reports/profile.h"
#include "reports/registry.h"

enum { MOST_REGIONS = 30 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 14px/1.45 sans-serif; color: #24292f; background: #fff; max-width: 1090px;\n"
    "  margin: 24px auto; padding: 0 16px }\n"
    "h1 { font-size: 22px; margin: 0 0 12px; overflow-wrap: anywhere }\n"
    "h2 { font-size: 17px; margin: 28px 0 6px; padding-bottom: 4px;\n"
    "  border-bottom: 1px solid #d0d7de }\n"
    "p { color: #57606a; margin: 6px 0 }\n"
    ".warning { color: #9a3412; font-weight: bold }\n"
    "svg { max-width: 100%; height: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 2px 12px; text-align: right; white-space: nowrap }\n"
    ".text { text-align: left; white-space: normal; overflow-wrap: anywhere }\n"
    "section tr:nth-child(even) { background: #f3f4f6 }\n"
    "section table { width: 100% }\n"
    "header tbody { display: flex; flex-wrap: wrap; gap: 8px 32px }\n"
    "header td { display: block; padding: 0 }\n"
    "header td:first-child { color: #57606a; font-size: 12px }\n"
    "</style>\n";

static void append_title(const View *view, const char *title, GString *text, const char *tag)
{
    g_autoptr(GString) chain = g_string_new(NULL);
    view_spell_chain(view, chain);
    g_string_append_printf(text, "<%s>%s%s", tag, title, chain->len ? ": " : "");
    escape_append_xml(text, chain->str);
    g_string_append_printf(text, "</%s>\n", tag);
}

void page_begin(const View *view, const char *title, GString *text)
{
    g_string_append(text, head);
    append_title(view, title, text, "title");
    g_string_append(text, "</head>\n<body>\n");
    append_title(view, title, text, "h1");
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

static bool render(const Target *target, GString *text, GError **error)
{
    View *view = target->view;
    const Report *summary = view_report(view, &summary_report, error);
    const Report *profile = summary ? view_report(view, &profile_report, error) : NULL;
    const Report *findings = profile ? view_report(view, report_named("findings"), error) : NULL;
    if (!findings)
        return false;
    page_begin(view, "Trace report", text);
    g_string_append(text, "<header>\n");
    render_html_sentences(&findings->warnings, "warning", text);
    render_html_sentences(&findings->summary, "answer", text);
    render_html_facts(summary, text);
    g_string_append(text, "</header>\n<h2>Timeline</h2>\n");
    if (!picture_append_timeline(view, text, error))
        return false;
    append_profile(profile, text);
    if (!append_matrix(view, text, error))
        return false;
    page_end(text);
    return true;
}

const FileClass index_page = {
    .name = "index.html",
    .summary = "one page with the findings, the timeline, the profile and the communication matrix",
    .render = render,
};
