/* size.txt: the bytes of the event files, by region. */
#include "reports/grid.h"
#include "reports/size/advice.h"

static void append_answer(const Advice *advice, GString *text)
{
    const Sizes *sizes = advice->sizes;
    report_say(text, "The records of %s event%s take %s; the largest location has %s.",
               show_count(sizes->events).text, plural(sizes->events),
               show_bytes((double)sizes->bytes).text, show_bytes((double)sizes->largest).text);
    if (advice->advised)
        report_say(text,
                   "filter.txt excludes %s cheap and frequent region%s with %s of that, which "
                   "leaves about %s.",
                   show_count(advice->advised).text, plural(advice->advised),
                   show_percent((double)advice->saving, (double)sizes->bytes).text,
                   show_bytes((double)(sizes->bytes - advice->saving)).text);
    else
        report_say(text,
                   "No filterable region is cheap and frequent, so filter.txt excludes none.");
    g_autofree char *drop = sizes_advise_drop(sizes);
    if (drop)
        report_say(text, "%s.", drop);
}

static const char *verdict(const Advice *advice, const RegionSize *region)
{
    if (advice_excludes(advice, region))
        return "excluded";
    return region->filterable ? "possible" : "no";
}

static bool render(const Target *target, GString *text, GError **error)
{
    const Advice *advice = view_advice(target->view, error);
    if (!advice)
        return false;
    double total = (double)advice->sizes->bytes;
    uint64_t rest = advice->sizes->bytes;
    g_autoptr(Grid) grid = grid_new("<region", "bytes", "share", "calls", "per call", "filter");
    vec_each (item, &advice->regions) {
        const RegionSize *region = *item;
        grid_row(grid, region->name, show_count(region->bytes).text,
                 show_percent((double)region->bytes, total).text, show_count(region->calls).text,
                 show_mean(advice, region).text, verdict(advice, region));
        rest -= region->bytes;
    }
    if (rest)
        grid_row(grid, "(records of no call)", show_count(rest).text,
                 show_percent((double)rest, total).text);
    append_answer(advice, text);
    grid_append_section(grid, text,
                        "By region, with the attributes, parameters and samples of its calls:");
    return true;
}

const FileClass size_report = {
    .name = "size.txt",
    .summary = "The bytes of the event files by region, and what a filter would save.",
    .applies = has_regions,
    .render = render,
};
