#include "comm/call_class.h"

#include <otf2/otf2.h>

static CallClass classify_thread_call(const Routine *routine)
{
    switch (routine->role) {
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
        return routine->paradigm == OTF2_PARADIGM_SHMEM ? CALL_BLOCKING : CALL_BARRIER;
    case OTF2_REGION_ROLE_CRITICAL:
    case OTF2_REGION_ROLE_ORDERED:
        return CALL_CRITICAL;
    case OTF2_REGION_ROLE_TASK_WAIT:
        return CALL_TASKWAIT;
    default:
        return strstr(routine->name, "_cond_")      ? CALL_CONDITION
               : strstr(routine->name, "_barrier_") ? CALL_BARRIER
               : strstr(routine->name, "lock")      ? CALL_LOCK
                                                    : CALL_JOIN;
    }
}

CallClass routine_call_class(const Routine *routine)
{
    static const struct {
        const char *beginning;
        CallClass class;
    } names[] = {
        {"MPI_Probe", CALL_PROBE},
        {"MPI_Mprobe", CALL_PROBE},
        {"MPI_Mrecv", CALL_MATCHED_RECEIVE},
        {"MPI_Imrecv", CALL_MATCHED_RECEIVE},
        {"MPI_Request_free", CALL_REQUEST_FREE},
        {"MPI_Neighbor_", CALL_NEIGHBORS},
        {"MPI_Ineighbor_", CALL_NEIGHBORS},
        {"MPI_Win_post", CALL_EPOCH_POST},
        {"MPI_Win_start", CALL_EPOCH_START},
        {"MPI_Win_complete", CALL_EPOCH_COMPLETE},
        {"MPI_Win_wait", CALL_EPOCH_WAIT},
    };
    if (routine->work == WORK_THREADING)
        return classify_thread_call(routine);
    for (size_t i = 0; routine->work == WORK_MPI && i < G_N_ELEMENTS(names); i++)
        if (routine_is_mpi(routine, names[i].beginning))
            return names[i].class;
    if (routine_starts_mpi(routine) || routine_ends_mpi(routine))
        return routine_starts_mpi(routine) ? CALL_INIT : CALL_FINALIZE;
    bool communicates = routine->role == OTF2_REGION_ROLE_POINT2POINT ||
                        routine->role == OTF2_REGION_ROLE_RMA ||
                        (routine->role >= OTF2_REGION_ROLE_COLL_ONE2ALL &&
                         routine->role <= OTF2_REGION_ROLE_COLL_OTHER);
    return routine->work == WORK_MPI || routine->work == WORK_IO || communicates ? CALL_BLOCKING
                                                                                 : CALL_PLAIN;
}
