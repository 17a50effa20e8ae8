/* Every kind of OTF2 record: X(its name in libotf2, its word in the notation, fields, C shapes).
 *
 * Fields stand in libotf2's order, as NAME[:TYPE][*][=DEFAULT]. Without a type a field is an
 * unsigned number; types.c lists the others with their words. `*` marks a list, `$` stands for the
 * definition's label, and `?` for a default that notation.h derives from the label.
 * The shapes tell shapes.h how libotf2 passes the fields. */
#pragma once

/* clang-format off */
#define MESSAGE_FIELDS "peer comm:comm=world tag=0 bytes=0"
#define COLLECTIVE_FIELDS "op:op comm:comm=world root=none sent=0 received=0"
#define RMA_LOCK_FIELDS "window:window remote lock=0"
#define TRANSFER_FIELDS "window:window remote bytes=0 matching=0"
#define THREAD_LOCK_FIELDS "model:paradigm=openmp lock order=0"
#define TASK_FIELDS "team:comm creator generation"
#define PROPERTY_FIELDS "name:string type:type=string value:typed"

#define EVENT_KINDS(X) \
    X(BufferFlush, "flush", "stop", W64) \
    X(MeasurementOnOff, "measurement", "mode:switch", W8) \
    X(Enter, "enter", "region:region", W32) \
    X(Leave, "leave", "region:region", W32) \
    X(MpiSend, "send", MESSAGE_FIELDS, W32, W32, W32, W64) \
    X(MpiIsend, "isend", MESSAGE_FIELDS " request=0", W32, W32, W32, W64, W64) \
    X(MpiIsendComplete, "isend_complete", "request", W64) \
    X(MpiIrecvRequest, "irecv_request", "request", W64) \
    X(MpiRecv, "recv", MESSAGE_FIELDS, W32, W32, W32, W64) \
    X(MpiIrecv, "irecv", MESSAGE_FIELDS " request=0", W32, W32, W32, W64, W64) \
    X(MpiRequestTest, "request_test", "request", W64) \
    X(MpiRequestCancelled, "request_cancelled", "request", W64) \
    X(MpiCollectiveBegin, "collective_begin", "", NIL) \
    X(MpiCollectiveEnd, "collective_end", COLLECTIVE_FIELDS, W8, W32, W32, W64, W64) \
    X(OmpFork, "omp_fork", "threads", W32) \
    X(OmpJoin, "omp_join", "", NIL) \
    X(OmpAcquireLock, "omp_acquire_lock", "lock order=0", W32, W32) \
    X(OmpReleaseLock, "omp_release_lock", "lock order=0", W32, W32) \
    X(OmpTaskCreate, "omp_task_create", "task", W64) \
    X(OmpTaskSwitch, "omp_task_switch", "task", W64) \
    X(OmpTaskComplete, "omp_task_complete", "task", W64) \
    X(Metric, "metric", "metric:metric values:sample*", W32, SAMPLES) \
    X(ParameterString, "parameter_string", "parameter:parameter value:string", W32, W32) \
    X(ParameterInt, "parameter_int", "parameter:parameter value:int64", W32, I64) \
    X(ParameterUnsignedInt, "parameter_uint", "parameter:parameter value", W32, W64) \
    X(RmaWinCreate, "rma_win_create", "window:window", W32) \
    X(RmaWinDestroy, "rma_win_destroy", "window:window", W32) \
    X(RmaCollectiveBegin, "rma_collective_begin", "", NIL) \
    X(RmaCollectiveEnd, "rma_collective_end", \
      "op:op level=0 window:window root=none sent=0 received=0", W8, W32, W32, W32, W64, W64) \
    X(RmaGroupSync, "rma_group_sync", "level=0 window:window group:group", W32, W32, W32) \
    X(RmaRequestLock, "rma_request_lock", RMA_LOCK_FIELDS " type=0", W32, W32, W64, W8) \
    X(RmaAcquireLock, "rma_acquire_lock", RMA_LOCK_FIELDS " type=0", W32, W32, W64, W8) \
    X(RmaTryLock, "rma_try_lock", RMA_LOCK_FIELDS " type=0", W32, W32, W64, W8) \
    X(RmaReleaseLock, "rma_release_lock", RMA_LOCK_FIELDS, W32, W32, W64) \
    X(RmaSync, "rma_sync", "window:window remote type=0", W32, W32, W8) \
    X(RmaWaitChange, "rma_wait_change", "window:window", W32) \
    X(RmaPut, "rma_put", TRANSFER_FIELDS, W32, W32, W64, W64) \
    X(RmaGet, "rma_get", TRANSFER_FIELDS, W32, W32, W64, W64) \
    X(RmaAtomic, "rma_atomic", "window:window remote type=0 sent=0 received=0 matching=0", \
      W32, W32, W8, W64, W64, W64) \
    X(RmaOpCompleteBlocking, "rma_complete_blocking", "window:window matching=0", W32, W64) \
    X(RmaOpCompleteNonBlocking, "rma_complete_nonblocking", "window:window matching=0", W32, W64) \
    X(RmaOpTest, "rma_test", "window:window matching=0", W32, W64) \
    X(RmaOpCompleteRemote, "rma_complete_remote", "window:window matching=0", W32, W64) \
    X(ThreadFork, "fork", "model:paradigm=openmp threads", W8, W32) \
    X(ThreadJoin, "join", "model:paradigm=openmp", W8) \
    X(ThreadTeamBegin, "team_begin", "team:comm", W32) \
    X(ThreadTeamEnd, "team_end", "team:comm", W32) \
    X(ThreadAcquireLock, "acquire_lock", THREAD_LOCK_FIELDS, W8, W32, W32) \
    X(ThreadReleaseLock, "release_lock", THREAD_LOCK_FIELDS, W8, W32, W32) \
    X(ThreadTaskCreate, "task_create", TASK_FIELDS, W32, W32, W32) \
    X(ThreadTaskSwitch, "task_switch", TASK_FIELDS, W32, W32, W32) \
    X(ThreadTaskComplete, "task_complete", TASK_FIELDS, W32, W32, W32) \
    X(ThreadCreate, "thread_create", "contingent:comm sequence", W32, W64) \
    X(ThreadBegin, "thread_begin", "contingent:comm sequence", W32, W64) \
    X(ThreadWait, "thread_wait", "contingent:comm sequence", W32, W64) \
    X(ThreadEnd, "thread_end", "contingent:comm sequence", W32, W64) \
    X(CallingContextEnter, "context_enter", "context:context unwind=1", W32, W32) \
    X(CallingContextLeave, "context_leave", "context:context", W32) \
    X(CallingContextSample, "sample", "context:context unwind=1 generator:generator=timer", \
      W32, W32, W32) \
    X(IoCreateHandle, "io_create", "handle:handle mode=0 creation=0 status=0", W32, W8, W32, W32) \
    X(IoDestroyHandle, "io_destroy", "handle:handle", W32) \
    X(IoDuplicateHandle, "io_duplicate", "old:handle new:handle status=0", W32, W32, W32) \
    X(IoSeek, "io_seek", "handle:handle request:int64=0 whence=0 result=0", W32, I64, W8, W64) \
    X(IoChangeStatusFlags, "io_change_flags", "handle:handle status=0", W32, W32) \
    X(IoDeleteFile, "io_delete", "paradigm:io_paradigm=POSIX file:file", W8, W32) \
    X(IoOperationBegin, "io_begin", "handle:handle mode:io_mode flags=0 bytes=0 matching=0", \
      W32, W8, W32, W64, W64) \
    X(IoOperationTest, "io_test", "handle:handle matching=0", W32, W64) \
    X(IoOperationIssued, "io_issued", "handle:handle matching=0", W32, W64) \
    X(IoOperationComplete, "io_complete", "handle:handle bytes=0 matching=0", W32, W64, W64) \
    X(IoOperationCancelled, "io_cancelled", "handle:handle matching=0", W32, W64) \
    X(IoAcquireLock, "io_acquire_lock", "handle:handle type=0", W32, W8) \
    X(IoReleaseLock, "io_release_lock", "handle:handle type=0", W32, W8) \
    X(IoTryLock, "io_try_lock", "handle:handle type=0", W32, W8) \
    X(ProgramBegin, "program_begin", "name:string arguments:string*=", W32, LONG_LIST) \
    X(ProgramEnd, "program_end", "status:int64=0", I64) \
    X(NonBlockingCollectiveRequest, "icollective_request", "request", W64) \
    X(NonBlockingCollectiveComplete, "icollective_complete", COLLECTIVE_FIELDS " request=0", \
      W8, W32, W32, W64, W64, W64) \
    X(CommCreate, "comm_create", "comm:comm", W32) \
    X(CommDestroy, "comm_destroy", "comm:comm", W32)

