/* Regions by name. Producers define a name once per rank or file, and reports add those up. */
#pragma once

#include "trace/view.h"

/* What a routine spends its own time on, as far as its definition tells. */
typedef enum {
    WORK_APPLICATION,
    WORK_MPI,
    WORK_THREADING, /* waiting for or managing threads */
    WORK_GPU,       /* a kernel, or a call of an accelerator's API */
    WORK_IO,
    WORK_NONE, /* outside any call, or in a region that marks idleness */
    WORK_COUNT,
} Work;

/*
 * diagnose turns waits into calls. The canonical name of such a region begins with this, for the
 * Work of the call that waits; NULL for one in which nothing does.
 */
const char *wait_call_prefix(Work work);

/* Where regions of one name differ, a kernel or an API call counts before a plain function. */
typedef struct {
    const char *name;
    Ref region;
    uint8_t paradigm, role;
    uint8_t work;
    bool is_wait_call; /* it follows a function of the same name, and is not added to that */
    bool is_step;      /* PyTorch's ProfilerStep#N */
} Routine;

/* The routine that runs while no call is open. The others follow in the order of their names. */
enum { OUTSIDE };

typedef struct {
    VEC(Routine) all;
    Indices of_slot; /* see Event.slot */
    bool has_wait_calls;
    uint32_t any_step; /* is never called, and stands for all profiler steps; or OUTSIDE */
} Routines;

#define PROFILER_STEP "ProfilerStep#"

bool is_profiler_step(const char *name);

/* Reads no events. */
const Routines *view_routines(View *view, GError **error);

/* For any slot of a frame, also the root's. */
static inline uint32_t routine_of(const Routines *routines, uint32_t slot)
{
    return slot < routines->of_slot.count ? routines->of_slot.at[slot] : OUTSIDE;
}

static inline const Routine *routine_at(const Routines *routines, uint32_t slot)
{
    return &routines->all.at[routine_of(routines, slot)];
}

/* Is it this MPI routine, or one whose name goes on? Letter case and the profiling prefix aside. */
bool routine_is_mpi(const Routine *routine, const char *beginning);
/* MPI_Init or MPI_Init_thread. */
bool routine_starts_mpi(const Routine *routine);
bool routine_ends_mpi(const Routine *routine);
/* Any MPI routine but those. */
bool routine_communicates(const Routine *routine);

/* Has any process more than one CPU thread? */
bool view_has_threads(View *view);
/* Has it MPI ranks or MPI regions? */
bool view_has_mpi(View *view);

/* Does the view define a region of this OTF2_Paradigm? */
bool view_has_paradigm(const View *view, unsigned paradigm);

bool paradigm_is_gpu(unsigned paradigm);
