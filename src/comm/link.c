/*
 * Linking the points of all ranks. The k-th send of a channel belongs to its k-th receive, and the
 * k-th collective of a group is the same one on every member. So each side finds its place by its
 * number alone, and locations are linked in parallel.
 */
#include "comm/build.h"

#include <otf2/otf2.h>

typedef struct {
    CommModel *model;
    const Layout *layout;
    VEC(PointRef) sends; /* channel by channel */
    Lock lock;
} Linker;

static bool is_epoch(Key channel)
{
    return CHANNEL_COMM(channel) & EPOCH_CHANNEL;
}

static void find_channels(Linker *linker)
{
    CommModel *model = linker->model;
    vec_each (use, &model->linking->uses) {
        if (CHANNEL_TO(use->channel) == NO_REF)
            continue;
        CommChannel *channel = keyed_row(&model->channels, use->channel);
        *(use->receives ? &channel->receives : &channel->sends) = use->count;
        use->number = (uint32_t)(channel - model->channels.rows.at);
    }
    size_t sends = 0;
    vec_each (channel, &model->channels.rows) {
        uint32_t whole = MIN(channel->sends, channel->receives);
        channel->first = sends;
        sends += whole;
        if (is_epoch(channel->key))
            continue;
        model->totals.messages += whole;
        model->totals.lone_sends += channel->sends - whole;
        model->totals.lone_receives += channel->receives - whole;
    }
    vec_extend(&linker->sends, sends);
}

/* Groups. */

static void add_member(CommModel *model, ChannelUse *use)
{
    CommGroup *group = vec_last(&model->groups);
    use->number = (uint32_t)model->groups.count - 1;
    use->place = group->size++;
    table_set(&model->places, (Key){use->number, use->owner}, group->size);
    vec_push(&model->members, {model->collectives.count, use->count, use->owner});
    vec_extend(&model->collectives, use->count);
}

/* False if the communicator has a member that is not among the `uses`, which ascend by owner. */
static bool add_ranks(const Linker *linker, uint64_t comm_group, const ChannelUses *uses)
{
    const Layout *layout = linker->layout;
    const Def *ranks = defs_at(layout->defs, SPACE_GROUP, comm_group);
    bool has_all = true;
    for (size_t i = 0; i < ranks->count - GROUP_MEMBERS; i++) {
        Ref process = layout->places.at[layout_member(layout, ranks, i)].process;
        size_t found = vec_bisect(uses, use, use->owner < process);
        if (found == uses->count || uses->at[found].owner != process)
            has_all = false;
        else if (uses->at[found].number == NO_REF)
            add_member(linker->model, &uses->at[found]);
    }
    return has_all;
}

/* The communicator whose ranks must all take part; NULL where those that do are the group. */
static const Def *communicator_of(const Layout *layout, Key channel)
{
    if (CHANNEL_FROM(channel) != NO_REF || CHANNEL_TAG(channel) > ON_COMM_BY_REQUEST)
        return NULL;
    uint64_t comm = channel_communicator(layout->defs, channel);
    uint64_t paradigm = layout_paradigm(layout, comm);
    /* The windows of accelerators list streams, which never take part. */
    if (CHANNEL_TAG(channel) == ON_WINDOW && paradigm != OTF2_PARADIGM_MPI &&
        paradigm != OTF2_PARADIGM_SHMEM)
        return NULL;
    const Def *def = defs_at(layout->defs, SPACE_COMM, comm);
    bool lists_ranks =
        defs_at(layout->defs, SPACE_GROUP, def->words[COMM_GROUP])->count > GROUP_MEMBERS;
    return lists_ranks ? def : NULL;
}

/* This is the one rule for which collectives are whole. */
static void add_group(const Linker *linker, const ChannelUses *uses)
{
    CommModel *model = linker->model;
    Key channel = uses->at->channel;
    const Def *comm = communicator_of(linker->layout, channel);
    vec_push(&model->groups, {channel, model->members.count, .first_instance = model->instances});
    table_set(&model->group_index, channel, model->groups.count);
    CommGroup *group = vec_last(&model->groups);
    bool has_all = !comm || add_ranks(linker, comm->words[COMM_GROUP], uses);
    if (comm && comm->kind == DEF_INTER_COMM) {
        group->split = group->size;
        has_all &= add_ranks(linker, comm->words[COMM_OTHER_GROUP], uses);
    }
    auto_vec Words counts = {0};
    vec_each (use, uses) {
        if (!comm)
            add_member(model, use);
        if (use->number != NO_REF)
            vec_push(&counts, use->count);
    }
    vec_sort(&counts, compare_words);
    if (counts.count) {
        group->whole = has_all ? (uint32_t)counts.at[0] : 0;
        group->instances = (uint32_t)counts.at[counts.count / 2];
    }
    /* Where nothing says who belongs together, only equal counts show that calls do. */
    if (counts.count && CHANNEL_TAG(channel) == ON_ROUTINE && group->whole != *vec_last(&counts))
        group->instances = 0;
    model->instances += group->instances;
    if (!comm)
        return;
    model->totals.collectives += group->size > 1 ? group->whole : 0;
    vec_each (use, uses)
        model->totals.partial_collectives +=
            use->count - (use->number == NO_REF ? 0 : group->whole);
}

