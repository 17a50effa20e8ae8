/* Finding the calls that send and receive, and deciding which belong together. */
#include "steps/combine/match.h"
#include "trace/values.h"
#include "trace/walker.h"

#include <inttypes.h>
#include <math.h>
#include <otf2/otf2.h>

/* The first word of a key. Numbers are equal whatever type a producer gave them, even text. */
enum { NO_KEY, KEY_NATURAL, KEY_NEGATIVE, KEY_REAL, KEY_TEXT, KEY_REFERENCE };

typedef struct {
    View *view;
    const CallMatching *matching;
    VEC(Key) strings; /* the key that each string is */
    Matches *matches;
} MatchSurvey;

typedef struct {
    uint32_t slot;
    size_t end; /* its place among the location's ends + 1, or 0 */
} MatchedCall;

/* One location's part of the survey. */
typedef struct {
    const MatchSurvey *survey;
    Ref location;
    MessageEnds *ends;
    CallStack stack;
    const Batch *batch;
    uint64_t ordinal;
    /* The latest run of metric samples at one time, which a Leave at that time must follow. */
    uint64_t samples_begin, samples_end, samples_time;
} MatchScan;

static Key signed_key(int64_t value)
{
    return (Key){value < 0 ? KEY_NEGATIVE : KEY_NATURAL, (uint64_t)value};
}

static Key real_key(double value)
{
    Key key = {KEY_REAL, 0};
    memcpy(&key.b, &value, sizeof value);
    return fabs(value) < 0x1p63 && value == trunc(value) ? signed_key((int64_t)value) : key;
}

/* Only the plain spelling is a number, so that "007" and "7" stay apart. */
static Key number_key(const char *text)
{
    char plain[24];
    Key key = *text == '-' ? signed_key(g_ascii_strtoll(text, NULL, 10))
                           : (Key){KEY_NATURAL, g_ascii_strtoull(text, NULL, 10)};
    g_snprintf(plain, sizeof plain, key.a == KEY_NEGATIVE ? "%" PRId64 : "%" PRIu64, key.b);
    return g_str_equal(plain, text) ? key : (Key){0};
}

static void list_strings(MatchSurvey *survey)
{
    const Defs *defs = survey->view->input->defs;
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (Ref ref = 0; ref < defs_count(defs, SPACE_STRING); ref++) {
        char *text = (char *)defs_string(defs, ref);
        Key key = number_key(text);
        if (!key.a && !g_hash_table_contains(firsts, text))
            g_hash_table_insert(firsts, text, GUINT_TO_POINTER(ref));
        vec_push(&survey->strings,
                 key.a ? key
                       : (Key){KEY_TEXT, GPOINTER_TO_UINT(g_hash_table_lookup(firsts, text))});
    }
}

static Key key_of(const MatchSurvey *survey, uint64_t type, uint64_t value)
{
    if (type == OTF2_TYPE_STRING)
        return value < survey->strings.count ? survey->strings.at[value] : (Key){0};
    if (type_is_real(type))
        return real_key(value_as_double(type, value));
    if (type_is_signed(type))
        return signed_key((int64_t)value);
    return (Key){type_space(type) == SPACE_NONE ? KEY_NATURAL : KEY_REFERENCE + type, value};
}

static MessageEnd *end_of(const MatchScan *scan, const MatchedCall *frame)
{
    return frame->end ? &scan->ends->at[frame->end - 1] : NULL;
}

/* Of several values for one call, the first counts. */
static void take_attributes(const MatchScan *scan, MessageEnd *end, const Batch *batch,
                            const Event *event)
{
    for (size_t i = 0; i < event_attribute_count(batch, event) && !end->key.a; i++) {
        const Attribute *attribute = &event_attributes(batch, event)[i];
        if (scan->survey->matching->attributes.at[attribute->attribute])
            end->key = key_of(scan->survey, attribute->type, attribute->value);
    }
}

static void take_parameter(const MatchScan *scan, const MatchedCall *call, const Batch *batch,
                           const Event *event)
{
    static const uint8_t types[] = {OTF2_TYPE_STRING, OTF2_TYPE_INT64, OTF2_TYPE_UINT64};
    MessageEnd *end = end_of(scan, call);
    const uint64_t *fields = event_fields(batch, event);
    if (end && !end->key.a && scan->survey->matching->parameters.at[fields[0]])
        end->key = key_of(scan->survey, types[event->kind - EV_PARAMETER_STRING], fields[1]);
}

