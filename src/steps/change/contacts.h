/*
 * The moments at which a process (see layout.h) is in contact with others, in the order of its own
 * clock. Pairing numbers operations in the order of their posting; this puts their ends back.
 */
#pragma once

#include "survey/index.h"
#include "trace/timeline.h"

/* What a collective's record says of its member. */
enum {
    MEMBER_SENDS = 1 << 0,
    MEMBER_RECEIVES = 1 << 1,
    MEMBER_IS_ROOT = 1 << 2, /* of an inter-communicator, where no rank stands for it */
};

typedef struct {
    EventRef where;
    Key channel;
    uint64_t index;
    Ref root;
    bool gives; /* a send or the begin of a collective; else a receive or an end */
    bool collective;
    uint8_t collective_op;
    uint8_t flags;
} Contact;

/* The order of a process's events. */
static inline int where_compare(const EventRef *a, const EventRef *b)
{
    if (a->time != b->time)
        return ORDER(a->time, b->time);
    return key_compare((Key){a->location, a->ordinal}, (Key){b->location, b->ordinal});
}

typedef struct {
    Timeline timeline;
    Pairing pairing;
    VEC(Contact) staged;
    size_t head, released; /* the contacts between these can have no earlier one after them */
    Table overdue;         /* the sends that have been staged before they were complete */
    bool unsorted, ended;
    bool has_sizes; /* some producers record every collective as empty */
} Contacts;

/* Starts zeroed `contacts`, as one of `sharers` that are open together. */
void contacts_begin(Contacts *contacts, View *view, const Index *index, Ref process,
                    size_t sharers);

/*
 * The next contact, valid until the next call; NULL at the end. Only the begin of a
 * collective that was pending past PAIRING_PATIENCE comes out of order.
 */
bool contacts_next(Contacts *contacts, const Contact **contact, GError **error);

void contacts_clear(Contacts *contacts);