static int compare_uses(const void *a, const void *b)
{
    const ChannelUse *x = a, *y = b;
    int order = key_compare(x->channel, y->channel);
    return order ? order : ORDER(x->owner, y->owner);
}

static void find_groups(const Linker *linker)
{
    ChannelUses *all = &linker->model->linking->uses;
    auto_vec ChannelUses sorted = {0};
    auto_vec Indices origins = {0};
    vec_each (use, all)
        if (CHANNEL_TO(use->channel) == NO_REF)
            vec_push(&sorted, {use->channel, use->owner, use->count, false, NO_REF,
                               (uint32_t)(use - all->at)});
    vec_sort(&sorted, compare_uses);
    vec_each (use, &sorted)
        vec_push(&origins, use->place);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        while (end < sorted.count && key_equal(sorted.at[end].channel, sorted.at[first].channel))
            end++;
        add_group(linker, &(ChannelUses){sorted.at + first, end - first, 0});
    }
    for (size_t i = 0; i < sorted.count; i++)
        all->at[origins.at[i]] = sorted.at[i];
}

/* Points. */

static void place_collective(const Linker *linker, const ChannelUse *use, PointRef ref)
{
    CommModel *model = linker->model;
    SyncPoint *end = comm_at(model, ref), *begin = comm_find(model, end->mate);
    uint32_t instance = end->numbered.index;
    end->partner = NO_POINT;
    bool is_whole = use->number != NO_REF && (instance < model->groups.at[use->number].whole ||
                                              !communicator_of(linker->layout, use->channel));
    end->flags |= is_whole ? 0 : POINT_IS_PARTIAL;
    if (use->number == NO_REF)
        return;
    const CommGroup *group = &model->groups.at[use->number];
    model->collectives.at[model->members.at[group->first + use->place].first + instance] = ref;
    if (end->object != NO_REF) {
        Ref root = linker->layout->places.at[end->object].process;
        end->flags |= root == use->owner ? POINT_IS_ROOT : 0;
        end->object = (Ref)table_get(&model->places, (Key){use->number, root}) - 1;
    }
    if (!begin)
        return;
    end->flags |= POINT_IN_GROUP;
    begin->flags |= POINT_IN_GROUP;
    begin->object = use->number;
    begin->member.instance = instance;
    begin->member.place = use->place;
}

static bool point_gives_on_channel(const SyncPoint *point)
{
    return point_sends(point) || point->kind == POINT_EPOCH_SIGNAL;
}

static bool point_takes_on_channel(const SyncPoint *point)
{
    return point_receives(point) || point->kind == POINT_EPOCH_WAIT;
}

static const ChannelUse *use_of(const CommModel *model, Ref location, const SyncPoint *point)
{
    return point->numbered.channel == NO_REF
               ? NULL
               : &model->linking->uses
                      .at[model->locations.at[location].first_use + point->numbered.channel];
}

/* Where the send of a point's message is listed; NULL if the message lacks an end. */
static PointRef *take_message(const Linker *linker, const ChannelUse *use, SyncPoint *point)
{
    const CommChannel *channel = &linker->model->channels.rows.at[use->number];
    uint32_t index = point->numbered.index;
    point->partner = NO_POINT;
    return index < MIN(channel->sends, channel->receives)
               ? &linker->sends.at[channel->first + index]
               : NULL;
}

/* A process's begin of a collective may lie on another thread than its end, so it goes by those. */
static bool place_points(void *data, size_t process, GError **error)
{
    const Linker *linker = data;
    const CommModel *model = linker->model;
    const LocationInfo *places = linker->layout->places.at;
    for (Ref location = (Ref)process; places[process].process == process && location != NO_REF;
         location = places[location].next) {
        for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
            SyncPoint *point = comm_at(model, ref);
            bool gives = point_gives_on_channel(point);
            const ChannelUse *use =
                gives || point_ends_collective(point) ? use_of(model, location, point) : NULL;
            PointRef *send = use && gives ? take_message(linker, use, point) : NULL;
            if (send)
                *send = ref;
            else if (use && !gives)
                place_collective(linker, use, ref);
        }
    }
    return job_continues(error);
}