#define DEFINITION_KINDS(X) \
    X(ClockProperties, "clock", "resolution=1000000000 start=auto length=auto date=none", \
      W64, W64, W64, W64) \
    X(Paradigm, "paradigm", "paradigm:paradigm name:string class=0", W8, W32, W8) \
    X(ParadigmProperty, "paradigm_property", \
      "paradigm:paradigm property type:type=string value:typed", W8, W8, W8, VALUE) \
    X(IoParadigm, "io_paradigm", \
      "id:io_paradigm name:string=$ title:string=$ class=0 flags=0 version:version*=", \
      W8, W32, W32, W8, W32, PROPERTIES) \
    X(String, "string", "id:string text:text=$", W32, TEXT) \
    X(Attribute, "attribute", \
      "id:attribute name:string=$ description:string='' type:type=uint64", W32, W32, W32, W8) \
    X(SystemTreeNode, "node", "id:node name:string=$ class:string=node parent:node=machine", \
      W32, W32, W32, W32) \
    X(LocationGroup, "process", \
      "id:process name:string=$ type:process_type=process node:node=node0 creator:process=none", \
      W32, W32, W8, W32, W32) \
    X(Location, "location", \
      "id:location name:string=? type:location_type=cpu events=auto process:process=?", \
      W64, W32, W8, W64, W32) \
    X(Region, "region", \
      "id:region name:string=$ canonical:string=$ description:string='' role:role=function " \
      "paradigm:paradigm=? flags=0 file:string=none begin=0 end=0", \
      W32, W32, W32, W32, W8, W8, W32, W32, W32, W32) \
    X(Callsite, "callsite", \
      "id:callsite file:string=? line=? entered:region=none left:region=none", \
      W32, W32, W32, W32, W32) \
    X(Callpath, "callpath", "id:callpath parent:callpath=? region:region=?", W32, W32, W32) \
    X(Group, "group", \
      "id:group name:string=? type:group_type=comm_group paradigm:paradigm=mpi flags=0 " \
      "members:grouped*=?", W32, W32, W8, W8, W32, WIDE_LIST) \
    X(MetricMember, "member", \
      "id:member name:string=$ description:string='' kind=0 mode:mode=accumulated_start " \
      "type:type=uint64 base=1 exponent:int64=0 unit:string=''", \
      W32, W32, W32, W8, W8, W8, W8, I64, W32) \
    X(MetricClass, "metric", \
      "id:metric occurrence:occurrence=strict recorder=2 members:member*=?", W32, CLASS) \
    X(MetricInstance, "instance", \
      "id:metric class:metric=? recorder:location=? scope:metric_scope of:scoped", \
      W32, W32, W64, W8, W64) \
    X(Comm, "comm", "id:comm name:string=? group:group parent:comm=none flags=0", \
      W32, W32, W32, W32, W32) \
    X(Parameter, "parameter", "id:parameter name:string=$ type:parameter_type=int64", \
      W32, W32, W8) \
    X(RmaWin, "window", "id:window name:string=$ comm:comm=world flags=0", W32, W32, W32, W32) \
    X(MetricClassRecorder, "recorder", "metric:metric location:location", W32, W64) \
    X(SystemTreeNodeProperty, "node_property", "node:node " PROPERTY_FIELDS, W32, W32, W8, VALUE) \
    X(SystemTreeNodeDomain, "node_domain", "node:node domain:domain", W32, W8) \
    X(LocationGroupProperty, "process_property", "process:process " PROPERTY_FIELDS, \
      W32, W32, W8, VALUE) \
    X(LocationProperty, "location_property", "location:location " PROPERTY_FIELDS, \
      W64, W32, W8, VALUE) \
    X(CartDimension, "dimension", "id:dimension name:string=$ size periodic=0", \
      W32, W32, W32, W8) \
    X(CartTopology, "topology", \
      "id:topology name:string=$ comm:comm=world dimensions:dimension*", W32, W32, W32, LIST) \
    X(CartCoordinate, "coordinate", "topology:topology rank coordinates*", W32, W32, LIST) \
    X(SourceCodeLocation, "source", "id:source file:string=? line=?", W32, W32, W32) \
    X(CallingContext, "context", \
      "id:context region:region=? source:source=none parent:context=?", W32, W32, W32, W32) \
    X(CallingContextProperty, "context_property", "context:context " PROPERTY_FIELDS, \
      W32, W32, W8, VALUE) \
    X(InterruptGenerator, "generator", \
      "id:generator name:string=$ mode=0 base=1 exponent:int64=-9 period=1", \
      W32, W32, W8, W8, I64, W64) \
    X(IoFileProperty, "file_property", "file:file " PROPERTY_FIELDS, W32, W32, W8, VALUE) \
    X(IoRegularFile, "file", "id:file name:string=$ scope:node=machine", W32, W32, W32) \
    X(IoDirectory, "directory", "id:file name:string=$ scope:node=machine", W32, W32, W32) \
    X(IoHandle, "handle", \
      "id:handle name:string=$ file:file=$ paradigm:io_paradigm=POSIX flags=0 comm:comm=none " \
      "parent:handle=none", W32, W32, W32, W8, W32, W32, W32) \
    X(IoPreCreatedHandleState, "handle_state", "handle:handle mode=0 status=0", W32, W8, W32) \
    X(CallpathParameter, "callpath_parameter", \
      "callpath:callpath parameter:parameter type:type=int64 value:typed", W32, W32, W8, VALUE) \
    X(InterComm, "intercomm", "id:comm name:string=$ a:group b:group common:comm=none flags=0", \
      W32, W32, W32, W32, W32, W32)

/* What an archive holds outside its global definitions. A Trace keeps these among them. */
#define OTHER_KINDS(X) \
    X(Archive, "archive", \
      "chunk=262144 mapped=0 creator:text=tests machine:text='' description:text=''", NIL) \
    X(Property, "property", "name:text value:text", NIL) \
    X(ClockOffset, "offset", "location:location time offset:int64", NIL) \
    X(DefMarker, "marker_class", "id:marker group:text=user category:text=$ severity=0", NIL) \
    X(Marker, "marker", \
      "time duration=0 class:marker scope:marker_scope=global of:scoped=0 text:text=''", NIL)
/* clang-format on */

#define KIND_CONSTANT(name, ...) KIND_##name,

/* KIND_Enter, KIND_MpiSend, KIND_Region, ... */
typedef enum {
    EVENT_KINDS(KIND_CONSTANT) DEFINITION_KINDS(KIND_CONSTANT) OTHER_KINDS(KIND_CONSTANT) KIND_COUNT
} Kind;

#define EVENT_KIND_COUNT KIND_ClockProperties
