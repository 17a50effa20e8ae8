#include "steps/change/agenda.h"

/* All agendas together hold about this many appointments. */
enum { IN_MEMORY = 1 << 20, SHORTEST = 16, LONGEST = 1 << 13 };

static void close_contacts(Agenda *agenda)
{
    if (agenda->contacts)
        contacts_clear(agenda->contacts);
    g_clear_pointer(&agenda->contacts, g_free);
}

static bool refill(void *data, size_t place, GError **error)
{
    const Agendas *agendas = data;
    Agenda *agenda = &agendas->all.at[agendas->low.at[place]];
    Ref process = agendas->circles->processes.at[agendas->low.at[place]];
    if (!agenda->contacts) {
        agenda->contacts = g_new0(Contacts, 1);
        contacts_begin(agenda->contacts, agendas->view, agendas->index, process,
                       agendas->all.count);
    }
    vec_remove(&agenda->ahead, 0, agenda->head);
    agenda->head = 0;
    agenda->is_low = false;
    while (!agenda->is_read && agenda->ahead.count < agendas->length) {
        const Contact *contact;
        if (!contacts_next(agenda->contacts, &contact, error))
            return false;
        agenda->is_read = !contact;
        Part part = contact ? circles_part(agendas->circles, process, contact) : NO_PART;
        if (part.circle != NO_REF)
            vec_push(&agenda->ahead, {contact->where, contact->index, part});
    }
    if (agenda->is_read)
        close_contacts(agenda);
    return true;
}

static bool refill_low(Agendas *agendas, GError **error)
{
    bool ok = pool_for(NULL, agendas->low.count, refill, agendas, error);
    agendas->low.count = 0;
    return ok;
}

bool agendas_begin(Agendas *agendas, View *view, const Index *index, const Circles *circles,
                   GError **error)
{
    *agendas = (Agendas){view, index, circles, .length = LONGEST};
    vec_pad(&agendas->all, circles->processes.count);
    while (agendas->length > SHORTEST && agendas->length * agendas->all.count > IN_MEMORY)
        agendas->length /= 2;
    for (uint32_t process = 0; process < agendas->all.count; process++)
        vec_push(&agendas->low, process);
    return refill_low(agendas, error);
}

bool agendas_advance(Agendas *agendas, size_t process, GError **error)
{
    Agenda *agenda = &agendas->all.at[process];
    if (++agenda->head < agendas->length / 2 || agenda->is_read)
        return true;
    if (!agenda->is_low)
        vec_push(&agendas->low, (uint32_t)process);
    agenda->is_low = true;
    return agenda->head < agenda->ahead.count || refill_low(agendas, error);
}

void agendas_clear(Agendas *agendas)
{
    vec_each (agenda, &agendas->all) {
        close_contacts(agenda);
        vec_free(&agenda->ahead);
    }
    vec_free(&agendas->all);
    vec_free(&agendas->low);
}
