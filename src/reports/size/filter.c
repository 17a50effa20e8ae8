/* filter.txt: a Score-P filter file against the cheap, frequent regions. */
#include "reports/size/advice.h"
#include "steps/shrink/rules.h"

enum { MOST_OFFERED = 20, NAME_COLUMNS = 48 };

static void append_rule(const Advice *advice, const RegionSize *region, const char *lead,
                        GString *text)
{
    size_t start = text->len;
    g_string_append_printf(text, "%sEXCLUDE ", lead);
    rules_append_name(text, region->name);
    g_string_append_printf(text, "%*s  # %s, %s call%s of %s\n",
                           (int)(NAME_COLUMNS - MIN(text->len - start, NAME_COLUMNS)), "",
                           show_percent((double)region->bytes, (double)advice->sizes->bytes).text,
                           show_count(region->calls).text, plural(region->calls),
                           show_mean(advice, region).text);
}

static void append_offers(const Advice *advice, GString *text)
{
    size_t offered = 0;
    vec_each (region, &advice->regions) {
        if (!(*region)->filterable || !*(*region)->name || advice_excludes(advice, *region))
            continue;
        if (!offered)
            g_string_append(text, "\n  # The largest of the others that can be filtered:\n");
        if (offered++ < MOST_OFFERED)
            append_rule(advice, *region, "  # ", text);
    }
}

static bool render(const Target *target, GString *text, GError **error)
{
    const Advice *advice = view_advice(target->view, error);
    if (!advice)
        return false;
    g_string_append_printf(text, "# Excludes %s region%s, and leaves about %s of %s.\n",
                           show_count(advice->advised).text, plural(advice->advised),
                           show_bytes((double)(advice->sizes->bytes - advice->saving)).text,
                           show_bytes((double)advice->sizes->bytes).text);
    g_string_append(text, "# The rule is " ADVICE_RULE ".\n"
                          "# To see the result, give a copy to froomfs as an input, and use the "
                          "step filter=NAME.\n"
                          "# To record with it, set SCOREP_FILTERING_FILE to its path.\n"
                          "SCOREP_REGION_NAMES_BEGIN\n");
    vec_each (region, &advice->regions)
        if (advice_excludes(advice, *region))
            append_rule(advice, *region, "  ", text);
    append_offers(advice, text);
    g_string_append(text, "SCOREP_REGION_NAMES_END\n");
    return true;
}

const FileClass filter_report = {
    .name = "filter.txt",
    .summary = "A Score-P filter file that removes the cheap, frequent regions.",
    .applies = has_regions,
    .render = render,
};
