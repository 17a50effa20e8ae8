#include "steps/change/contacts.h"

#include <otf2/otf2.h>

/* A contact is seldom far from its place. Where it is, one sort does for many. */
enum { FURTHEST_INSERTION = 32, FEWEST_STAGED = 8 };

static int compare_refs(const void *a, const void *b)
{
    return ORDER(*(const Ref *)a, *(const Ref *)b);
}

void contacts_begin(Contacts *contacts, View *view, const Index *index, Ref process, size_t sharers)
{
    const LocationInfo *places = view_layout(view)->places.at;
    auto_vec Indices talkers = {0};
    for (Ref location = process; location != NO_REF; location = places[location].next)
        if (index->locations.at[location].has_comm)
            vec_push(&talkers, location);
    vec_sort(&talkers, compare_refs);
    contacts->timeline = (Timeline){.view = view, .sharers = sharers};
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        contacts->timeline.skips[kind] =
            !event_is_paired(&(Event){.kind = kind}) ||
            !(event_kinds[kind].classes & (CLASS_P2P | CLASS_COLLECTIVE));
    vec_each (location, &talkers)
        timeline_add(&contacts->timeline, *location);
}

static int compare_contacts(const void *a, const void *b)
{
    const Contact *x = a, *y = b;
    int order = where_compare(&x->where, &y->where);
    return order ? order : ORDER(y->gives, x->gives);
}

static void stage(Contacts *contacts, const Operation *op, const EventRef *where, bool gives,
                  uint8_t flags)
{
    Contact contact = {*where,
                       op->channel,
                       op->index,
                       op->root,
                       gives,
                       op->type == OP_COLLECTIVE,
                       op->collective_op,
                       flags};
    Contact *place = vec_extend(&contacts->staged, 1);
    for (int steps = 0; place > contacts->staged.at && compare_contacts(&contact, place - 1) < 0;
         place--, steps++) {
        contacts->unsorted |= steps == FURTHEST_INSERTION;
        if (contacts->unsorted)
            break;
        *place = place[-1];
    }
    *place = contact;
}

static Key where_key(const EventRef *where)
{
    return (Key){where->location, where->ordinal};
}

static void stage_operation(Contacts *contacts, const Operation *op)
{
    uint8_t flags = (uint8_t)op->tag;
    bool early = contacts->overdue.count && op->post.kind &&
                 table_set(&contacts->overdue, where_key(&op->post), 0);
    if (op->type == OP_SEND && !early)
        stage(contacts, op, &op->post, true, 0);
    if (op->type == OP_COLLECTIVE)
        stage(contacts, op, operation_first(op), true,
              op->post.kind ? flags : flags & ~MEMBER_SENDS);
    if (op->type == OP_RECEIVE || op->type == OP_COLLECTIVE)
        stage(contacts, op, &op->done, false, flags);
}

static void drain(Contacts *contacts)
{
    Pairing *pairing = &contacts->pairing;
    for (bool more = true; more;) {
        uint64_t posted = pairing_posted(pairing);
        const Operation *op = pairing_next(pairing);
        more = op != NULL;
        if (more)
            stage_operation(contacts, op);
        /* What has joined the queue has lost its place. Its receiver cannot wait any longer. */
        for (; posted < pairing_posted(pairing); posted++) {
            const Operation *late = &pairing->queue.at[posted - pairing->first_serial];
            if (late->type == OP_SEND && !table_set(&contacts->overdue, where_key(&late->post), 1))
                stage(contacts, late, &late->post, true, 0);
        }
    }
}

/* Only where each member has an amount of its own can it send without receiving, or the reverse. */
static bool has_own_amounts(uint64_t collective_op)
{
    return collective_op == OTF2_COLLECTIVE_OP_ALLGATHERV ||
           collective_op == OTF2_COLLECTIVE_OP_GATHERV ||
           collective_op == OTF2_COLLECTIVE_OP_REDUCE_SCATTER;
}

static uint8_t member_flags(Contacts *contacts, const MergedEvent *now)
{
    const EventKindInfo *info = &event_kinds[now->event->kind];
    if (info->role != ROLE_DONE || !(info->classes & CLASS_COLLECTIVE))
        return 0;
    /* The record of a window has its level of synchronization after the operation. */
    bool on_window = now->event->kind == EV_RMA_COLLECTIVE_END;
    const uint64_t *fields = event_fields(now->batch, now->event), *rest = fields + on_window;
    if (on_window && !(fields[1] & OTF2_RMA_SYNC_LEVEL_PROCESS))
        return 0;
    uint8_t data = (rest[COLLECTIVE_SENT] ? MEMBER_SENDS : 0) |
                   (rest[COLLECTIVE_RECEIVED] ? MEMBER_RECEIVES : 0);
    contacts->has_sizes |= data != 0;
    /* A collective without data may return at once, unless it is a barrier. */
    if (fields[COLLECTIVE_OP] == OTF2_COLLECTIVE_OP_BARRIER || !contacts->has_sizes ||
        (data && !has_own_amounts(fields[COLLECTIVE_OP])))
        data = MEMBER_SENDS | MEMBER_RECEIVES;
    return data | (rest[COLLECTIVE_ROOT] == OTF2_COLLECTIVE_ROOT_SELF ? MEMBER_IS_ROOT : 0);
}

static bool read_record(Contacts *contacts, const Layout *layout, GError **error)
{
    MergedEvent now;
    if (!timeline_next(&contacts->timeline, &now, error))
        return false;
    contacts->ended = !now.event;
    if (now.event)
        pairing_feed(&contacts->pairing, layout, now.batch, now.event, now.location, now.ordinal,
                     member_flags(contacts, &now));
    else
        pairing_finish(&contacts->pairing);
    drain(contacts);
    return true;
}

/* Nothing can come before the contacts that precede the oldest pending operation. */
static size_t count_certain(const Contacts *contacts)
{
    const Pairing *pairing = &contacts->pairing;
    if (pairing->head == pairing->queue.count)
        return contacts->staged.count;
    const EventRef *oldest = &pairing->queue.at[pairing->head].post;
    return vec_bisect(&contacts->staged, contact, where_compare(&contact->where, oldest) < 0);
}

static bool refill(Contacts *contacts, GError **error)
{
    const Layout *layout = view_layout(contacts->timeline.view);
    vec_remove(&contacts->staged, 0, contacts->head);
    size_t goal = 2 * contacts->staged.count + FEWEST_STAGED;
    while (!contacts->ended && contacts->staged.count < goal)
        if (!read_record(contacts, layout, error))
            return false;
    if (contacts->unsorted)
        vec_sort(&contacts->staged, compare_contacts);
    contacts->unsorted = false;
    contacts->head = 0;
    contacts->released = count_certain(contacts);
    return true;
}

bool contacts_next(Contacts *contacts, const Contact **contact, GError **error)
{
    while (contacts->head == contacts->released && !contacts->ended)
        if (!refill(contacts, error))
            return false;
    *contact = contacts->head < contacts->released ? &contacts->staged.at[contacts->head++] : NULL;
    return true;
}

void contacts_clear(Contacts *contacts)
{
    timeline_clear(&contacts->timeline);
    state_clear(&contacts->pairing, sizeof(Pairing), pairing_visit);
    vec_free(&contacts->staged);
    table_clear(&contacts->overdue);
}
