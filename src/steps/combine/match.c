/* match: calls of two regions become the ends of messages. */
#include "steps/combine/match.h"

#include "base/text.h"
#include "steps/combine/world.h"
#include "steps/params.h"

#include <otf2/otf2.h>

static bool choose_side(View *view, const Patterns *patterns, Side side, GError **error)
{
    CallMatching *matching = view->data;
    auto_vec Bytes chosen = {0};
    bool any = false;
    regions_choose(patterns, view->defs, &chosen);
    while (matching->sides.count < chosen.count)
        vec_push(&matching->sides, SIDE_NEITHER);
    for (size_t slot = region_slot(0); slot < chosen.count; slot++) {
        if (!chosen.at[slot])
            continue;
        if (matching->sides.at[slot] != SIDE_NEITHER)
            return fail(error, ERROR_INVALID, "a region is both SEND and RECEIVE; name two");
        matching->sides.at[slot] = side;
        any = true;
    }
    note_regions(view, side == SIDE_SEND ? "Sends in" : "Receives in", &chosen);
    return any || fail(error, ERROR_INVALID, "no region is %s; report/profile.txt lists them",
                       side == SIDE_SEND ? "SEND" : "RECEIVE");
}

/* Marks the definitions that are called `key`, and lists the first few names. */
static bool choose_named(const Defs *defs, Space space, const char *key, Bytes *chosen,
                         GString *names)
{
    enum { LONGEST_LIST = 300 };
    bool any = false;
    for (Ref ref = 0; ref < defs_count(defs, space); ref++) {
        vec_push(chosen, key && g_str_equal(defs_name(defs, space, ref), key));
        any |= *vec_last(chosen);
        if (names->len < LONGEST_LIST) {
            g_string_append(names, names->len ? ", " : "");
            text_append_plain(names, defs_name(defs, space, ref));
        }
    }
    return any;
}

static bool choose_key(View *view, const char *key, GError **error)
{
    CallMatching *matching = view->data;
    g_autoptr(GString) names = g_string_new(NULL);
    bool found = choose_named(view->defs, SPACE_PARAMETER, key, &matching->parameters, names);
    found |= choose_named(view->defs, SPACE_ATTRIBUTE, key, &matching->attributes, names);
    return found || !key ||
           fail(error, ERROR_INVALID, "no attribute or parameter is called \"%s\"; the view has %s",
                key, names->len ? names->str : "none");
}

static void define_world(Defs *defs, const Def *old, const Words *members)
{
    const uint64_t head[] = {defs_intern(defs, ""), OTF2_GROUP_TYPE_COMM_LOCATIONS,
                             OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE};
    const Def *world = group_make(defs, old ? old->words : head, members);
    for (Ref ref = 0; ref < defs_count(defs, SPACE_GROUP); ref++)
        if (defs_at(defs, SPACE_GROUP, ref) == old)
            defs_replace(defs, SPACE_GROUP, ref, world);
    if (!old)
        defs_append(defs, world);
}

/* A communicator of all processes, for these messages alone. */
static void define_comm(View *view)
{
    CallMatching *matching = view->data;
    const Layout *layout = view_layout(view->input);
    auto_vec Words members = {0};
    auto_vec Words places = {0};
    world_list(layout, &members);
    define_world(view->defs, layout->locations_of[OTF2_PARADIGM_MPI], &members);
    while (matching->ranks.count < layout->places.count)
        vec_push(&matching->ranks, NO_REF);
    for (size_t place = 0; place < members.count; place++) {
        Ref process = layout->places.at[members.at[place]].process;
        if (matching->ranks.at[process] != NO_REF)
            continue;
        for (Ref thread = process; thread != NO_REF; thread = layout->places.at[thread].next)
            matching->ranks.at[thread] = (Ref)places.count;
        vec_push(&places, place);
    }
    const uint64_t head[] = {defs_intern(view->defs, "matched calls"), OTF2_GROUP_TYPE_COMM_GROUP,
                             OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE};
    Ref group = defs_append(view->defs, group_make(view->defs, head, &places));
    matching->comm = defs_add(view->defs, DEF_COMM, head[DEF_NAME], group, NO_REF, 0);
}

