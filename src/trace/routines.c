#include "trace/routines.h"

#include "trace/names.h"

#include <otf2/otf2.h>

bool paradigm_is_gpu(unsigned paradigm)
{
    enum { OPENMP_TARGET = 25 }; /* from OTF2 3.1 */
    return paradigm == OTF2_PARADIGM_CUDA || paradigm == OTF2_PARADIGM_OPENCL ||
           paradigm == OTF2_PARADIGM_HIP || paradigm == OTF2_PARADIGM_OPENACC ||
           paradigm == OTF2_PARADIGM_HMPP || paradigm == OPENMP_TARGET;
}

static bool marks_idleness(const Routine *routine)
{
    return routine->role == OTF2_REGION_ROLE_ARTIFICIAL &&
           (g_str_has_suffix(routine->name, "IDLE") || g_str_has_suffix(routine->name, "idle"));
}

/* Their role says only that they are wrappers. */
static bool waits_for_threads(const Routine *routine)
{
    static const char *const names[] = {
        "omp_set_lock",          "omp_set_nest_lock",
        "pthread_mutex_lock",    "pthread_mutex_timedlock",
        "pthread_cond_wait",     "pthread_cond_timedwait",
        "pthread_rwlock_rdlock", "pthread_rwlock_wrlock",
        "pthread_spin_lock",     "pthread_barrier_wait",
        "pthread_join",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_has_prefix(routine->name, names[i]))
            return true;
    return false;
}

static Work work_of(const Routine *routine)
{
    if (marks_idleness(routine))
        return WORK_NONE;
    /* Score-P's artificial region PARALLEL has the paradigm MPI, and spans the application. */
    if (routine->paradigm == OTF2_PARADIGM_MPI)
        return routine->role == OTF2_REGION_ROLE_ARTIFICIAL ? WORK_APPLICATION : WORK_MPI;
    if (paradigm_is_gpu(routine->paradigm))
        return WORK_GPU;
    switch (routine->role) {
    case OTF2_REGION_ROLE_FILE_IO:
    case OTF2_REGION_ROLE_FILE_IO_METADATA:
        return WORK_IO;
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
    case OTF2_REGION_ROLE_CRITICAL: /* the wait to get in; the block is a region of its own */
    case OTF2_REGION_ROLE_ORDERED:
    case OTF2_REGION_ROLE_TASK_WAIT:
    case OTF2_REGION_ROLE_THREAD_WAIT:
        return WORK_THREADING;
    default:
        return waits_for_threads(routine) ? WORK_THREADING : WORK_APPLICATION;
    }
}

const char *wait_call_prefix(Work work)
{
    static const char *const prefixes[WORK_COUNT] = {[WORK_MPI] = "mpi_wait::",
                                                     [WORK_THREADING] = "thread_wait::",
                                                     [WORK_GPU] = "device_wait::"};
    return prefixes[work];
}

/* WORK_COUNT for any other region. */
static Work work_of_wait_call(const Defs *defs, Ref region)
{
    if (defs_word(defs, SPACE_REGION, region, REGION_ROLE) != OTF2_REGION_ROLE_ARTIFICIAL)
        return WORK_COUNT;
    const char *name =
        defs_string(defs, defs_word(defs, SPACE_REGION, region, REGION_CANONICAL_NAME));
    Work work = 0;
    while (work < WORK_COUNT &&
           !(wait_call_prefix(work) && g_str_has_prefix(name, wait_call_prefix(work))))
        work++;
    return work;
}

bool is_profiler_step(const char *name)
{
    const char *number = g_str_has_prefix(name, PROFILER_STEP) ? name + strlen(PROFILER_STEP) : "";
    return *number && !number[strspn(number, "0123456789")];
}