static void enter(MatchScan *scan, MatchedCall *call, const Batch *batch, const Event *event)
{
    Side side = scan->survey->matching->sides.at[event->slot];
    if (side != SIDE_NEITHER) {
        vec_push(scan->ends, {.start = event->time,
                              .time = event->time,
                              .position = side == SIDE_SEND ? 2 * scan->ordinal + 1 : 0,
                              .location = scan->location,
                              .peer = NO_REF,
                              .side = side});
        take_attributes(scan, vec_last(scan->ends), batch, event);
    }
    call->end = side == SIDE_NEITHER ? 0 : scan->ends->count;
}

static void leave(MatchScan *scan, const MatchedCall *frame, const Batch *batch, const Event *event)
{
    MessageEnd *end = end_of(scan, frame);
    if (!end)
        return;
    take_attributes(scan, end, batch, event);
    if (end->side == SIDE_RECEIVE) {
        bool sampled = scan->samples_end == scan->ordinal && scan->samples_time == event->time;
        end->position = 2 * (sampled ? scan->samples_begin : scan->ordinal);
        end->time = event->time;
    }
}

static void note_sample(MatchScan *scan, const Event *event)
{
    if (scan->samples_end != scan->ordinal || scan->samples_time != event->time)
        scan->samples_begin = scan->ordinal;
    scan->samples_end = scan->ordinal + 1;
    scan->samples_time = event->time;
}

INLINED void scan_event(void *data, CallTransition move)
{
    MatchScan *scan = data;
    MatchedCall *top = move.top;
    if (!transition_is_event(move))
        return;
    if (move.cause == CALL_RECORDED &&
        LIKELY((move.event->kind <= EV_LEAVE) &
               (scan->survey->matching->sides.at[move.slot] == SIDE_NEITHER)))
        top[1].end = 0;
    else if (move.direction > 0)
        enter(scan, top + 1, scan->batch, move.event);
    else if (move.direction < 0)
        leave(scan, top, scan->batch, move.event);
    else if (move.event->kind == EV_METRIC)
        note_sample(scan, move.event);
    else if (event_kinds[move.event->kind].classes & CLASS_PARAMETER)
        take_parameter(scan, top, scan->batch, move.event);
    scan->ordinal++;
}

static bool scan_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    MatchScan *scan = data;
    scan->batch = batch;
    walk_calls(&scan->stack, MatchedCall, batch, scan_event, scan);
    return true;
}

static bool scan_location(void *data, size_t location, GError **error)
{
    const MatchSurvey *survey = data;
    MatchScan scan = {survey, (Ref)location, .ends = &survey->matches->locations.at[location].ends};
    bool ok = cursor_run(survey->view->input, (Ref)location, scan_batch, &scan, error);
    stack_clear(&scan.stack);
    return ok;
}

typedef VEC(MessageEnd *) CallEndList;

/* Lists by side the calls that can have a partner. A receive that never returns has no position. */
static void gather(const MatchSurvey *survey, CallEndList sides[2])
{
    bool keyed = ((const MatchConfig *)survey->view->config)->key != NULL;
    vec_each (location, &survey->matches->locations) {
        vec_each (end, &location->ends) {
            location->calls[end->side]++;
            if (end->position && (end->key.a || !keyed) &&
                survey->matching->ranks.at[end->location] != NO_REF)
                vec_push(&sides[end->side], end);
        }
    }
}

static int compare_calls(const void *a, const void *b)
{
    const MessageEnd *x = *(MessageEnd *const *)a, *y = *(MessageEnd *const *)b;
    if (!key_equal(x->key, y->key))
        return key_compare(x->key, y->key);
    if (x->start != y->start || x->location != y->location)
        return key_compare((Key){x->start, x->location}, (Key){y->start, y->location});
    return ORDER(x, y);
}

typedef struct {
    Key order; /* the receive's location, and then the send's position */
    MessageEnd *send, *receive;
} Pair;

typedef VEC(Pair) Pairs; /* of one sending location */

static bool sort_side(void *sides, size_t side, GError **error)
{
    vec_sort((CallEndList *)sides + side, compare_calls);
    return job_continues(error);
}

