#include "trace/event_kinds.h"

// clang-format off
#define RANK(name) OTHER(name, RANK)
#define MESSAGE REF(communicator, COMM), U32(msgTag), U64(msgLength)
#define REQUEST U64(requestID)
#define COLLECTIVE U8(collectiveOp), REF(communicator, COMM), RANK(root), U64(sizeSent), U64(sizeReceived)
#define WIN REF(win, WINDOW)
#define REMOTE WIN, RANK(remote)
#define MATCH U64(matchingId)
#define LOCK U32(lockID), U32(acquisitionOrder)
#define TASK REF(threadTeam, COMM), RANK(creatingThread), U32(generationNumber)
#define LIFE REF(threadContingent, COMM), U64(sequenceCount)
#define CONTEXT NEED(callingContext, CONTEXT)
#define IO_HANDLE REF(handle, HANDLE)

#define MPI_P2P (CLASS_MPI | CLASS_P2P)
#define MPI_COLLECTIVE (CLASS_MPI | CLASS_COLLECTIVE)
#define OPENS(kind, first, count) .role = ROLE_OPEN, .closer = (kind), .key_first = (first), .key_count = (count)
#define CLOSES(count) .role = ROLE_CLOSE, .key_count = (count)

const EventKindInfo event_kinds[EV_LIMIT] = {
    [EV_BUFFER_FLUSH] = {RECORD("BufferFlush", OTHER(stopTime, TIME)), .classes = 0},
    [EV_MEASUREMENT_ON_OFF] = {RECORD("MeasurementOnOff", U8(measurementMode)), .classes = 0},
    [EV_ENTER] = {RECORD("Enter", REF(region, REGION)), .terse = true},
    [EV_LEAVE] = {RECORD("Leave", REF(region, REGION)), .terse = true},
    [EV_MPI_SEND] = {RECORD("MpiSend", RANK(receiver), MESSAGE),
        .classes = MPI_P2P, .role = ROLE_WHOLE},
    [EV_MPI_ISEND] = {RECORD("MpiIsend", RANK(receiver), MESSAGE, REQUEST),
        .classes = MPI_P2P, .role = ROLE_POST},
    [EV_MPI_ISEND_COMPLETE] = {RECORD("MpiIsendComplete", REQUEST),
        .classes = MPI_P2P, .terse = true, .role = ROLE_DONE},
    [EV_MPI_IRECV_REQUEST] = {RECORD("MpiIrecvRequest", REQUEST),
        .classes = MPI_P2P, .terse = true, .role = ROLE_POST},
    [EV_MPI_RECV] = {RECORD("MpiRecv", RANK(sender), MESSAGE),
        .classes = MPI_P2P, .role = ROLE_WHOLE},
    [EV_MPI_IRECV] = {RECORD("MpiIrecv", RANK(sender), MESSAGE, REQUEST),
        .classes = MPI_P2P, .role = ROLE_DONE},
    [EV_MPI_REQUEST_TEST] = {RECORD("MpiRequestTest", REQUEST),
        .classes = MPI_P2P, .terse = true, .role = ROLE_FOLLOW},
    [EV_MPI_REQUEST_CANCELLED] = {RECORD("MpiRequestCancelled", REQUEST),
        .classes = MPI_P2P, .terse = true, .role = ROLE_DONE},
    [EV_MPI_COLLECTIVE_BEGIN] = {BARE("MpiCollectiveBegin"),
        .classes = MPI_COLLECTIVE, .role = ROLE_POST},
    [EV_MPI_COLLECTIVE_END] = {RECORD("MpiCollectiveEnd", COLLECTIVE),
        .classes = MPI_COLLECTIVE, .role = ROLE_DONE},
    [EV_OMP_FORK] = {RECORD("OmpFork", U32(numberOfRequestedThreads)),
        .classes = CLASS_THREAD, .terse = true, OPENS(EV_OMP_JOIN, 0, 0)},
    [EV_OMP_JOIN] = {BARE("OmpJoin"), .classes = CLASS_THREAD, CLOSES(0)},
    [EV_OMP_ACQUIRE_LOCK] = {RECORD("OmpAcquireLock", LOCK),
        .classes = CLASS_THREAD, OPENS(EV_OMP_RELEASE_LOCK, 0, 1)},
    [EV_OMP_RELEASE_LOCK] = {RECORD("OmpReleaseLock", LOCK), .classes = CLASS_THREAD, CLOSES(1)},
    [EV_OMP_TASK_CREATE] = {RECORD("OmpTaskCreate", U64(taskID)),
        .classes = CLASS_THREAD, .terse = true},
    [EV_OMP_TASK_SWITCH] = {RECORD("OmpTaskSwitch", U64(taskID)),
        .classes = CLASS_THREAD, .terse = true},
    [EV_OMP_TASK_COMPLETE] = {RECORD("OmpTaskComplete", U64(taskID)),
        .classes = CLASS_THREAD, .terse = true},
    [EV_METRIC] = {LIST("Metric", 2, NEED(metric, METRIC), OTHER(type, TYPE), OTHER(value, METRIC)),
        .classes = CLASS_METRIC},
    [EV_PARAMETER_STRING] = {
        RECORD("ParameterString", NEED(parameter, PARAMETER), REF(string, STRING)),
        .classes = CLASS_PARAMETER},
    [EV_PARAMETER_INT] = {RECORD("ParameterInt", NEED(parameter, PARAMETER), I64(value)),
        .classes = CLASS_PARAMETER},
    [EV_PARAMETER_UNSIGNED_INT] = {
        RECORD("ParameterUnsignedInt", NEED(parameter, PARAMETER), U64(value)),
        .classes = CLASS_PARAMETER},
    [EV_RMA_WIN_CREATE] = {RECORD("RmaWinCreate", WIN),
        .classes = CLASS_RMA, OPENS(EV_RMA_WIN_DESTROY, 0, 1)},
    [EV_RMA_WIN_DESTROY] = {RECORD("RmaWinDestroy", WIN), .classes = CLASS_RMA, CLOSES(1)},
    [EV_RMA_COLLECTIVE_BEGIN] = {BARE("RmaCollectiveBegin"),
        .classes = CLASS_RMA | CLASS_COLLECTIVE, .role = ROLE_POST},
    [EV_RMA_COLLECTIVE_END] = {
        RECORD("RmaCollectiveEnd", U8(collectiveOp), U32(syncLevel), WIN, RANK(root), U64(bytesSent), U64(bytesReceived)),
        .classes = CLASS_RMA | CLASS_COLLECTIVE, .role = ROLE_DONE},
    [EV_RMA_GROUP_SYNC] = {RECORD("RmaGroupSync", U32(syncLevel), WIN, REF(group, GROUP)),
        .classes = CLASS_RMA},
    [EV_RMA_REQUEST_LOCK] = {RECORD("RmaRequestLock", REMOTE, U64(lockId), U8(lockType)),
        .classes = CLASS_RMA, OPENS(EV_RMA_RELEASE_LOCK, 0, 3)},
    [EV_RMA_ACQUIRE_LOCK] = {RECORD("RmaAcquireLock", REMOTE, U64(lockId), U8(lockType)),
        .classes = CLASS_RMA, OPENS(EV_RMA_RELEASE_LOCK, 0, 3)},
    [EV_RMA_TRY_LOCK] = {RECORD("RmaTryLock", REMOTE, U64(lockId), U8(lockType)),
        .classes = CLASS_RMA},
    [EV_RMA_RELEASE_LOCK] = {RECORD("RmaReleaseLock", REMOTE, U64(lockId)),
        .classes = CLASS_RMA, CLOSES(3)},
    [EV_RMA_SYNC] = {RECORD("RmaSync", REMOTE, U8(syncType)), .classes = CLASS_RMA},
    [EV_RMA_WAIT_CHANGE] = {RECORD("RmaWaitChange", WIN), .classes = CLASS_RMA},
    [EV_RMA_PUT] = {RECORD("RmaPut", REMOTE, U64(bytes), MATCH),
        .classes = CLASS_RMA, .role = ROLE_POST},
    [EV_RMA_GET] = {RECORD("RmaGet", REMOTE, U64(bytes), MATCH),
        .classes = CLASS_RMA, .role = ROLE_POST},
    [EV_RMA_ATOMIC] = {
        RECORD("RmaAtomic", REMOTE, U8(type), U64(bytesSent), U64(bytesReceived), MATCH),
        .classes = CLASS_RMA, .role = ROLE_POST},
    [EV_RMA_OP_COMPLETE_BLOCKING] = {RECORD("RmaOpCompleteBlocking", WIN, MATCH),
        .classes = CLASS_RMA, .role = ROLE_DONE},
    [EV_RMA_OP_COMPLETE_NON_BLOCKING] = {RECORD("RmaOpCompleteNonBlocking", WIN, MATCH),
        .classes = CLASS_RMA, .role = ROLE_DONE},
    [EV_RMA_OP_TEST] = {RECORD("RmaOpTest", WIN, MATCH), .classes = CLASS_RMA, .role = ROLE_FOLLOW},
    [EV_RMA_OP_COMPLETE_REMOTE] = {RECORD("RmaOpCompleteRemote", WIN, MATCH),
        .classes = CLASS_RMA, .role = ROLE_FOLLOW},
    [EV_THREAD_FORK] = {RECORD("ThreadFork", U8(model), U32(numberOfRequestedThreads)),
        .classes = CLASS_THREAD, OPENS(EV_THREAD_JOIN, 0, 1)},
    [EV_THREAD_JOIN] = {RECORD("ThreadJoin", U8(model)), .classes = CLASS_THREAD, CLOSES(1)},
    [EV_THREAD_TEAM_BEGIN] = {RECORD("ThreadTeamBegin", REF(threadTeam, COMM)),
        .classes = CLASS_THREAD, OPENS(EV_THREAD_TEAM_END, 0, 1)},
    [EV_THREAD_TEAM_END] = {RECORD("ThreadTeamEnd", REF(threadTeam, COMM)),
        .classes = CLASS_THREAD, CLOSES(1)},
    [EV_THREAD_ACQUIRE_LOCK] = {RECORD("ThreadAcquireLock", U8(model), LOCK),
        .classes = CLASS_THREAD, OPENS(EV_THREAD_RELEASE_LOCK, 0, 2)},
    [EV_THREAD_RELEASE_LOCK] = {RECORD("ThreadReleaseLock", U8(model), LOCK),
        .classes = CLASS_THREAD, CLOSES(2)},
    [EV_THREAD_TASK_CREATE] = {RECORD("ThreadTaskCreate", TASK), .classes = CLASS_THREAD},
    [EV_THREAD_TASK_SWITCH] = {RECORD("ThreadTaskSwitch", TASK), .classes = CLASS_THREAD},
    [EV_THREAD_TASK_COMPLETE] = {RECORD("ThreadTaskComplete", TASK), .classes = CLASS_THREAD},
    [EV_THREAD_CREATE] = {RECORD("ThreadCreate", LIFE), .classes = CLASS_THREAD},
    [EV_THREAD_BEGIN] = {RECORD("ThreadBegin", LIFE),
        .classes = CLASS_THREAD, OPENS(EV_THREAD_END, 0, 0)},
    [EV_THREAD_WAIT] = {RECORD("ThreadWait", LIFE), .classes = CLASS_THREAD},
    [EV_THREAD_END] = {RECORD("ThreadEnd", LIFE), .classes = CLASS_THREAD, CLOSES(0)},
    [EV_CALLING_CONTEXT_ENTER] = {RECORD("CallingContextEnter", CONTEXT, U32(unwindDistance)),
        .classes = 0},
    [EV_CALLING_CONTEXT_LEAVE] = {RECORD("CallingContextLeave", CONTEXT), .classes = 0},
    [EV_CALLING_CONTEXT_SAMPLE] = {
        RECORD("CallingContextSample", CONTEXT, U32(unwindDistance), REF(interruptGenerator, INTERRUPT)),
        .classes = CLASS_SAMPLE},
    [EV_IO_CREATE_HANDLE] = {
        RECORD("IoCreateHandle", IO_HANDLE, U8(mode), U32(creationFlags), U32(statusFlags)),
        .classes = CLASS_IO, OPENS(EV_IO_DESTROY_HANDLE, 0, 1)},
    [EV_IO_DESTROY_HANDLE] = {RECORD("IoDestroyHandle", IO_HANDLE), .classes = CLASS_IO, CLOSES(1)},
    [EV_IO_DUPLICATE_HANDLE] = {
        RECORD("IoDuplicateHandle", REF(oldHandle, HANDLE), REF(newHandle, HANDLE), U32(statusFlags)),
        .classes = CLASS_IO, OPENS(EV_IO_DESTROY_HANDLE, 1, 1)},
    [EV_IO_SEEK] = {RECORD("IoSeek", IO_HANDLE, I64(offsetRequest), U8(whence), U64(offsetResult)),
        .classes = CLASS_IO},
    [EV_IO_CHANGE_STATUS_FLAGS] = {RECORD("IoChangeStatusFlags", IO_HANDLE, U32(statusFlags)),
        .classes = CLASS_IO},
    [EV_IO_DELETE_FILE] = {RECORD("IoDeleteFile", REF(ioParadigm, IO_PARADIGM), REF(file, FILE)),
        .classes = CLASS_IO},
    [EV_IO_OPERATION_BEGIN] = {
        RECORD("IoOperationBegin", IO_HANDLE, U8(mode), U32(operationFlags), U64(bytesRequest), MATCH),
        .classes = CLASS_IO, .role = ROLE_POST},
    [EV_IO_OPERATION_TEST] = {RECORD("IoOperationTest", IO_HANDLE, MATCH),
        .classes = CLASS_IO, .role = ROLE_FOLLOW},
    [EV_IO_OPERATION_ISSUED] = {RECORD("IoOperationIssued", IO_HANDLE, MATCH),
        .classes = CLASS_IO, .role = ROLE_FOLLOW},
    [EV_IO_OPERATION_COMPLETE] = {RECORD("IoOperationComplete", IO_HANDLE, U64(bytesResult), MATCH),
        .classes = CLASS_IO, .role = ROLE_DONE},
    [EV_IO_OPERATION_CANCELLED] = {RECORD("IoOperationCancelled", IO_HANDLE, MATCH),
        .classes = CLASS_IO, .role = ROLE_DONE},
    [EV_IO_ACQUIRE_LOCK] = {RECORD("IoAcquireLock", IO_HANDLE, U8(lockType)),
        .classes = CLASS_IO, OPENS(EV_IO_RELEASE_LOCK, 0, 1)},
    [EV_IO_RELEASE_LOCK] = {RECORD("IoReleaseLock", IO_HANDLE, U8(lockType)),
        .classes = CLASS_IO, CLOSES(1)},
    [EV_IO_TRY_LOCK] = {RECORD("IoTryLock", IO_HANDLE, U8(lockType)), .classes = CLASS_IO},
    [EV_PROGRAM_BEGIN] = {
        LIST("ProgramBegin", 1, REF(programName, STRING), REF(programArgument, STRING)),
        OPENS(EV_PROGRAM_END, 0, 0)},
    [EV_PROGRAM_END] = {RECORD("ProgramEnd", I64(exitStatus)), CLOSES(0)},
    [EV_NON_BLOCKING_COLLECTIVE_REQUEST] = {RECORD("NonBlockingCollectiveRequest", REQUEST),
        .classes = MPI_COLLECTIVE, .role = ROLE_POST},
    [EV_NON_BLOCKING_COLLECTIVE_COMPLETE] = {
        RECORD("NonBlockingCollectiveComplete", COLLECTIVE, REQUEST),
        .classes = MPI_COLLECTIVE, .role = ROLE_DONE},
    [EV_COMM_CREATE] = {RECORD("CommCreate", REF(communicator, COMM)),
        .classes = CLASS_MPI, OPENS(EV_COMM_DESTROY, 0, 1)},
    [EV_COMM_DESTROY] = {RECORD("CommDestroy", REF(communicator, COMM)),
        .classes = CLASS_MPI, CLOSES(1)},
};
// clang-format on

int kind_find_field(EventKind kind, FieldType type, Space space)
{
    const Schema *schema = &event_kinds[kind].schema;
    for (int i = 0; i < schema->fixed; i++)
        if (schema->fields[i].type == type && schema->fields[i].space == space)
            return i;
    return -1;
}

EventKind kind_named(const char *name)
{
    for (EventKind kind = EV_FIRST; kind < EV_LIMIT; kind++)
        if (g_str_equal(event_kinds[kind].schema.name, name))
            return kind;
    return 0;
}
