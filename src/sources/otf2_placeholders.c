/* Definitions for the ids that a salvaged archive uses and does not define. */
#include "base/text.h"
#include "sources/otf2.h"
#include "trace/normalize_defs.h"

#include <inttypes.h>

static const Def *find_mpi_locations(const Defs *defs)
{
    vec_each (group, &defs->spaces[SPACE_GROUP])
        if ((*group)->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_LOCATIONS &&
            (*group)->words[GROUP_PARADIGM] == OTF2_PARADIGM_MPI)
            return *group;
    return NULL;
}

/* Where no group says what ranks mean, they are the low location ids. Any location fills a gap. */
static const Def *add_locations_by_id(Placeholders *placeholders, Ref name)
{
    enum { IDS_PER_LOCATION = 4 };
    Defs *defs = placeholders->defs;
    auto_vec Words words = {0};
    vec_pad(&words, GROUP_MEMBERS);
    words.at[DEF_NAME] = name;
    words.at[GROUP_TYPE] = OTF2_GROUP_TYPE_COMM_LOCATIONS;
    for (Ref location = 0; location < defs_count(defs, SPACE_LOCATION); location++) {
        uint64_t id = defs_word(defs, SPACE_LOCATION, location, LOCATION_ID);
        if (id / IDS_PER_LOCATION < defs_count(defs, SPACE_LOCATION)) {
            vec_pad(&words, GROUP_MEMBERS + id + 1);
            words.at[GROUP_MEMBERS + id] = location;
        }
    }
    Def *group = defs_make(defs, DEF_GROUP, words.at, words.count);
    defs_append(defs, group);
    return group;
}

/* A lost group is taken to hold every rank: then those messages stay whose two ends agree. */
static Ref everyone(Placeholders *placeholders)
{
    if (!placeholders->everyone) {
        Defs *defs = placeholders->defs;
        Ref name = defs_intern(defs, "(undefined group)");
        const Def *locations = find_mpi_locations(defs);
        Ref group = defs_add_ranks_of(defs, locations ? locations
                                                      : add_locations_by_id(placeholders, name));
        defs_edit(defs, SPACE_GROUP, group)->words[DEF_NAME] = name;
        placeholders->everyone = group + 1;
    }
    return placeholders->everyone - 1;
}

static Ref add_metric(Defs *defs, const char *name, const Bytes *types)
{
    Def *class = defs_make(defs, DEF_METRIC_CLASS, NULL, CLASS_MEMBERS + types->count);
    class->words[CLASS_OCCURRENCE] = OTF2_METRIC_ASYNCHRONOUS;
    for (size_t i = 0; i < types->count; i++) {
        g_autofree char *numbered = g_strdup_printf("%s %zu", name, i + 1);
        Ref ref = defs_add_placeholder(defs, SPACE_MEMBER, types->count > 1 ? numbered : name);
        Def *member = defs_edit(defs, SPACE_MEMBER, ref);
        member->words[MEMBER_MODE] = OTF2_METRIC_ABSOLUTE_POINT;
        member->words[MEMBER_VALUE_TYPE] = types->at[i];
        class->words[CLASS_MEMBERS + i] = ref;
    }
    return defs_append(defs, class);
}

static Ref add_named(Placeholders *placeholders, Space space, uint64_t id, const char *name,
                     const Bytes *types)
{
    Defs *defs = placeholders->defs;
    Ref label = defs_intern(defs, name);
    bool typed = types && types->count;
    switch (space) {
    case SPACE_STRING:
        return label;
    case SPACE_GROUP:
        return everyone(placeholders);
    case SPACE_COMM:
        return defs_add(defs, DEF_COMM, label, everyone(placeholders), NO_REF, 0);
    case SPACE_WINDOW:
        return defs_add(defs, DEF_WINDOW, label,
                        add_named(placeholders, SPACE_COMM, id, name, NULL), 0);
    case SPACE_LOCATION:
        return defs_add(defs, DEF_LOCATION, label, OTF2_LOCATION_TYPE_UNKNOWN,
                        defs_add_placeholder(defs, SPACE_PROCESS, name), id);
    case SPACE_CONTEXT:
        return defs_add(defs, DEF_CONTEXT, defs_add_placeholder(defs, SPACE_REGION, name), NO_REF,
                        NO_REF);
    case SPACE_ATTRIBUTE:
        return defs_add(defs, DEF_ATTRIBUTE, label, label, typed ? *types->at : OTF2_TYPE_UINT64);
    case SPACE_PARAMETER:
        return defs_add(defs, DEF_PARAMETER, label, typed ? *types->at : 0);
    default:
        return space == SPACE_METRIC && typed ? add_metric(defs, name, types)
                                              : defs_add_placeholder(defs, space, name);
    }
}

Ref placeholders_add(Placeholders *placeholders, Space space, uint64_t id, const Bytes *types)
{
    bool lost = space != SPACE_LOCATION && id >= LOST_ID;
    g_autofree char *name = g_strdup_printf("(%s %s %" PRIu64 ")", lost ? "unmapped" : "undefined",
                                            space_name(space), lost ? id - LOST_ID : id);
    Ref ref = add_named(placeholders, space, id, name, types);
    idmap_set(&placeholders->ids->spaces[space], id, ref);
    placeholders->counts[space]++;
    return ref;
}

void placeholders_note(const Placeholders *placeholders, View *view, const char *users)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (Space space = 0; space < SPACE_COUNT; space++)
        if (placeholders->counts[space])
            g_string_append_printf(list, "%s%s %s%s", list->len ? ", " : "",
                                   show_count(placeholders->counts[space]).text, space_name(space),
                                   plural(placeholders->counts[space]));
    if (list->len)
        view_note(view, "Placeholders stand for what %s refer to and miss: %s.", users, list->str);
}