static void pair_calls(const CallEndList sides[2], Pairs *by_sender)
{
    const CallEndList *sends = &sides[SIDE_SEND], *receives = &sides[SIDE_RECEIVE];
    for (size_t s = 0, r = 0; s < sends->count && r < receives->count;) {
        MessageEnd *send = sends->at[s], *receive = receives->at[r];
        int order = key_compare(send->key, receive->key);
        if (!order)
            vec_push(&by_sender[send->location],
                     {{receive->location, send->position}, send, receive});
        s += order <= 0;
        r += order >= 0;
    }
}

static int compare_pairs(const void *a, const void *b)
{
    return key_compare(((const Pair *)a)->order, ((const Pair *)b)->order);
}

static bool sort_pairs(void *by_sender, size_t location, GError **error)
{
    vec_sort((Pairs *)by_sender + location, compare_pairs);
    return job_continues(error);
}

/*
 * Readers pair the k-th send of a channel with its k-th receive. So messages share a tag only while
 * they go from one thread to one other and none overtakes; then no change of times can mix them up.
 */
static void address_pairs(const MatchSurvey *survey, const Pairs *pairs, Table *tags)
{
    vec_each (pair, pairs) {
        MessageEnd *send = pair->send, *receive = pair->receive;
        send->peer = survey->matching->ranks.at[receive->location];
        receive->peer = survey->matching->ranks.at[send->location];
        bool follows = pair > pairs->at && pair[-1].order.a == pair->order.a &&
                       pair[-1].receive->position < receive->position;
        send->tag = receive->tag =
            follows ? pair[-1].send->tag
                    : (uint32_t)table_add(tags, (Key){receive->peer, send->peer}, 1);
        survey->matches->early += receive->time < send->time;
    }
    survey->matches->messages += pairs->count;
}

static bool match_calls(const MatchSurvey *survey, GError **error)
{
    CallEndList sides[2] = {0};
    auto_vec VEC(Pairs) by_sender = {0};
    g_auto(Table) tags = {0};
    vec_pad(&by_sender, survey->matches->locations.count);
    gather(survey, sides);
    bool ok = pool_for(NULL, 2, sort_side, sides, error);
    if (ok)
        pair_calls(sides, by_sender.at);
    vec_free(&sides[SIDE_SEND]);
    vec_free(&sides[SIDE_RECEIVE]);
    ok = ok && pool_for(NULL, by_sender.count, sort_pairs, by_sender.at, error);
    vec_each (pairs, &by_sender) {
        if (ok)
            address_pairs(survey, pairs, &tags);
        vec_free(pairs);
    }
    return ok;
}

static int compare_positions(const void *a, const void *b)
{
    return ORDER(((const MessageEnd *)a)->position, ((const MessageEnd *)b)->position);
}

static bool keep_paired(void *matches, size_t location, GError **error)
{
    MessageEnds *ends = &((Matches *)matches)->locations.at[location].ends;
    size_t kept = 0;
    vec_each (end, ends)
        if (end->peer != NO_REF)
            ends->at[kept++] = *end;
    ends->count = kept;
    vec_sort(ends, compare_positions);
    return job_continues(error);
}

static void visit_location(Visitor *visitor, void *location)
{
    visit_vec(visitor, &((LocationMatches *)location)->ends);
}

static bool compute_matches(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                            GError **error)
{
    MatchSurvey survey = {view, view->data, .matches = result};
    vec_pad(&survey.matches->locations, view_location_count(view));
    list_strings(&survey);
    LoopResults results = {survey.matches->locations.at, view_location_count(view),
                           sizeof(LocationMatches), visit_location};
    bool ok = view_survey(view, "calls to match", &results, scan_location, &survey, error);
    vec_free(&survey.strings);
    return ok && match_calls(&survey, error) &&
           pool_for(NULL, results.count, keep_paired, result, error);
}

static void clear_matches(void *result)
{
    Matches *matches = result;
    vec_each (location, &matches->locations)
        vec_free(&location->ends);
    vec_free(&matches->locations);
}

const Matches *matches_of(View *view, GError **error)
{
    static const Memo memo = {sizeof(Matches), compute_matches, clear_matches};
    return view_memo(view, &memo, error);
}
