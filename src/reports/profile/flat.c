/* profile.txt and profile.csv. */
#include "base/escape.h"
#include "reports/profile/census.h"
#include "reports/profile/profile.h"
#include "trace/names.h"

#include <inttypes.h>

Grid *profile_grid(View *view, const Profile *profile, bool (*wanted)(const Routine *),
                   size_t limit)
{
    Grid *grid =
        grid_new("<region", "calls", "inclusive", "exclusive", "share", "least", "mean", "most");
    for (size_t i = 0; i < profile->order.count && limit; i++) {
        const Cost *cost = profile->order.at[i];
        const Spread *own = &cost->exclusive;
        if (wanted && !wanted(cost->routine))
            continue;
        limit--;
        grid_row(grid, cost->routine->name, show_count(cost->calls).text,
                 show_ticks(view, cost->inclusive).text, show_ticks(view, own->sum).text,
                 show_percent(own->sum, profile->ticks).text, show_ticks(view, own->least).text,
                 show_ticks(view, spread_mean(own)).text, show_ticks(view, own->most).text);
    }
    return grid;
}

static void append_costs(View *view, const Profile *profile, GString *text)
{
    if (!profile->calls) {
        report_say(text, "This view has no calls.");
        return;
    }
    const Cost *top = profile->order.at[0];
    g_autofree char *name = short_name(top->routine->name);
    report_say(text, "%s takes the most time: %s.", name,
               show_percent(top->exclusive.sum, profile->ticks).text);
    report_say(text, "In all, %s in %s call%s on %s location%s.",
               show_ticks(view, profile->ticks).text, show_count(profile->calls).text,
               plural(profile->calls), show_count(profile->callers).text, plural(profile->callers));
    g_autoptr(Grid) grid = profile_grid(view, profile, NULL, SIZE_MAX);
    g_string_append_c(text, '\n');
    grid_append(grid, text);
    g_string_append_c(text, '\n');
    report_say(text, "Times are summed over locations, and a recursion counts once in inclusive "
                     "time. Least, mean and most are the exclusive time on the locations that call "
                     "the region.");
}

static void append_samples(const Routines *routines, const Sizes *census, GString *text)
{
    g_auto(Table) by_routine = {0};
    table_each (entry, &census->samples)
        table_add(&by_routine, (Key){routines->of_slot.at[entry->key.a], 0}, entry->value);
    auto_vec Ranking ranking = {0};
    table_each (entry, &by_routine)
        vec_push(&ranking, {entry->value, entry->key.a});
    ranking_sort(&ranking);
    g_autoptr(Grid) grid = grid_new("<region", "samples", "share");
    vec_each (ranked, &ranking)
        grid_row(
            grid, routines->all.at[ranked->index].name, show_count((uint64_t)ranked->weight).text,
            show_percent(ranked->weight, census->kinds[EV_CALLING_CONTEXT_SAMPLE].events).text);
    grid_append_section(grid, text, "Samples, by the region that they interrupted");
}

static bool render_text(const Target *target, GString *text, GError **error)
{
    View *view = target->view;
    const Sizes *census = NULL;
    if (defs_count(view->defs, SPACE_CONTEXT) && !(census = view_census(view, error)))
        return false;
    const Profile *profile = view_profile(view, error);
    if (!profile)
        return false;
    append_costs(view, profile, text);
    if (census)
        append_samples(view_routines(view, NULL), census, text);
    return true;
}

/* A cell of seconds, to the nanosecond. */
static void append_seconds(GString *text, Sum ticks, Sum per_second)
{
    enum { BILLION = 1000000000 };
    Sum nanoseconds = sum_nanoseconds(ticks, per_second);
    g_string_append_printf(text, ",%s.%09u", show_sum(nanoseconds / BILLION).text,
                           (unsigned)(nanoseconds % BILLION));
}

static bool render_csv(const Target *target, GString *text, GError **error)
{
    const Profile *profile = view_profile(target->view, error);
    if (!profile)
        return false;
    const Defs *defs = target->view->defs;
    g_string_append(text, "region,paradigm,calls,inclusive_s,exclusive_s,locations,"
                          "exclusive_min_s,exclusive_mean_s,exclusive_max_s,max_location\n");
    vec_each (entry, &profile->order) {
        const Cost *cost = *entry;
        const Spread *own = &cost->exclusive;
        escape_append_csv(text, cost->routine->name);
        g_string_append_printf(text, ",%s,%" PRIu64,
                               name_of(paradigm_names, cost->routine->paradigm), cost->calls);
        append_seconds(text, cost->inclusive, defs->resolution);
        append_seconds(text, own->sum, defs->resolution);
        g_string_append_printf(text, ",%u", own->count);
        append_seconds(text, own->least, defs->resolution);
        append_seconds(text, own->sum, (Sum)defs->resolution * own->count);
        append_seconds(text, own->most, defs->resolution);
        g_string_append_printf(text, ",%" PRIu64 "\n",
                               defs_word(defs, SPACE_LOCATION, own->most_at, LOCATION_ID));
    }
    return true;
}

const FileClass profile_report = {
    .name = "profile.txt",
    .summary = "calls and time by region, and their spread over locations",
    .render = render_text,
};

const FileClass profile_csv = {
    .name = "profile.csv",
    .summary = "the profile for spreadsheets and scripts",
    .render = render_csv,
};
