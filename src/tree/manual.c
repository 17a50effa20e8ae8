/* The mount's README, written from the registries so that it cannot fall behind them. */
#include "base/text.h"
#include "reports/registry.h"
#include "steps/registry.h"
#include "tree/formats.h"
#include "tree/nodes.h"

static const char INTRODUCTION[] =
    "A path below view/ is a chain of steps, and each folder on it is an OTF2 archive:\n"
    "\n"
    "    view/nompi/traces.otf2                 open it in Vampir, ViTE or otf2-print\n"
    "    view/nompi/ranks=0/time=20%..40%/      steps are never listed; just name them\n"
    "    view/source/report/summary.txt         reports are files to cat\n"
    "\n"
    "If a path fails, the file \"errors\" says why. \"status\" shows the cache and running "
    "passes,\n"
    "and schema/ the fields of each kind of event. froomfs-steps(7) has the details.\n"
    "A file is made to tell its size, so du, or ls -l in traces/ or report/, can take long.\n"
    "\n"
    "TIME     a number with ns, us, ms, s, min, h, or % of the view's length\n"
    "LIST     0-3,8,16-\n"
    "REGIONS  globs on the name, re:REGEX, paradigm:mpi, role:barrier, file:GLOB, group:GLOB\n"
    "A list that starts with not: means everything else. In an argument, / is %2F and , is %2C.\n";

static void append_entry(GString *text, const char *title, const char *summary)
{
    g_string_append(text, "  ");
    text_append_plain(text, title);
    g_string_append_c(text, '\n');
    g_autofree char *plain = text_plain(summary ? summary : "");
    if (*plain)
        text_append_wrapped(text, plain, 6);
}

static void append_steps(GString *text)
{
    for (const StepFamily *const *family = step_families(); *family; family++) {
        if (*(*family)->steps)
            g_string_append_printf(text, "\nSTEPS: %s\n", (*family)->title);
        for (const StepClass *const *step = (*family)->steps; *step; step++) {
            if (step_find((*step)->name) != *step)
                continue;
            append_entry(text, (*step)->usage, (*step)->summary);
            g_string_append_printf(text, "      Example: %s\n", (*step)->example);
        }
    }
    g_string_append(text, "\nOUTPUTS, as the last step of a chain\n");
    for (const Folder *const *format = output_formats; *format; format++)
        append_entry(text, (*format)->name, (*format)->summary);
    g_string_append(text, "\nREPORTS, in report/ of any view that has something for them.\n"
                          "Each NAME.txt has a NAME.json, and its tables are in csv/. See "
                          "froomfs-reports(7).\n");
    for (const FileClass *const *report = report_folder.classes(); *report; report++)
        if ((*report)->summary)
            append_entry(text, (*report)->name, (*report)->summary);
}

void manual_write(Tree *tree, const char *name G_GNUC_UNUSED, GString *text)
{
    g_string_append(text, "froomfs " PACKAGE_VERSION " shows ");
    text_append_plain(text, tree->inputs->source->path);
    g_string_append_printf(text, "\n\n%s\nWhat tools write into a view's folder is kept below ",
                           INTRODUCTION);
    text_append_plain(text, tree->keep ? tree->keep : "--keep");
    g_string_append(text, "\n\nNAMED VIEWS, whose names can stand for a step; "
                          "\"ln -s CHAIN view/NAME\" adds one\n");
    g_autoptr(Catalog) catalog = tree_catalog(tree);
    vec_each (view, &catalog->views) {
        g_autofree char *title =
            g_strconcat(view->group ? view->group : "view", "/", view->name, NULL);
        g_autofree char *description = named_view_description(view);
        append_entry(text, title, description);
    }
    append_steps(text);
    g_string_append(text, "\nINPUTS\n");
    vec_each (input, &tree->inputs->others)
        append_entry(text, (*input)->name, (*input)->path);
    if (!tree->inputs->others.count)
        g_string_append(text,
                        "  None. Name further traces, CSV files and filter files when mounting.\n");
}
