#include "base/team.h"

static _Thread_local const Team *current;

void team_join(const Team *team)
{
    current = team;
}

bool team_is_joined(void)
{
    return current != NULL;
}

/* Rotated, so that no member gets the first thread of every process. */
unsigned team_owner(const Team *team, size_t index)
{
    return (unsigned)((index + index / team->size) % team->size);
}

typedef struct {
    const Team *team;
    LoopFunc *body;
    void *data;
} TeamShare;

static bool run_if_own(void *data, size_t index, GError **error)
{
    const TeamShare *share = data;
    return team_owner(share->team, index) != share->team->member ||
           share->body(share->data, index, error);
}

static void visit_share(Visitor *visitor, const Team *team, unsigned member,
                        const LoopResults *results)
{
    /* Of each `size` indices in a row, a member owns one. */
    for (size_t row = 0; row * team->size < results->count; row++) {
        size_t index = row * team->size + (member + team->size - row % team->size) % team->size;
        if (index < results->count)
            visit_state(visitor, (char *)results->at + index * results->size, results->size,
                        results->visit);
    }
}

static bool exchange(const Team *team, bool ok, const LoopResults *results, GError **error)
{
    auto_vec Bytes own = {0};
    auto_vec Bytes all = {0};
    visit_share(&(Visitor){VISIT_SAVE, .saved = &own}, team, team->member, results);
    if (!team->gather(ok, &own, &all, ok ? error : NULL))
        return false;
    visit_share(&(Visitor){.mode = VISIT_FREE}, team, team->member, results);
    Visitor loading = {VISIT_LOAD, .next = all.at, .left = all.count};
    for (unsigned member = 0; member < team->size; member++)
        visit_share(&loading, team, member, results);
    return true;
}

bool team_for(const char *label, const char *topic, const LoopResults *results, LoopFunc *body,
              void *data, GError **error)
{
    const Team *team = current;
    g_autofree char *full_topic = team ? g_strconcat(label, topic, NULL) : NULL;
    bool agreed = false;
    if (team && !team->agree(full_topic, &agreed, error))
        return false;
    if (!agreed)
        return pool_for(label, results->count, body, data, error);
    current = NULL; /* what only this member's share needs is its own affair */
    bool ok = pool_for(label, results->count, run_if_own, &(TeamShare){team, body, data}, error);
    current = team;
    return exchange(team, ok, results, error);
}
