/*
 * What each process does next, read ahead. Reading and pairing take most of a replay's time and
 * need no order among the processes, so all that run low are refilled together, in parallel.
 */
#pragma once

#include "steps/change/circles.h"

/* A contact that has a partner. */
typedef struct {
    EventRef where;
    uint64_t index;
    Part part;
} Appointment;

typedef struct {
    VEC(Appointment) ahead;
    size_t head;
    Contacts *contacts; /* NULL before the first read and after the last */
    bool is_read, is_low;
} Agenda;

typedef struct {
    View *view;
    const Index *index;
    const Circles *circles;
    VEC(Agenda) all; /* in the order of Circles.processes */
    Indices low;
    size_t length; /* of a full agenda */
} Agendas;

bool agendas_begin(Agendas *agendas, View *view, const Index *index, const Circles *circles,
                   GError **error);
/* Also after a failure. */
void agendas_clear(Agendas *agendas);

/* NULL at the process's end. It is valid until the next agendas_advance, of any process. */
static inline const Appointment *agendas_peek(const Agendas *agendas, size_t process)
{
    const Agenda *agenda = &agendas->all.at[process];
    return agenda->head < agenda->ahead.count ? &agenda->ahead.at[agenda->head] : NULL;
}

bool agendas_advance(Agendas *agendas, size_t process, GError **error);
