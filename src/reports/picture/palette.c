#include "reports/picture/palette.h"

enum { MOST_SHADES = 6, LEAST_SHARE = 200 /* one part in so many earns a colour of its own */ };

/* A hue for each kind of work, with a pale shade for the routines that have none of their own. */
static const struct {
    const char *all, *others, *pale, *shades[MOST_SHADES + 1];
} families[WORK_NONE] = {
    [WORK_APPLICATION] = {"application",
                          "other application",
                          "#b7cfe6",
                          {"#2f6db3", "#56b4d8", "#173f73", "#1b8a99", "#7f96e0", "#64798c"}},
    [WORK_MPI] = {"MPI",
                  "other MPI",
                  "#f6c0ad",
                  {"#d6402b", "#f59331", "#8c1c1c", "#ee7f93", "#b3601f"}},
    [WORK_THREADING] = {"thread waits",
                        "other thread waits",
                        "#dcc6ea",
                        {"#8a4bb0", "#c569c2", "#552a80", "#a8327f"}},
    [WORK_GPU] = {"accelerator",
                  "other accelerator",
                  "#b9dfb0",
                  {"#2e9147", "#8cc63f", "#15552b", "#4fc99a", "#6b8a1e"}},
    [WORK_IO] = {"I/O", "other I/O", "#f3e6a6", {"#e3bd12", "#8f7a14"}},
};

Colour palette_others(Work work)
{
    return (Colour){families[work].others, families[work].pale, 0, OUTSIDE};
}

/* The mean and the max over locations, so that what only one of many does has a colour too. */
static Sum weight_of(const Profile *profile, uint32_t routine)
{
    const Spread *spread = &profile->routines.at[routine].by_location;
    return spread->sum + (Sum)spread->max * profile->callers / 4;
}

static int compare_weights(const void *a, const void *b, void *profile)
{
    return ORDER(weight_of(profile, *(const uint32_t *)b),
                 weight_of(profile, *(const uint32_t *)a));
}

static void add_family(Palette *palette, const Profile *profile, const Routines *routines,
                       const Indices *order, Work work)
{
    const char *const *shade = families[work].shades;
    size_t others = 0;
    vec_each (entry, order) {
        const Routine *routine = &routines->all.at[*entry];
        if (routine->work != work)
            continue;
        if (*shade && weight_of(profile, *entry) * LEAST_SHARE >= profile->ticks) {
            vec_push(&palette->colours, {routine->name, *shade++, 0, *entry});
        } else if (!others++) {
            vec_push(&palette->colours, palette_others(work));
            if (shade == families[work].shades)
                vec_last(&palette->colours)->name = families[work].all;
        }
        vec_last(&palette->colours)->ticks += profile->routines.at[*entry].by_location.sum;
        palette->others[work] = palette->colour_of.at[*entry] =
            (uint8_t)(palette->colours.count - 1);
    }
}

static bool compute_palette(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                            GError **error)
{
    Palette *palette = result;
    const Profile *profile = view_profile(view, error);
    if (!profile)
        return false;
    auto_vec Indices order = {0};
    vec_append(&order, profile->order.at, profile->order.count);
    if (order.count)
        g_qsort_with_data(order.at, (int)order.count, sizeof *order.at, compare_weights,
                          (void *)profile);
    vec_push(&palette->colours, {0});
    vec_pad(&palette->colour_of, profile->routines.count);
    for (Work work = 0; work < WORK_NONE; work++)
        add_family(palette, profile, view_routines(view, NULL), &order, work);
    return true;
}

static void clear_palette(void *result)
{
    Palette *palette = result;
    vec_free(&palette->colours);
    vec_free(&palette->colour_of);
}

const Palette *view_palette(View *view, GError **error)
{
    static const Memo memo = {sizeof(Palette), compute_palette, clear_palette};
    return view_memo(view, &memo, error);
}
