/*
 * What is open on a location at some point: calls, tasks, forks, teams, locks and handles, with
 * the latest value of each metric. From it, a cut can be made whole on either side.
 */
#pragma once

#include "trace/defs.h"
#include "trace/walker.h"

typedef struct {
    uint32_t slot;
    uint32_t kept;    /* its record's index in OpenScopes.kept + 1; 0 for a plain Enter */
    uint64_t ordinal; /* of that record */
} Opener;

/* The scopes with the same key that were opened before and after one, as indices + 1. */
typedef struct {
    uint32_t outer, inner;
} ScopeLinks;

/* A zeroed OpenScopes is right for the start of a location. */
typedef struct {
    CallStack calls;       /* of Opener */
    VEC(Opener) scopes;    /* in no order; only open_scopes.c may change them */
    VEC(ScopeLinks) links; /* of each scope */
    Table innermost;       /* a scope's key -> its index + 1 */
    Batch kept;
    size_t kept_limit; /* when `kept` reaches this size, its garbage is collected */
    /* The latest of each metric: of those that are strictly synchronous, and of the others. */
    Batch samples, other_samples;
    Table sample_of;  /* a metric -> twice its index there, + 2, or in the others + 3 */
    uint64_t ordinal; /* of the next event */
    uint8_t switch_kind;
    uint64_t own_task[3]; /* the fields of a switch to the thread's own code */
} OpenScopes;

/* Can another thread of the process end such a scope? Handles, locks and the program are shared. */
static inline bool closer_is_shared(EventKind kind)
{
    return event_kinds[kind].role == ROLE_CLOSE && kind != EV_OMP_JOIN && kind != EV_THREAD_JOIN &&
           kind != EV_THREAD_TEAM_END && kind != EV_THREAD_END;
}

/* Programs inherit I/O handles, communicators and windows, and leave them open. */
static inline bool closer_is_of_handle(EventKind kind)
{
    return kind == EV_IO_DESTROY_HANDLE || kind == EV_COMM_DESTROY || kind == EV_RMA_WIN_DESTROY;
}

/* A window's lock may be both requested and acquired, and is released once. */
static inline bool closer_nests(EventKind kind)
{
    return kind != EV_RMA_RELEASE_LOCK;
}

/* What the records that open and close one scope have in common. Others hardly ever share it. */
Key scope_key(const Batch *batch, const Event *event);

static inline EventKind scope_key_closer(Key key)
{
    return (uint8_t)key.a;
}

/* Follows the events of `batch` from `first` up to `end`. */
void open_scopes_update(OpenScopes *opens, const Defs *defs, const Batch *batch, size_t first,
                        size_t end);

/*
 * Follows only as long as the events are calls that nest and need no record kept, or parts of
 * operations without a slot. Gives the index of the first other one.
 */
size_t open_scopes_pass_plain(OpenScopes *opens, const Batch *batch, size_t first, size_t end);

/* Adds the latest strictly synchronous samples again, as they precede every Enter and Leave. */
void open_scopes_add_samples(const OpenScopes *opens, uint64_t time, Batch *out);

/* Adds the records that open all of it at `time`, in their original order. */
void open_scopes_reopen(const OpenScopes *opens, uint64_t time, Batch *out);

/* Forgets the scopes that the records with these ascending ordinals have opened. */
void open_scopes_forget(OpenScopes *opens, const Words *ordinals);

/*
 * Adds the records that close all of it at `time`. A handle that is still open in `final`, the
 * state at the location's end, stays open.
 */
void open_scopes_close(const OpenScopes *opens, const OpenScopes *final, uint64_t time, Batch *out);

void open_scopes_visit(Visitor *visitor, void *opens);
