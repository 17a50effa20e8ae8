/* summary.txt. */
#include "reports/profile/census.h"
#include "reports/profile/profile.h"
#include "trace/names.h"

#include <otf2/otf2.h>

static void add_date(Grid *grid, uint64_t nanoseconds)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)(nanoseconds / 1000000000));
    g_autofree char *shown = g_date_time_format(date, "%F %T UTC");
    grid_row(grid, "start", shown);
}

static void add_locations(Grid *grid, const View *view)
{
    static const char *const nouns[] = {"other location", "CPU thread", "accelerator stream",
                                        "metric location"};
    uint64_t counts[G_N_ELEMENTS(nouns)] = {0};
    for (Ref location = 0; location < view_location_count(view); location++) {
        uint64_t type = defs_word(view->defs, SPACE_LOCATION, location, LOCATION_TYPE);
        counts[type < G_N_ELEMENTS(nouns) ? type : OTF2_LOCATION_TYPE_UNKNOWN]++;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t type = 0; type < G_N_ELEMENTS(nouns); type++)
        if (counts[type])
            g_string_append_printf(list, "%s%s %s%s", list->len ? ", " : "",
                                   show_count(counts[type]).text, nouns[type],
                                   plural(counts[type]));
    grid_row(grid, "locations", list->len ? list->str : "0");
}

Grid *summary_grid(View *view, GError **error)
{
    const Sizes *census = view_census(view, error);
    const Profile *profile = census ? view_profile(view, error) : NULL;
    const Timing *timing = profile ? view_timing(view, error) : NULL;
    if (!timing)
        return NULL;
    Grid *grid = grid_new("<", "<");
    grid_row(grid, "producer", *view->defs->creator ? view->defs->creator : "not recorded");
    if (*view->defs->machine)
        grid_row(grid, "machine", view->defs->machine);
    if (timing->date != NO_DATE)
        add_date(grid, timing->date);
    grid_row(grid, "length", show_ticks(view, timing->end - timing->start).text);
    grid_row(grid, "processes", show_count(layout_rank_count(view_layout(view))).text);
    add_locations(grid, view);
    grid_row(grid, "events", show_count(census->events).text);
    grid_row(grid, "bytes", show_bytes(census->bytes).text);
    grid_row(grid, "calls", show_count(profile->calls).text);
    grid_row(grid, "regions called", show_count(profile->order.count).text);
    return grid;
}

static void append_paradigms(const View *view, const Profile *profile, GString *text)
{
    uint64_t calls[UINT8_MAX + 1] = {0};
    Sum ticks[UINT8_MAX + 1] = {0};
    vec_each (cost, &profile->costs) {
        calls[cost->routine->paradigm] += cost->calls;
        ticks[cost->routine->paradigm] += cost->exclusive.sum;
    }
    auto_vec Ranking ranking = {0};
    for (size_t paradigm = 0; paradigm <= UINT8_MAX; paradigm++)
        if (calls[paradigm])
            vec_push(&ranking, {ticks[paradigm], paradigm});
    ranking_sort(&ranking);
    g_autoptr(Grid) grid = grid_new("<paradigm", "calls", "time", "share");
    vec_each (ranked, &ranking)
        grid_row(grid, name_of(paradigm_names, ranked->index),
                 show_count(calls[ranked->index]).text, show_ticks(view, ranked->weight).text,
                 show_percent(ranked->weight, profile->ticks).text);
    grid_append_section(grid, text, "Exclusive time by paradigm, summed over locations");
}

static void append_kinds(const Sizes *census, GString *text)
{
    auto_vec Ranking ranking = {0};
    for (size_t kind = 0; kind < EV_LIMIT; kind++)
        if (census->kinds[kind].events)
            vec_push(&ranking, {census->kinds[kind].bytes, kind});
    ranking_sort(&ranking);
    g_autoptr(Grid) grid = grid_new("<kind", "events", "bytes", "share");
    vec_each (ranked, &ranking)
        grid_row(grid, event_kinds[ranked->index].schema.name,
                 show_count(census->kinds[ranked->index].events).text,
                 show_bytes(ranked->weight).text, show_percent(ranked->weight, census->bytes).text);
    grid_append_section(grid, text, "Events by kind; bytes include timestamps and attributes");
}

static bool render(const Target *target, GString *text, GError **error)
{
    g_autoptr(Grid) facts = summary_grid(target->view, error);
    if (!facts)
        return false;
    grid_append(facts, text);
    append_paradigms(target->view, view_profile(target->view, NULL), text);
    append_kinds(view_census(target->view, NULL), text);
    return true;
}

const FileClass summary_report = {
    .name = "summary.txt",
    .summary = "producer, length, processes, events by kind, time by paradigm",
    .render = render,
};
