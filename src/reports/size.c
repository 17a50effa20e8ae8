/* The reports size and filter: the event files' bytes by region, and which regions to filter. */
#include "analysis/filterable.h"
#include "analysis/sizes.h"
#include "reports/report.h"

enum { FEWEST_CALLS = 100, PARTS_OF_ALL = 10000, CALLS_PER_SECOND = 100000 };
#define FILTER_RULE "at least 100 calls and 0.01% of the bytes, and under 10 us a call"

static const TableClass regions = {
    "regions",
    COLUMNS({"region", CELL_TEXT, "region", COLUMN_KEY}, {"size_bytes", CELL_COUNT, "bytes"},
            {"share", CELL_SHARE, "share"}, {"calls", CELL_COUNT, "calls"},
            {"per_call_s", CELL_SECONDS, "per call"}, {"filter", CELL_TEXT, "filter"}),
    "By region, with the attributes, parameters and metrics of its calls:"};

static bool is_excluded(const View *view, const Sizes *sizes, const RegionSize *region)
{
    return region->filterable && *region->name && region->calls >= FEWEST_CALLS &&
           region->bytes >= sizes->bytes / PARTS_OF_ALL &&
           size_mean(region) * CALLS_PER_SECOND < (double)view->defs->resolution;
}

static int compare_names(const void *a, const void *b)
{
    const RegionSize *x = *(const RegionSize *const *)a, *y = *(const RegionSize *const *)b;
    int order = strcmp(x->name, y->name);
    return order ? order : ORDER(x, y);
}

static void say_answer(Report *report, const Sizes *sizes, uint64_t excluded, uint64_t saving)
{
    report_say(report, "The records of %s event%s take %s; the largest location has %s.",
               show_count(sizes->events).text, plural(sizes->events),
               show_bytes((double)sizes->bytes).text, show_bytes((double)sizes->largest).text);
    if (excluded)
        report_say(report,
                   "filter.txt excludes %s cheap and frequent region%s with %s of that, which "
                   "leaves about %s.",
                   show_count(excluded).text, plural(excluded),
                   show_percent((double)saving, (double)sizes->bytes).text,
                   show_bytes((double)(sizes->bytes - saving)).text);
    else
        report_say(report,
                   "No filterable region is cheap and frequent, so filter.txt excludes none.");
    g_autofree char *drop = sizes_advise_drop(sizes);
    if (drop)
        report_say(report, "%s.", drop);
}

static bool build(Report *report, View *view, GError **error G_GNUC_UNUSED)
{
    const Sizes *sizes = view_sizes(view, NULL);
    auto_vec VEC(const RegionSize *) used = {0};
    uint64_t rest = sizes->bytes, excluded = 0, saving = 0;
    vec_each (region, &sizes->regions)
        if (region->bytes)
            vec_push(&used, region);
    vec_sort(&used, compare_names);
    vec_each (item, &used) {
        const RegionSize *region = *item;
        bool goes = is_excluded(view, sizes, region);
        report_row(report, &regions, TEXT(region->name), NUMBER(region->bytes),
                   cell_ratio(region->bytes, sizes->bytes), NUMBER(region->calls),
                   region->ended ? TICKS(size_mean(region)) : UNKNOWN,
                   TEXT(goes                 ? "excluded"
                        : region->filterable ? "possible"
                                             : "no"));
        rest -= region->bytes;
        excluded += goes;
        saving += goes ? region->bytes : 0;
    }
    report_sort(report, &regions, "size_bytes");
    if (rest)
        report_row(report, &regions, TEXT("(records of no call)"), NUMBER(rest),
                   cell_ratio(rest, sizes->bytes), UNKNOWN, UNKNOWN, TEXT("no"));
    report_fact(report, "events", CELL_COUNT, NULL, NUMBER(sizes->events));
    report_fact(report, "size_bytes", CELL_BYTES, NULL, NUMBER(sizes->bytes));
    report_fact(report, "excluded_regions", CELL_COUNT, NULL, NUMBER(excluded));
    report_fact(report, "filtered_bytes", CELL_BYTES, NULL, NUMBER(sizes->bytes - saving));
    say_answer(report, sizes, excluded, saving);
    return true;
}

/* Gives how many rows have this verdict; only the first `most` are written. */
static size_t append_rules(const ReportTable *table, const char *verdict, const char *lead,
                           size_t most, GString *text)
{
    enum { NAME_COLUMNS = 48 };
    size_t count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const char *name = table_value(table, row, "region").text;
        if (!*name || !g_str_equal(table_value(table, row, "filter").text, verdict) ||
            count++ >= most)
            continue;
        size_t start = text->len;
        uint64_t calls = (uint64_t)table_value(table, row, "calls").number;
        double each = table_value(table, row, "per_call_s").number;
        g_string_append_printf(text, "%sEXCLUDE ", lead);
        filter_append_name(text, name);
        g_string_append_printf(text, "%*s  # %s, %s call%s of %s\n",
                               (int)(NAME_COLUMNS - MIN(text->len - start, NAME_COLUMNS)), "",
                               show_percent(table_value(table, row, "share").number, 1).text,
                               show_count(calls).text, plural(calls),
                               isnan(each) ? "-" : show_seconds(each).text);
    }
    return count;
}

/* A Score-P filter file. */
static void render_filter(const Report *report, GString *text)
{
    enum { MOST_OFFERED = 20 };
    const ReportTable *table = report_table(report, "regions");
    uint64_t excluded = (uint64_t)report_find_fact(report, "excluded_regions")->number;
    vec_each (warning, &report->warnings) {
        text_append_plain(g_string_append(text, "# Warning: "), *warning);
        g_string_append_c(text, '\n');
    }
    g_string_append_printf(text, "# Excludes %s region%s, and leaves about %s of %s.\n",
                           show_count(excluded).text, plural(excluded),
                           show_bytes(report_find_fact(report, "filtered_bytes")->number).text,
                           show_bytes(report_find_fact(report, "size_bytes")->number).text);
    g_string_append(text, "# The rule is " FILTER_RULE ".\n"
                          "# To see the result, give a copy to froomfs as an input, and use the "
                          "step filter=NAME.\n"
                          "# To record with it, set SCOREP_FILTERING_FILE to its path.\n"
                          "SCOREP_REGION_NAMES_BEGIN\n");
    append_rules(table, "excluded", "  ", SIZE_MAX, text);
    if (append_rules(table, "possible", "", 0, text))
        g_string_append(text, "\n  # The largest of the others that can be filtered:\n");
    append_rules(table, "possible", "  # ", MOST_OFFERED, text);
    g_string_append(text, "SCOREP_REGION_NAMES_END\n");
}

static bool has_regions(View *view)
{
    return defs_count(view->defs, SPACE_REGION) > 0;
}

const ReportClass size_report = {
    .name = "size",
    .summary = "the bytes of the event files by region, and what a filter would save",
    .applies = has_regions,
    .analyses = ANALYSES(&size_analysis),
    .tables = TABLES(&regions),
    .build = build,
};

const ReportClass filter_report = {
    .name = "filter",
    .summary = "a Score-P filter file that removes the cheap, frequent regions",
    .applies = has_regions,
    .analyses = ANALYSES(&size_analysis),
    .tables = TABLES(&regions),
    .build = build,
    .render_text = render_filter,
};
