/*
 * Each location's wait states in time order, for analyses that go backwards through a run.
 *
 * A wait ends when its source comes, so it ties one moment of two locations together. Where clocks
 * disagree it has ended earlier, and that moment still serves for both.
 */
#pragma once

#include "analysis/call_log.h"
#include "analysis/scope.h"
#include "base/text.h"
#include "comm/dependency.h"

typedef enum {
    STATE_WAITING,     /* as in comm/waits.h */
    STATE_IDLE_WORKER, /* a thread of a team, outside its parallel regions */
    STATE_IDLE,        /* any other location that does nothing until its source lets it go on */
} WaitStateKind;

/* One of no length marks the last member of a collective. The others do not overlap. */
typedef struct {
    uint64_t from, to;
    Ref source;     /* a location; NO_REF where the records do not say */
    uint32_t group; /* the CommGroup whose members are all in step at `to`; or NO_REF */
    uint32_t path;  /* of STATE_WAITING: in CommModel.paths */
    uint8_t kind;   /* WaitStateKind */
    uint8_t cause;  /* of STATE_WAITING: its WaitCause */
} WaitState;

typedef struct {
    const CommModel *model;
    const CallLogs *logs;
    const Layout *layout;
    const Routines *routines;
    uint64_t start, end; /* of the run */
    /*
     * When and where the last rank enters MPI_Init; or `start` and NO_REF. That counts as no wait,
     * but ranks leave the call together.
     */
    uint64_t init_time;
    Ref last_to_init;
    VEC(Spill) locations;
    uint64_t count;
    VEC(Sum) judged; /* by routine: the time of its calls of which all is known */
    uint64_t cycles; /* of dependencies, which only a broken trace has */
} WaitStates;

/* Those of the scope's uncut view. They live as long as that. */
const WaitStates *scope_wait_states(const Scope *scope, GError **error);

static inline const WaitState *wait_states_of(const WaitStates *states, Ref location)
{
    return (const WaitState *)states->locations.at[location].tail.at;
}

static inline size_t wait_state_count(const WaitStates *states, Ref location)
{
    return states->locations.at[location].tail.count / sizeof(WaitState);
}

/* False for a wait on a thread or device of the location's own rank. */
static inline bool waits_for_other_rank(const WaitStates *states, Ref location,
                                        const WaitState *state)
{
    const LocationInfo *places = states->layout->places.at;
    return state->kind == STATE_WAITING && state->source != NO_REF &&
           places[state->source].rank != places[location].rank;
}

/* The first that ends after `time`. */
size_t wait_states_seek(const WaitStates *states, Ref location, uint64_t time);