void skew_add(Skew *skew, const CommModel *model, PointRef early, uint64_t ticks)
{
    skew_join(skew, model, &(Skew){1, ticks, early});
}

void skew_join(Skew *skew, const CommModel *model, const Skew *part)
{
    if (!part->count)
        return;
    if (!skew->count ||
        key_compare((Key){comm_at(model, part->first)->time, part->first.location},
                    (Key){comm_at(model, skew->first)->time, skew->first.location}) < 0)
        skew->first = part->first;
    skew->count += part->count;
    skew->ticks = MAX(skew->ticks, part->ticks);
}

enum { POINTS_AT_ONCE = 64 };

/* Gives the next receives their sends, and fetches those and the points that follow. */
static void find_sends(const Linker *linker, PointRef first)
{
    const CommModel *model = linker->model;
    uint32_t count = comm_count(model, first.location),
             end = MIN(count, first.index + POINTS_AT_ONCE);
    for (SyncPoint *point = comm_at(model, first); first.index < end; first.index++, point++) {
        __builtin_prefetch(point + MIN(POINTS_AT_ONCE, count - first.index), 1);
        const ChannelUse *use =
            point_takes_on_channel(point) ? use_of(model, first.location, point) : NULL;
        const PointRef *found = use ? take_message(linker, use, point) : NULL;
        if (found)
            __builtin_prefetch(comm_at(model, point->partner = *found), 1);
    }
}

static bool match_receives(void *data, size_t location, GError **error)
{
    Linker *linker = data;
    CommModel *model = linker->model;
    uint32_t count = comm_count(model, (Ref)location);
    Skew skew = {0};
    find_sends(linker, (PointRef){(Ref)location, 0});
    for (PointRef ref = {(Ref)location, 0}; ref.index < count; ref.index++) {
        if (ref.index % POINTS_AT_ONCE == 0 && ref.index + POINTS_AT_ONCE < count)
            find_sends(linker, (PointRef){ref.location, ref.index + POINTS_AT_ONCE});
        const SyncPoint *point = comm_at(model, ref);
        SyncPoint *send = point_takes_on_channel(point) ? comm_find(model, point->partner) : NULL;
        if (!send)
            continue;
        send->partner = ref;
        if (point_receives(point) && point->time < send->time)
            skew_add(&skew, model, ref, send->time - point->time);
    }
    if (skew.count) {
        HOLD(&linker->lock);
        skew_join(&model->totals.early_receives, model, &skew);
    }
    return job_continues(error);
}

static SyncPoint *find_point(const void *model, PointRef ref)
{
    return comm_at(model, ref);
}

/* A receive without a record is taken to have got the earliest send to it that is left over. */
static void match_unrecorded_receives(const Linker *linker)
{
    CommModel *model = linker->model;
    auto_vec Handoffs ends = {0};
    for (Ref location = 0; location < model->locations.count; location++) {
        Ref process = linker->layout->places.at[location].process;
        for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
            const SyncPoint *point = comm_at(model, ref);
            if (point->kind == POINT_MATCHED_RECEIVE)
                vec_push(&ends, {{process, 0}, point->time, ref, false, false});
            else if (point_sends(point) && point->partner.location == NO_REF &&
                     point->object != NO_REF &&
                     model->locations.at[point->object].unrecorded_receives)
                vec_push(&ends, {{point->object, 0}, point->time, ref, true, false});
        }
    }
    handoffs_sort(&ends);
    const Handoff *send = ends.at;
    vec_each (receive, &ends) {
        while (send < receive && (!send->gives || !key_equal(send->key, receive->key)))
            send++;
        if (receive->gives || send == receive)
            continue;
        SyncPoint *point = comm_at(model, receive->point), *sent = comm_at(model, send->point);
        point->mate = sent->partner = receive->point;
        point->partner = send++->point;
        point->bytes = sent->bytes;
        model->totals.lone_sends--;
        model->totals.messages++;
    }
}

bool comm_link(void *result, View *view, GError **error)
{
    CommModel *model = result;
    Linker linker = {model, .layout = view_layout(view)};
    find_channels(&linker);
    find_groups(&linker);
    bool ok = pool_for_runs("matching", model->locations.count, place_points, &linker, error) &&
              pool_for_runs("matching", model->locations.count, match_receives, &linker, error) &&
              comm_link_collectives(model, error);
    bool has_unrecorded = false;
    vec_each (location, &model->locations)
        has_unrecorded |= location->unrecorded_receives > 0;
    if (ok && has_unrecorded && model->totals.lone_sends)
        match_unrecorded_receives(&linker);
    handoffs_link(&model->linking->window_locks, find_point, model);
    vec_free(&linker.sends);
    vec_free(&model->linking->uses);
    vec_free(&model->linking->window_locks);
    return ok;
}
