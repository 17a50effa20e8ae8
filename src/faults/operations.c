#include "faults/operations.h"

static ProcessOperations *process_of(const OperationFaults *faults, Ref location)
{
    return &faults->processes.at[faults->places[location].process];
}

/* A program may free a request instead of completing it, and no record says which it was. */
static bool has_freed_all(const OperationFaults *faults, Ref location)
{
    Ref process = faults->places[location].process;
    return faults->processes.at[process].open_sends <=
           faults->model->locations.at[process].freed_requests;
}

/* What is wrong with a send to `process` that has no partner. */
static Fault judge_lone_send(const OperationFaults *faults, Ref process)
{
    const ProcessOperations *receiver = &faults->processes.at[process];
    if (receiver->unreceived <= faults->model->locations.at[process].unrecorded_receives)
        return NO_FAULT;
    return faults->lacks_receives || (faults->lacks_completions && receiver->open_receives)
               ? FAULT_UNRECORDED_RECEIVE
               : FAULT_LONE_SEND;
}

static Fault judge_message(const OperationFaults *faults, Ref location, const SyncPoint *point)
{
    const SyncPoint *mate = comm_find(faults->model, point->mate);
    if (point->object == NO_REF)
        return mate && mate->kind == EV_MPI_REQUEST_CANCELLED ? NO_FAULT : FAULT_NO_PEER;
    Fault fault = point->partner.location != NO_REF ? NO_FAULT
                  : point_sends(point)              ? judge_lone_send(faults, point->object)
                                                    : FAULT_LONE_RECEIVE;
    bool is_complete = mate || (point_sends(point) && has_freed_all(faults, location));
    return fault_is_mended(fault) || is_complete ? fault : FAULT_HALF_RECORDED;
}

/* An operation's fault lies at the point that names its channel, or else at its only one. */
static Fault judge(const OperationFaults *faults, Ref location, const SyncPoint *point)
{
    if (point_sends(point) || point_receives(point))
        return judge_message(faults, location, point);
    if (point->flags & POINT_IS_PARTIAL)
        return FAULT_PARTIAL_COLLECTIVE;
    if (!point_lacks_mate(point))
        return NO_FAULT;
    if (point_ends_collective(point))
        return FAULT_HALF_RECORDED;
    if (point->kind == EV_MPI_IRECV_REQUEST && faults->lacks_completions)
        return FAULT_UNRECORDED_COMPLETION;
    /* A one-sided transfer is complete in itself, and not every producer records its end. */
    uint16_t classes = event_kinds[point->kind].classes;
    return classes == CLASS_RMA         ? NO_FAULT
           : classes & CLASS_COLLECTIVE ? FAULT_PARTIAL_COLLECTIVE
                                        : FAULT_LONE_REQUEST;
}

static Fault judge_record(const OperationFaults *faults, const EventRef *where)
{
    if (!where->kind)
        return NO_FAULT;
    const struct {
        const SyncPoint *at;
        size_t count;
    } points = {comm_points(faults->model, where->location),
                comm_count(faults->model, where->location)};
    size_t index = vec_bisect(&points, point, point->ordinal < where->ordinal);
    /* Points without a record have the ordinal of a neighbour. */
    while (index < points.count && points.at[index].kind >= EV_LIMIT)
        index++;
    return index < points.count && points.at[index].ordinal == where->ordinal
               ? judge(faults, where->location, &points.at[index])
               : NO_FAULT;
}

Fault operation_fault(const OperationFaults *faults, const Operation *op)
{
    Fault fault = judge_record(faults, &op->post);
    return fault != NO_FAULT ? fault : judge_record(faults, &op->done);
}

/* Missing records are the producer's doing only where they are missing on an intact location. */
static void judge_producer(OperationFaults *faults, const uint8_t *cut_short)
{
    const CommModel *model = faults->model;
    uint64_t receives = 0, completed = 0, open = 0, unreceived = 0;
    for (Ref location = 0; location < model->locations.count; location++) {
        for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
            const SyncPoint *point = comm_at(model, ref);
            bool is_open = point->kind == EV_MPI_IRECV_REQUEST && point_lacks_mate(point);
            receives += point_receives(point) && point->object != NO_REF;
            completed += point->kind == EV_MPI_IRECV;
            open += is_open && !cut_short[location];
            process_of(faults, location)->open_receives += is_open;
            process_of(faults, location)->open_sends +=
                point_sends(point) && point_lacks_mate(point);
            if (point_sends(point) && comm_lacks_other_end(model, point)) {
                faults->processes.at[point->object].unreceived++;
                unreceived += !cut_short[point->object];
            }
        }
    }
    faults->lacks_receives = !receives && unreceived;
    /* The open requests must also account for most of the sends that are left over. */
    faults->lacks_completions = receives && unreceived && open > completed && 2 * open > unreceived;
}

static void count_dropped(OperationFaults *faults, const SyncPoint *point)
{
    const SyncPoint *mate = comm_find(faults->model, point->mate);
    faults->losses.dropped[point->kind]++;
    if (mate && mate != point)
        faults->losses.dropped[mate->kind]++;
}

static void count_faults(OperationFaults *faults, Ref location)
{
    const CommModel *model = faults->model;
    for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
        const SyncPoint *point = comm_at(model, ref);
        Fault fault = judge(faults, location, point);
        if (point->kind < EV_LIMIT)
            faults->losses.records[point->kind]++;
        if (fault == NO_FAULT)
            continue;
        if (fault_drops_operation(fault) && point->kind < EV_LIMIT)
            count_dropped(faults, point);
        PointRef first = point_ends_collective(point) ? comm_post(model, ref) : ref;
        faults_add(&faults->found, fault, 1, first.location, comm_at(model, first)->time);
        if (fault == FAULT_HALF_RECORDED && comm_lacks_other_end(model, point) &&
            judge_lone_send(faults, point->object) == FAULT_UNRECORDED_RECEIVE)
            faults_add(&faults->found, FAULT_UNRECORDED_RECEIVE, 1, location, point->time);
        process_of(faults, location)->needs_mending |= fault_is_mended(fault);
    }
}

bool operation_faults_find(OperationFaults *faults, View *view, const uint8_t *cut_short,
                           GError **error)
{
    if (!(faults->model = view_comm(view, error)))
        return false;
    faults->places = view_layout(view)->places.at;
    const CommTotals *totals = &faults->model->totals;
    if (!totals->lone_sends && !totals->lone_receives && !totals->lone_records &&
        !totals->partial_collectives)
        return true;
    vec_pad(&faults->processes, view_location_count(view));
    judge_producer(faults, cut_short);
    for (Ref location = 0; location < faults->processes.count; location++)
        count_faults(faults, location);
    return job_continues(error);
}

void operation_faults_clear(OperationFaults *faults)
{
    vec_free(&faults->processes);
}
