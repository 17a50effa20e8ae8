/*
 * Sharing a loop between the processes of one job. A survey that has a small result for each
 * location is written once, with team_for, and runs alone or in a team alike.
 */
#pragma once

#include "base/pool.h"
#include "base/visit.h"

typedef struct {
    unsigned member, size;
    /* Do all members come to this call with the same topic? */
    bool (*agree)(const char *topic, bool *agreed, GError **error);
    /* Appends what each member has brought, in their order. Fails on all if one is not `ok`. */
    bool (*gather)(bool ok, const Bytes *own, Bytes *all, GError **error);
} Team;

/* From now on the calling thread, and no other, shares its loops with `team`; or with NULL not. */
void team_join(const Team *team);

bool team_is_joined(void);

/* The member that takes an index. */
unsigned team_owner(const Team *team, size_t index);

/* One state (see visit.h) for each index of a loop, zeroed before it. */
typedef struct {
    void *at;
    size_t count, size;
    VisitFunc *visit;
} LoopResults;

/*
 * Like pool_for, where `body` fills the result of its index and nothing else. If the other members
 * come to the same `topic`, each does its share, and all get all the results.
 */
bool team_for(const char *label, const char *topic, const LoopResults *results, LoopFunc *body,
              void *data, GError **error);
