#include "trace/tau_regions.h"

#include "trace/names.h"

#include <otf2/otf2.h>

static const char PLACE_BEGIN[] = " [{", FILE_END[] = "} {";

/* Where " [{FILE} {LINE...}]" begins, if the name ends so; or NULL. */
static const char *find_place(const char *name)
{
    const char *place = g_strrstr(name, PLACE_BEGIN), *end = place ? g_strrstr(place, "}]") : NULL;
    return end && place > name && strstr(place, FILE_END) && !end[2 + strspn(end + 2, " ")] ? place
                                                                                            : NULL;
}

size_t tau_name_length(const char *name)
{
    const char *place = find_place(name);
    size_t length = place ? (size_t)(place - name) : strlen(name);
    while (length > 1 && name[length - 1] == ' ')
        length--;
    return length;
}

static bool lacks_file(const Defs *defs, Ref region)
{
    return !*defs_string(defs, defs_word(defs, SPACE_REGION, region, REGION_FILE));
}

static bool is_of_tau(const Defs *defs)
{
    for (Ref region = 0; region < defs_count(defs, SPACE_REGION); region++) {
        const char *name = defs_name(defs, SPACE_REGION, region);
        if (lacks_file(defs, region) &&
            (find_place(name) || g_str_has_prefix(name, ".TAU application")))
            return true;
    }
    return g_str_equal(defs->creator, "TAU");
}

static uint32_t parse_line(const char *digits)
{
    return (uint32_t)MIN(g_ascii_strtoull(digits, NULL, 10), UINT32_MAX);
}

static void take_place(Defs *defs, Def *region, const char *place)
{
    const char *file = place + strlen(PLACE_BEGIN), *lines = g_strrstr(place, FILE_END);
    const char *last_line = strstr(lines, "}-{");
    g_autofree char *path = g_strndup(file, (size_t)(lines - file));
    region->words[REGION_FILE] = defs_intern(defs, path);
    region->words[REGION_BEGIN_LINE] = parse_line(lines + strlen(FILE_END));
    region->words[REGION_END_LINE] = last_line ? parse_line(last_line + strlen("}-{")) : 0;
}

/* TAU takes a paradigm whose name occurs anywhere, as "mpi" does in "compile" or "openmpi/". */
static bool is_misjudged(uint64_t paradigm, const char *name, bool had_place)
{
    if (paradigm == OTF2_PARADIGM_MPI)
        return !g_str_has_prefix(name, "MPI_") && !g_str_has_prefix(name, "MPI ") &&
               !name_is_mpi_routine(name);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return had_place && paradigm > OTF2_PARADIGM_COMPILER &&
           !strstr(lower, name_of(paradigm_names, paradigm));
}

void tau_split_regions(Defs *defs)
{
    if (!is_of_tau(defs))
        return;
    for (Ref ref = 0; ref < defs_count(defs, SPACE_REGION); ref++) {
        if (!lacks_file(defs, ref))
            continue;
        const char *written = defs_name(defs, SPACE_REGION, ref), *place = find_place(written);
        g_autofree char *name = g_strndup(written, tau_name_length(written));
        Def *region = defs_edit(defs, SPACE_REGION, ref);
        if (place)
            take_place(defs, region, place);
        if (is_misjudged(region->words[REGION_PARADIGM], name, place != NULL))
            region->words[REGION_PARADIGM] = OTF2_PARADIGM_USER;
        if (!g_str_equal(name, written))
            region->words[DEF_NAME] = defs_intern(defs, name);
    }
}
