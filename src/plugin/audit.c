#include "plugin/audit.h"

#include "base/text.h"
#include "survey/traffic.h"

typedef enum { MESSAGES, REQUESTS, COLLECTIVES, SCOPES, SORTS } Sort;

static const char *const sort_names[SORTS] = {
    "a send without its receive, or a receive without its send",
    "a request, transfer or collective with only one of its two records",
    "a collective that some of its members take no part in",
    "a fork, team, lock, handle, thread or program with only one of its two records",
};

typedef struct {
    View *view;
    uint64_t halves[SORTS];
    Table collectives; /* a communicator and a party -> its calls */
    Table most;        /* a communicator -> the most calls of any party */
    Table scopes;      /* -> the records that open it, less those that close it */
} Ledger;

static void enter_scope(Ledger *ledger, const Moment *now)
{
    const EventKindInfo *info = &event_kinds[now->event->kind];
    bool opens = info->role == ROLE_OPEN;
    Key scope = {(uint64_t)view_layout(ledger->view)->places.at[now->location].party << 8 |
                     (opens ? info->closer : now->event->kind),
                 0};
    for (size_t i = 0; i < info->key_count; i++)
        scope.b = scope.b * 0x9e3779b97f4a7c15 +
                  event_fields(now->batch, now->event)[info->key_first + i];
    table_set(&ledger->scopes, scope, table_get(&ledger->scopes, scope) + (opens ? 1 : UINT64_MAX));
}

static void enter_transfer(Ledger *ledger, const Transfer *transfer)
{
    const Operation *ends[] = {&transfer->send, &transfer->receive};
    size_t recorded = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        recorded += ends[i]->post.kind || ends[i]->done.kind;
        ledger->halves[REQUESTS] += !ends[i]->post.kind != !ends[i]->done.kind;
    }
    const Operation *op = &transfer->send;
    ledger->halves[MESSAGES] += op->type == OP_SEND && recorded == 1;
    if (op->type != OP_COLLECTIVE || CHANNEL_FROM(op->channel) != NO_REF)
        return;
    Ref party = view_layout(ledger->view)->places.at[operation_last(op)->location].party;
    uint64_t calls = table_add(&ledger->collectives, (Key){op->channel.b, party}, 1) + 1;
    if (calls > table_get(&ledger->most, (Key){op->channel.b, 0}))
        table_set(&ledger->most, (Key){op->channel.b, 0}, calls);
}

static bool fill_ledger(void *ledgers, size_t index, GError **error)
{
    Ledger *ledger = (Ledger *)ledgers + index;
    g_auto(Traffic) traffic = {.timeline.view = ledger->view};
    traffic_begin(&traffic);
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        traffic.timeline.skips[kind] &= event_kinds[kind].role < ROLE_OPEN;
    Moment now;
    do {
        if (!traffic_step(&traffic, &now, error))
            return false;
        if (now.event && event_kinds[now.event->kind].role >= ROLE_OPEN)
            enter_scope(ledger, &now);
        else if (now.event)
            traffic_feed(&traffic, &now, 0);
        for (Transfer transfer; traffic_take(&traffic, &transfer);)
            enter_transfer(ledger, &transfer);
    } while (now.event);
    table_each (scope, &ledger->scopes)
        ledger->halves[SCOPES] += MIN(scope->value, -scope->value);
    return true;
}

/* A party that calls a collective in either view is a member that must call all of them. */
static void count_absences(Ledger *ledger, const Ledger *other)
{
    table_each (calls, &ledger->collectives)
        ledger->halves[COLLECTIVES] +=
            table_get(&ledger->most, (Key){calls->key.a, 0}) - calls->value;
    table_each (calls, &other->collectives)
        if (!table_get(&ledger->collectives, calls->key))
            ledger->halves[COLLECTIVES] += table_get(&ledger->most, (Key){calls->key.a, 0});
}

bool audit_whole(View *before, View *after, char **complaint, GError **error)
{
    Ledger ledgers[] = {{.view = before}, {.view = after}};
    bool ok = pool_for("checking a plugin's changes", 2, fill_ledger, ledgers, error);
    count_absences(&ledgers[0], &ledgers[1]);
    count_absences(&ledgers[1], &ledgers[0]);
    for (Sort sort = 0; ok && !*complaint && sort < SORTS; sort++) {
        uint64_t had = ledgers[0].halves[sort], has = ledgers[1].halves[sort];
        if (has > had)
            *complaint = g_strdup_printf("it leaves %s, %s time%s", sort_names[sort],
                                         show_count(has - had).text, plural(has - had));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ledgers); i++) {
        table_clear(&ledgers[i].collectives);
        table_clear(&ledgers[i].most);
        table_clear(&ledgers[i].scopes);
    }
    return ok;
}
