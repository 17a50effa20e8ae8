/*
 * Who must wait for whom. A circle is the processes that give on a channel: a message's sender, or
 * the members of a communicator. Only operations that the trace holds are waited for.
 */
#pragma once

#include "steps/change/contacts.h"

typedef struct {
    uint64_t total; /* it takes part in this many of the channel's operations */
    Ref process;
} Seat;

typedef struct {
    size_t first; /* in Circles.seats */
    uint32_t size;
    Ref takers; /* the circle whose members wait for these; NO_REF for a message's receiver */
} Circle;

typedef struct {
    const Layout *layout;
    VEC(Circle) all;
    VEC(Seat) seats;
    Table by_channel;  /* -> circle + 1; an inter-communicator's second group has the next one */
    Table places;      /* that circle and a process -> 2 * its place + its group + 1 */
    Indices processes; /* that are in contact with any */
} Circles;

void circles_find(Circles *circles, View *view, const Index *index);
void circles_clear(Circles *circles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Circles, circles_clear)

/* The places in a circle that a contact gives at, or waits for. */
typedef struct {
    Ref circle; /* NO_REF if the contact has no partner */
    uint32_t from, to;
    bool binds; /* if not, it takes part without an effect on time */
    bool gives, collective;
} Part;

#define NO_PART ((Part){.circle = NO_REF})

Part circles_part(const Circles *circles, Ref process, const Contact *contact);

/* How many contacts take part in the operation of this index. */
size_t circles_attendance(const Circles *circles, Ref circle, uint64_t index);

static inline const Seat *circle_seats(const Circles *circles, Ref circle)
{
    return &circles->seats.at[circles->all.at[circle].first];
}