static bool define(View *view, GError **error)
{
    const MatchConfig *config = view->config;
    if (!choose_side(view, &config->send, SIDE_SEND, error) ||
        !choose_side(view, &config->receive, SIDE_RECEIVE, error) ||
        !choose_key(view, config->key, error))
        return false;
    define_comm(view);
    return true;
}

static void clear(void *data)
{
    CallMatching *matching = data;
    vec_free(&matching->sides);
    vec_free(&matching->attributes);
    vec_free(&matching->parameters);
    vec_free(&matching->ranks);
}

static bool explain(View *view, GString *text, GError **error)
{
    const Matches *matches = matches_of(view, error);
    if (!matches)
        return false;
    uint64_t sends = 0, receives = 0;
    vec_each (location, &matches->locations) {
        sends += location->calls[SIDE_SEND];
        receives += location->calls[SIDE_RECEIVE];
    }
    sends -= matches->messages;
    receives -= matches->messages;
    g_string_append_printf(text, "Makes %s message%s. Left over: %s send%s and %s receive%s.\n",
                           show_count(matches->messages).text, plural(matches->messages),
                           show_count(sends).text, plural(sends), show_count(receives).text,
                           plural(receives));
    if (matches->early)
        g_string_append_printf(text, "Received before they are sent: %s; sync corrects that.\n",
                               show_count(matches->early).text);
    return true;
}

static bool open_location(Cursor *cursor, GError **error)
{
    const Matches *matches = matches_of(cursor->view, error);
    cursor->context = matches ? &matches->locations.at[cursor->location] : NULL;
    return matches != NULL;
}

/* Adds the records of the ends from `end` to `stop`; `first` is the ordinal of the batch. */
static void insert_records(Batch *batch, uint64_t first, const MessageEnd *end,
                           const MessageEnd *stop, Ref comm)
{
    auto_vec VEC(Event) events = {0};
    vec_reserve(&events, batch->events.count);
    vec_append(&events, batch->events.at, batch->events.count);
    batch->events.count = 0;
    size_t copied = 0;
    for (; end < stop; end++) {
        size_t before = (end->position + 1) / 2 - first;
        vec_append(&batch->events, events.at + copied, before - copied);
        copied = before;
        batch_emit(batch, end->side == SIDE_SEND ? EV_MPI_SEND : EV_MPI_RECV, end->time, end->peer,
                   comm, end->tag, 0);
    }
    vec_append(&batch->events, events.at + copied, events.count - copied);
}

static bool apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const LocationMatches *here = cursor->context;
    uint64_t last = cursor->input->tally.events, first = last - batch->events.count;
    size_t from = cursor->tally.added, to = vec_bisect(&here->ends, end, end->position < 2 * last);
    if (from < to)
        insert_records(batch, first, here->ends.at + from, here->ends.at + to,
                       ((const CallMatching *)cursor->view->data)->comm);
    cursor->tally.added = to;
    cursor->tally.unmatched = here->calls[SIDE_SEND] + here->calls[SIDE_RECEIVE] - here->ends.count;
    return true;
}

const StepClass match_step = {
    .name = "match",
    .usage = "match=SEND,RECEIVE[,by:KEY]",
    .example = "match=send,receive,by:id",
    .summary = "Turns the calls of two regions into messages. They pair by the value of the "
               "attribute or parameter KEY, and in time order among equals.",
    .params = (const Param[]){{NULL, &region_param, offsetof(MatchConfig, send), NULL},
                              {NULL, &region_param, offsetof(MatchConfig, receive), NULL},
                              {"by", &text_param, offsetof(MatchConfig, key), OPTIONAL},
                              {0}},
    .config_size = sizeof(MatchConfig),
    .view = {.data_size = sizeof(CallMatching),
             .clear = clear,
             .define = define,
             .explain = explain,
             .open = open_location,
             .apply = apply},
};