static Routine describe(const Defs *defs, Ref region)
{
    if (region == NO_REF)
        return (Routine){.name = "(undefined)", .region = NO_REF};
    Routine routine = {.name = defs_name(defs, SPACE_REGION, region),
                       .region = region,
                       .paradigm = (uint8_t)region_paradigm(defs, region),
                       .role = (uint8_t)defs_word(defs, SPACE_REGION, region, REGION_ROLE)};
    routine.is_step = is_profiler_step(routine.name);
    Work waiting = work_of_wait_call(defs, region);
    routine.is_wait_call = waiting < WORK_COUNT;
    routine.work = routine.is_wait_call ? waiting : work_of(&routine);
    return routine;
}

static int compare_routines(const void *a, const void *b)
{
    const Routine *x = a, *y = b;
    int order = strcmp(x->name, y->name);
    if (!order)
        order = ORDER(x->is_wait_call, y->is_wait_call);
    if (!order)
        order = ORDER(x->work == WORK_APPLICATION, y->work == WORK_APPLICATION);
    return order ? order : ORDER(x->region, y->region);
}

static bool compute_routines(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                             GError **error G_GNUC_UNUSED)
{
    Routines *routines = result;
    auto_vec VEC(Routine) regions = {0};
    for (uint32_t slot = 0; slot <= defs_count(view->defs, SPACE_REGION); slot++)
        vec_push(&regions, describe(view->defs, slot - 1));
    vec_sort(&regions, compare_routines);
    vec_pad(&routines->of_slot, regions.count);
    vec_push(&routines->all, {"(outside calls)", NO_REF, OTF2_PARADIGM_NONE, 0, .work = WORK_NONE});
    vec_each (region, &regions) {
        if (region->is_step && !routines->any_step) {
            routines->any_step = (uint32_t)routines->all.count;
            vec_push(&routines->all, {PROFILER_STEP "*", region->region, region->paradigm,
                                      region->role, .work = region->work});
        }
        if (region == regions.at || strcmp(region[-1].name, region->name) != 0 ||
            region[-1].is_wait_call != region->is_wait_call)
            vec_push(&routines->all, *region);
        routines->of_slot.at[region_slot(region->region)] = (uint32_t)routines->all.count - 1;
        routines->has_wait_calls |= region->is_wait_call;
    }
    return true;
}

static void clear_routines(void *result)
{
    Routines *routines = result;
    vec_free(&routines->all);
    vec_free(&routines->of_slot);
}

const Routines *view_routines(View *view, GError **error)
{
    static const Memo memo = {sizeof(Routines), compute_routines, clear_routines};
    return view_memo(view, &memo, error);
}

bool view_has_paradigm(const View *view, unsigned paradigm)
{
    for (Ref region = 0; region < defs_count(view->defs, SPACE_REGION); region++)
        if (region_paradigm(view->defs, region) == paradigm)
            return true;
    return false;
}

bool view_has_threads(View *view)
{
    vec_each (place, &view_layout(view)->places)
        if (place->next != NO_REF)
            return true;
    return false;
}

bool view_has_mpi(View *view)
{
    return view_layout(view)->locations_of[OTF2_PARADIGM_MPI] ||
           view_has_paradigm(view, OTF2_PARADIGM_MPI);
}

bool routine_is_mpi(const Routine *routine, const char *beginning)
{
    const char *name = routine->name + (g_ascii_toupper(*routine->name) == 'P');
    return routine->work == WORK_MPI && !g_ascii_strncasecmp(name, beginning, strlen(beginning));
}

bool routine_starts_mpi(const Routine *routine)
{
    return routine_is_mpi(routine, "MPI_Init") && !routine_is_mpi(routine, "MPI_Initialized");
}

bool routine_ends_mpi(const Routine *routine)
{
    return routine_is_mpi(routine, "MPI_Finalize") && !routine_is_mpi(routine, "MPI_Finalized");
}

bool routine_communicates(const Routine *routine)
{
    return routine->work == WORK_MPI && !routine_starts_mpi(routine) && !routine_ends_mpi(routine);
}
