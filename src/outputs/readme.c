/* A view's README: its chain, step by step, with what each step matched. */
#include "base/text.h"
#include "engine/views.h"
#include "outputs/archive.h"

static void append_notes(GString *text, const View *view)
{
    g_auto(GStrv) lines = g_strsplit(view->notes->str, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(text, "    %s\n", *line);
}

/* Gives the number of the view's step. */
static unsigned append_steps(GString *text, const View *view)
{
    unsigned number = view->input && !view->conceals ? append_steps(text, view->input) : 0;
    if (!view->input) {
        g_string_append(text, "\nSource: ");
        text_append_plain(text, view->label);
        g_string_append_c(text, '\n');
    } else if (view->label) {
        g_string_append_printf(text, "\nStep %u: ", ++number);
        text_append_plain(text, view->label);
        g_string_append_c(text, '\n');
    }
    append_notes(text, view);
    return number;
}

static bool render_readme(const Target *target, GString *text, GError **error G_GNUC_UNUSED)
{
    View *view = target->view;
    Ref ranks = layout_rank_count(view_layout(view)), locations = view_location_count(view);
    g_autoptr(GString) chain = g_string_new(NULL);
    view_spell_chain(view, chain);
    g_string_append(text, "An OTF2 archive made by froomfs. Open traces.otf2.\n\nChain: ");
    text_append_plain(text, chain->len ? chain->str : "source");
    g_string_append_printf(
        text, "\nIt has %s rank%s and %s location%s, and no snapshots or thumbnails.\n",
        show_count(ranks).text, plural(ranks), show_count(locations).text, plural(locations));
    append_steps(text, view);
    return true;
}

const FileClass view_readme_file = {.name = "README", .render = render_readme};
