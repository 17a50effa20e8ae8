#include "plugin/audit.h"

#include "base/text.h"
#include "survey/matcher.h"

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
    Table collectives; /* a communicator and a process -> its calls */
    Table most;        /* a communicator -> the most calls of any process */
    Table scopes;      /* -> the records that open it, less those that close it */
} Imbalances;

static void enter_scope(Imbalances *counts, const MergedEvent *now)
{
    const EventKindInfo *info = &event_kinds[now->event->kind];
    bool opens = info->role == ROLE_OPEN;
    Key scope = {(uint64_t)view_layout(counts->view)->places.at[now->location].process << 8 |
                     (opens ? info->closer : now->event->kind),
                 0};
    for (size_t i = 0; i < info->key_count; i++)
        scope.b = scope.b * 0x9e3779b97f4a7c15 +
                  event_fields(now->batch, now->event)[info->key_first + i];
    table_set(&counts->scopes, scope, table_get(&counts->scopes, scope) + (opens ? 1 : UINT64_MAX));
}

static void enter_transfer(Imbalances *counts, const Transfer *transfer)
{
    const Operation *ends[] = {&transfer->send, &transfer->receive};
    size_t recorded = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        recorded += ends[i]->post.kind || ends[i]->done.kind;
        counts->halves[REQUESTS] += !ends[i]->post.kind != !ends[i]->done.kind;
    }
    const Operation *op = &transfer->send;
    counts->halves[MESSAGES] += op->type == OP_SEND && recorded == 1;
    if (op->type != OP_COLLECTIVE || CHANNEL_FROM(op->channel) != NO_REF)
        return;
    Ref process = view_layout(counts->view)->places.at[operation_last(op)->location].process;
    uint64_t calls = table_add(&counts->collectives, (Key){op->channel.b, process}, 1) + 1;
    if (calls > table_get(&counts->most, (Key){op->channel.b, 0}))
        table_set(&counts->most, (Key){op->channel.b, 0}, calls);
}

static bool count_imbalances(void *both, size_t index, GError **error)
{
    Imbalances *counts = (Imbalances *)both + index;
    g_auto(MessageMatcher) matcher = {.timeline.view = counts->view};
    matcher_begin(&matcher);
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        matcher.timeline.skips[kind] &= event_kinds[kind].role < ROLE_OPEN;
    MergedEvent now;
    do {
        if (!matcher_step(&matcher, &now, error))
            return false;
        if (now.event && event_kinds[now.event->kind].role >= ROLE_OPEN)
            enter_scope(counts, &now);
        else if (now.event)
            matcher_feed(&matcher, &now, 0);
        for (Transfer transfer; matcher_take(&matcher, &transfer);)
            enter_transfer(counts, &transfer);
    } while (now.event);
    table_each (scope, &counts->scopes)
        counts->halves[SCOPES] += MIN(scope->value, -scope->value);
    return true;
}

/* A process that calls a collective in either view is a member that must call all of them. */
static void count_absences(Imbalances *counts, const Imbalances *other)
{
    table_each (calls, &counts->collectives)
        counts->halves[COLLECTIVES] +=
            table_get(&counts->most, (Key){calls->key.a, 0}) - calls->value;
    table_each (calls, &other->collectives)
        if (!table_get(&counts->collectives, calls->key))
            counts->halves[COLLECTIVES] += table_get(&counts->most, (Key){calls->key.a, 0});
}

bool audit_whole(View *before, View *after, char **complaint, GError **error)
{
    Imbalances both[] = {{.view = before}, {.view = after}};
    bool ok = pool_for("checking a plugin's changes", 2, count_imbalances, both, error);
    count_absences(&both[0], &both[1]);
    count_absences(&both[1], &both[0]);
    for (Sort sort = 0; ok && !*complaint && sort < SORTS; sort++) {
        uint64_t had = both[0].halves[sort], has = both[1].halves[sort];
        if (has > had)
            *complaint = g_strdup_printf("it leaves %s, %s time%s", sort_names[sort],
                                         show_count(has - had).text, plural(has - had));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        table_clear(&both[i].collectives);
        table_clear(&both[i].most);
        table_clear(&both[i].scopes);
    }
    return ok;
}
