/* The allow-lists. A name that is missing here is hidden, which is never a leak. */
#include "trace/vocabulary.h"

#include <pthread.h>

/* Stands for every prefix, followed by a stem and a suffix. "|" separates alternatives. */
typedef struct {
    const char *prefixes, *stems, *suffixes;
} NameFamily;

// clang-format off
static const NameFamily mpi_routines[] = {
    {"MPI_|PMPI_",
     "Abort|Accumulate|Add_error_class|Add_error_code|Add_error_string|Address|Aint_add|"
     "Aint_diff|Allgather|Allgather_init|Allgatherv|Allgatherv_init|Alloc_mem|Allreduce|"
     "Allreduce_init|Alltoall|Alltoall_init|Alltoallv|Alltoallv_init|Alltoallw|Alltoallw_init|"
     "Attr_delete|Attr_get|Attr_put|Barrier|Barrier_init|Bcast|Bcast_init|Bsend|Bsend_init|"
     "Buffer_attach|Buffer_detach|Cancel|Cart_coords|Cart_create|Cart_get|Cart_map|Cart_rank|"
     "Cart_shift|Cart_sub|Cartdim_get|Close_port|Comm_accept|Comm_c2f|Comm_call_errhandler|"
     "Comm_compare|Comm_connect|Comm_create|Comm_create_errhandler|Comm_create_from_group|"
     "Comm_create_group|Comm_create_keyval|Comm_delete_attr|Comm_disconnect|Comm_dup|"
     "Comm_dup_with_info|Comm_f2c|Comm_free|Comm_free_keyval|Comm_get_attr|Comm_get_errhandler|"
     "Comm_get_info|Comm_get_name|Comm_get_parent|Comm_group|Comm_idup|Comm_idup_with_info|"
     "Comm_join|Comm_rank|Comm_remote_group|Comm_remote_size|Comm_set_attr|Comm_set_errhandler|"
     "Comm_set_info|Comm_set_name|Comm_size|Comm_spawn|Comm_spawn_multiple|Comm_split|"
     "Comm_split_type|Comm_test_inter|Compare_and_swap|Dims_create|Dist_graph_create|"
     "Dist_graph_create_adjacent|Dist_graph_neighbors|Dist_graph_neighbors_count|Errhandler_c2f|"
     "Errhandler_create|Errhandler_f2c|Errhandler_free|Errhandler_get|Errhandler_set|"
     "Error_class|Error_string|Exscan|Exscan_init|Fetch_and_op|File_c2f|File_call_errhandler|"
     "File_close|File_create_errhandler|File_delete|File_f2c|File_get_amode|File_get_atomicity|"
     "File_get_byte_offset|File_get_errhandler|File_get_group|File_get_info|File_get_position|"
     "File_get_position_shared|File_get_size|File_get_type_extent|File_get_view|File_iread|"
     "File_iread_all|File_iread_at|File_iread_at_all|File_iread_shared|File_iwrite|"
     "File_iwrite_all|File_iwrite_at|File_iwrite_at_all|File_iwrite_shared|File_open|"
     "File_preallocate|File_read|File_read_all|File_read_all_begin|File_read_all_end|"
     "File_read_at|File_read_at_all|File_read_at_all_begin|File_read_at_all_end|"
     "File_read_ordered|File_read_ordered_begin|File_read_ordered_end|File_read_shared|"
     "File_seek|File_seek_shared|File_set_atomicity|File_set_errhandler|File_set_info|"
     "File_set_size|File_set_view|File_sync|File_write|File_write_all|File_write_all_begin|"
     "File_write_all_end|File_write_at|File_write_at_all|File_write_at_all_begin|"
     "File_write_at_all_end|File_write_ordered|File_write_ordered_begin|File_write_ordered_end|"
     "File_write_shared|Finalize|Finalized|Free_mem|Gather|Gather_init|Gatherv|Gatherv_init|Get|"
     "Get_accumulate|Get_address|Get_count|Get_elements|Get_elements_x|Get_library_version|"
     "Get_processor_name|Get_version|Graph_create|Graph_get|Graph_map|Graph_neighbors|"
     "Graph_neighbors_count|Graphdims_get|Grequest_complete|Grequest_start|Group_c2f|"
     "Group_compare|Group_difference|Group_excl|Group_f2c|Group_free|Group_from_session_pset|"
     "Group_incl|Group_intersection|Group_range_excl|Group_range_incl|Group_rank|Group_size|"
     "Group_translate_ranks|Group_union|Iallgather|Iallgatherv|Iallreduce|Ialltoall|Ialltoallv|"
     "Ialltoallw|Ibarrier|Ibcast|Ibsend|Iexscan|Igather|Igatherv|Improbe|Imrecv|"
     "Ineighbor_allgather|Ineighbor_allgatherv|Ineighbor_alltoall|Ineighbor_alltoallv|"
     "Ineighbor_alltoallw|Info_c2f|Info_create|Info_create_env|Info_delete|Info_dup|Info_f2c|"
     "Info_free|Info_get|Info_get_nkeys|Info_get_nthkey|Info_get_string|Info_get_valuelen|"
     "Info_set|Init|Init_thread|Initialized|Intercomm_create|Intercomm_create_from_groups|"
     "Intercomm_merge|Iprobe|Irecv|Ireduce|Ireduce_scatter|Ireduce_scatter_block|Irsend|"
     "Is_thread_main|Iscan|Iscatter|Iscatterv|Isend|Isendrecv|Isendrecv_replace|Issend|"
     "Keyval_create|Keyval_free|Lookup_name|Message_c2f|Message_f2c|Mprobe|Mrecv|"
     "Neighbor_allgather|Neighbor_allgather_init|Neighbor_allgatherv|Neighbor_allgatherv_init|"
     "Neighbor_alltoall|Neighbor_alltoall_init|Neighbor_alltoallv|Neighbor_alltoallv_init|"
     "Neighbor_alltoallw|Neighbor_alltoallw_init|Op_c2f|Op_commutative|Op_create|Op_f2c|Op_free|"
     "Open_port|Pack|Pack_external|Pack_external_size|Pack_size|Parrived|Pcontrol|Pready|"
     "Pready_list|Pready_range|Precv_init|Probe|Psend_init|Publish_name|Put|Query_thread|"
     "Raccumulate|Recv|Recv_init|Reduce|Reduce_init|Reduce_local|Reduce_scatter|"
     "Reduce_scatter_block|Reduce_scatter_block_init|Reduce_scatter_init|Register_datarep|"
     "Request_c2f|Request_f2c|Request_free|Request_get_status|Rget|Rget_accumulate|Rput|Rsend|"
     "Rsend_init|Scan|Scan_init|Scatter|Scatter_init|Scatterv|Scatterv_init|Send|Send_init|"
     "Sendrecv|Sendrecv_replace|Session_call_errhandler|Session_create_errhandler|"
     "Session_finalize|Session_get_errhandler|Session_get_info|Session_get_nth_pset|"
     "Session_get_num_psets|Session_get_pset_info|Session_init|Session_set_errhandler|Sizeof|"
     "Ssend|Ssend_init|Start|Startall|Status_c2f|Status_f2c|Status_set_cancelled|"
     "Status_set_elements|Status_set_elements_x|Test|Test_cancelled|Testall|Testany|Testsome|"
     "Topo_test|Type_c2f|Type_commit|Type_contiguous|Type_create_darray|Type_create_f90_complex|"
     "Type_create_f90_integer|Type_create_f90_real|Type_create_hindexed|"
     "Type_create_hindexed_block|Type_create_hvector|Type_create_indexed_block|"
     "Type_create_keyval|Type_create_resized|Type_create_struct|Type_create_subarray|"
     "Type_delete_attr|Type_dup|Type_extent|Type_f2c|Type_free|Type_free_keyval|Type_get_attr|"
     "Type_get_contents|Type_get_envelope|Type_get_extent|Type_get_extent_x|Type_get_name|"
     "Type_get_true_extent|Type_get_true_extent_x|Type_hindexed|Type_hvector|Type_indexed|"
     "Type_lb|Type_match_size|Type_set_attr|Type_set_name|Type_size|Type_size_x|Type_struct|"
     "Type_ub|Type_vector|Unpack|Unpack_external|Unpublish_name|Wait|Waitall|Waitany|Waitsome|"
     "Win_allocate|Win_allocate_shared|Win_attach|Win_c2f|Win_call_errhandler|Win_complete|"
     "Win_create|Win_create_dynamic|Win_create_errhandler|Win_create_keyval|Win_delete_attr|"
     "Win_detach|Win_f2c|Win_fence|Win_flush|Win_flush_all|Win_flush_local|Win_flush_local_all|"
     "Win_free|Win_free_keyval|Win_get_attr|Win_get_errhandler|Win_get_group|Win_get_info|"
     "Win_get_name|Win_lock|Win_lock_all|Win_post|Win_set_attr|Win_set_errhandler|Win_set_info|"
     "Win_set_name|Win_shared_query|Win_start|Win_sync|Win_test|Win_unlock|Win_unlock_all|"
     "Win_wait|Wtick|Wtime",
     "|_c|_|__|_f08|_f08_|()"},
    {0},
};

static const NameFamily routines[] = {
    {"cu|cuda|hip",
     "ConfigureCall|CtxCreate|CtxDestroy|CtxGetApiVersion|CtxGetCurrent|CtxGetDevice|"
     "CtxPopCurrent|CtxPushCurrent|CtxSetCurrent|CtxSynchronize|DeviceCanAccessPeer|"
     "DeviceComputeCapability|DeviceDisablePeerAccess|DeviceEnablePeerAccess|DeviceGet|"
     "DeviceGetAttribute|DeviceGetCount|DeviceGetLimit|DeviceGetName|DeviceGetPCIBusId|"
     "DeviceGetStreamPriorityRange|DeviceGetUuid|DevicePrimaryCtxReset|DevicePrimaryCtxRetain|"
     "DeviceReset|DeviceSetCacheConfig|DeviceSetLimit|DeviceSynchronize|DeviceTotalMem|"
     "DriverGetVersion|EventCreate|EventCreateWithFlags|EventDestroy|EventElapsedTime|"
     "EventQuery|EventRecord|EventRecordWithFlags|EventSynchronize|ExtLaunchKernel|"
     "ExtModuleLaunchKernel|Free|FreeArray|FreeAsync|FreeHost|FuncGetAttribute|"
     "FuncGetAttributes|FuncSetAttribute|FuncSetCacheConfig|GetDevice|GetDeviceCount|"
     "GetDeviceProperties|GetErrorName|GetErrorString|GetLastError|GetProcAddress|"
     "GetSymbolAddress|GraphCreate|GraphDestroy|GraphExecDestroy|GraphExecUpdate|"
     "GraphInstantiate|GraphLaunch|HostAlloc|HostFree|HostGetDevicePointer|HostMalloc|"
     "HostRegister|HostUnregister|Init|IpcCloseMemHandle|IpcGetEventHandle|IpcGetMemHandle|"
     "IpcOpenEventHandle|IpcOpenMemHandle|Launch|LaunchCooperativeKernel|LaunchHostFunc|"
     "LaunchKernel|LaunchKernelEx|LaunchKernelExC|Malloc|Malloc3D|MallocArray|MallocAsync|"
     "MallocHost|MallocManaged|MallocPitch|MemAdvise|MemAlloc|MemAllocAsync|MemAllocHost|"
     "MemAllocManaged|MemAllocPitch|Memcpy|Memcpy2D|Memcpy2DAsync|Memcpy3D|Memcpy3DAsync|"
     "MemcpyAsync|MemcpyDtoD|MemcpyDtoDAsync|MemcpyDtoH|MemcpyDtoHAsync|MemcpyFromSymbol|"
     "MemcpyFromSymbolAsync|MemcpyHtoD|MemcpyHtoDAsync|MemcpyPeer|MemcpyPeerAsync|"
     "MemcpyToSymbol|MemcpyToSymbolAsync|MemcpyWithStream|MemFree|MemFreeAsync|MemFreeHost|"
     "MemGetAddressRange|MemGetInfo|MemHostAlloc|MemHostGetDevicePointer|MemHostRegister|"
     "MemHostUnregister|MemPrefetchAsync|Memset|Memset2D|MemsetAsync|MemsetD16|MemsetD32|"
     "MemsetD32Async|MemsetD8|MemsetD8Async|ModuleGetFunction|ModuleGetGlobal|"
     "ModuleLaunchKernel|ModuleLoad|ModuleLoadData|ModuleLoadDataEx|ModuleUnload|"
     "OccupancyMaxActiveBlocksPerMultiprocessor|"
     "OccupancyMaxActiveBlocksPerMultiprocessorWithFlags|PeekAtLastError|PointerGetAttribute|"
     "PointerGetAttributes|ProfilerStart|ProfilerStop|RuntimeGetVersion|SetDevice|"
     "SetDeviceFlags|SetupArgument|StreamAddCallback|StreamBeginCapture|StreamCreate|"
     "StreamCreateWithFlags|StreamCreateWithPriority|StreamDestroy|StreamEndCapture|"
     "StreamGetCaptureInfo|StreamGetPriority|StreamIsCapturing|StreamQuery|StreamSynchronize|"
     "StreamWaitEvent|Synchronize|ThreadExit|ThreadSynchronize",
     "|_v2|_v3|_ptsz|_ptds|_v2_ptsz|_v2_ptds"},
    {"__cuda|__hip",
     "PopCallConfiguration|PushCallConfiguration|RegisterFatBinary|RegisterFunction",
     ""},
    {"cl",
     "BuildProgram|CompileProgram|CreateBuffer|CreateCommandQueue|"
     "CreateCommandQueueWithProperties|CreateContext|CreateContextFromType|CreateImage|"
     "CreateImage2D|CreateImage3D|CreateKernel|CreateKernelsInProgram|CreatePipe|"
     "CreateProgramWithBinary|CreateProgramWithBuiltInKernels|CreateProgramWithIL|"
     "CreateProgramWithSource|CreateSampler|CreateSamplerWithProperties|CreateSubBuffer|"
     "CreateSubDevices|CreateUserEvent|EnqueueBarrier|EnqueueBarrierWithWaitList|"
     "EnqueueCopyBuffer|EnqueueCopyBufferRect|EnqueueCopyBufferToImage|EnqueueCopyImage|"
     "EnqueueCopyImageToBuffer|EnqueueFillBuffer|EnqueueFillImage|EnqueueMapBuffer|"
     "EnqueueMapImage|EnqueueMarker|EnqueueMarkerWithWaitList|EnqueueMigrateMemObjects|"
     "EnqueueNativeKernel|EnqueueNDRangeKernel|EnqueueReadBuffer|EnqueueReadBufferRect|"
     "EnqueueReadImage|EnqueueSVMFree|EnqueueSVMMap|EnqueueSVMMemcpy|EnqueueSVMMemFill|"
     "EnqueueSVMUnmap|EnqueueTask|EnqueueUnmapMemObject|EnqueueWaitForEvents|EnqueueWriteBuffer|"
     "EnqueueWriteBufferRect|EnqueueWriteImage|Finish|Flush|GetCommandQueueInfo|GetContextInfo|"
     "GetDeviceIDs|GetDeviceInfo|GetEventInfo|GetEventProfilingInfo|GetExtensionFunctionAddress|"
     "GetExtensionFunctionAddressForPlatform|GetImageInfo|GetKernelArgInfo|GetKernelInfo|"
     "GetKernelWorkGroupInfo|GetMemObjectInfo|GetPlatformIDs|GetPlatformInfo|"
     "GetProgramBuildInfo|GetProgramInfo|GetSamplerInfo|GetSupportedImageFormats|LinkProgram|"
     "ReleaseCommandQueue|ReleaseContext|ReleaseDevice|ReleaseEvent|ReleaseKernel|"
     "ReleaseMemObject|ReleaseProgram|ReleaseSampler|RetainCommandQueue|RetainContext|"
     "RetainDevice|RetainEvent|RetainKernel|RetainMemObject|RetainProgram|RetainSampler|"
     "SetCommandQueueProperty|SetEventCallback|SetKernelArg|SetKernelArgSVMPointer|"
     "SetMemObjectDestructorCallback|SetUserEventStatus|SVMAlloc|SVMFree|UnloadCompiler|"
     "UnloadPlatformCompiler|WaitForEvents",
     ""},
    {"nccl",
     "AllGather|AllReduce|AllToAll|Bcast|Broadcast|CommDestroy|CommInitAll|CommInitRank|"
     "GetUniqueId|GroupEnd|GroupStart|Recv|Reduce|ReduceScatter|Send",
     ""},
    {"pthread_",
     "barrier_destroy|barrier_init|barrier_wait|cancel|cond_broadcast|cond_destroy|cond_init|"
     "cond_signal|cond_timedwait|cond_wait|create|detach|exit|join|mutex_destroy|mutex_init|"
     "mutex_lock|mutex_timedlock|mutex_trylock|mutex_unlock|once|rwlock_destroy|rwlock_init|"
     "rwlock_rdlock|rwlock_tryrdlock|rwlock_trywrlock|rwlock_unlock|rwlock_wrlock|spin_destroy|"
     "spin_init|spin_lock|spin_trylock|spin_unlock",
     ""},
    {"omp_",
     "destroy_lock|destroy_nest_lock|get_max_threads|get_num_threads|get_thread_num|get_wtime|"
     "init_lock|init_lock_with_hint|init_nest_lock|init_nest_lock_with_hint|set_lock|"
     "set_nest_lock|set_num_threads|target_alloc|target_free|target_memcpy|test_lock|"
     "test_nest_lock|unset_lock|unset_nest_lock",
     ""},
    {"shmem_",
     "align|alltoall32|alltoall64|barrier|barrier_all|broadcast32|broadcast64|calloc|clear_lock|"
     "collect32|collect64|fcollect32|fcollect64|fence|finalize|free|get128|get32|get64|getmem|"
     "getmem_nbi|global_exit|init|init_thread|malloc|my_pe|n_pes|ptr|put128|put32|put64|putmem|"
     "putmem_nbi|quiet|realloc|set_lock|sync|sync_all|test_lock|wait|wait_until",
     ""},
    {"shmem_char_|shmem_short_|shmem_int_|shmem_long_|shmem_longlong_|shmem_float_|"
     "shmem_double_|shmem_longdouble_|shmem_uint_|shmem_ulong_|shmem_ulonglong_|shmem_size_|"
     "shmem_int32_|shmem_int64_|shmem_uint32_|shmem_uint64_",
     "add|and_to_all|atomic_add|atomic_compare_swap|atomic_fetch|atomic_fetch_add|"
     "atomic_fetch_inc|atomic_inc|atomic_set|atomic_swap|cswap|fadd|finc|g|get|get_nbi|iget|inc|"
     "iput|max_to_all|min_to_all|or_to_all|p|prod_to_all|put|put_nbi|sum_to_all|swap|test|wait|"
     "wait_until|xor_to_all",
     ""},
    {"",
     "BUFFER FLUSH|COMPUTE IDLE|DEVICE SYNCHRONIZE|flush_cupti_activity_buffer|MEASUREMENT OFF|"
     "THREADS|TRACE BUFFER FLUSH|WAIT FOR COMMAND QUEUE",
     ""},
    {0},
};

static const NameFamily constructs[] = {
    {"!$omp ",
     "atomic|barrier|create task|critical|critical sblock|do|flush|for|idle|implicit barrier|"
     "implicit task|implicit_task|loop|masked|master|offloading flush|ordered|ordered sblock|"
     "parallel|parallel do|parallel for|parallel sections|section|sections|single|single sblock|"
     "target|target data|target update|task|taskgroup|taskloop|taskwait|taskyield|teams|"
     "untied task|wait_atomic|wait_barrier|wait_critical|wait_lock|wait_nest_lock|wait_ordered|"
     "wait_taskgroup|wait_taskwait|workshare",
     ""},
    {"acc_",
     "compute|data|data_enter|data_exit|download|init|launch_kernel|shutdown|update|upload|wait",
     ""},
    {0},
};

static const NameFamily system_calls[] = {
    {"",
     "aio_cancel|aio_error|aio_fsync|aio_read|aio_return|aio_suspend|aio_write|aligned_alloc|"
     "calloc|close|creat|dup|dup2|dup3|fclose|fcntl|fdatasync|fdopen|fflush|fgetc|fgetpos|fgets|"
     "fopen|fprintf|fputc|fputs|fread|free|freopen|fscanf|fseek|fseeko|fsetpos|fsync|ftell|"
     "ftello|fwrite|getc|gets|lio_listio|lockf|lseek|malloc|memalign|open|openat|posix_memalign|"
     "pread|preadv|printf|puts|pwrite|pwritev|read|readv|realloc|remove|rewind|select|sync|"
     "syncfs|ungetc|unlink|unlinkat|valloc|write|writev",
     "|64"},
    {0},
};

/* "#" stands for a number. */
static const NameFamily terms[] = {
    {"",
     "All pthread locations|Comm ${id}|cpu #|CUDA Context #|CUDA[#:#]|CUDA_GROUP|CUDA_WINDOW|"
     "HIP Context #|HIP[#:#]|HIP_GROUP|Master thread|Metric Location Group|metrics for cpu #|"
     "MPI Rank #|MPI_COMM_#|MPI_COMM_SELF|MPI_COMM_WORLD|OMP thread #|OPENCL_GROUP|"
     "Orphan thread #|Per process metrics|Process|Process x Threads CPU Locations|"
     "Pthread thread #|stderr|STDERR_FILENO|stdin|STDIN_FILENO|stdout|STDOUT_FILENO|Thread|"
     "Thread team ${id}|Win ${id}|Window ${id}",
     ""},
    {"",
     "core|cpu|CUDA|CUDA Device|HIP|ISO C I/O|ISOC|Kokkos|machine|MPI|MPI I/O|MPI-IO|node|numa|"
     "OMP|OMPT|OpenACC|OpenCL|OPENCL|OpenMP|OPENMP|Orphan thread|package|POSIX|POSIX I/O|"
     "Pthread|PTHREAD|rack|ROCm Device|Score-P #.#|Score-P #.#.#|SHMEM|socket|switch",
     ""},
    {"",
     "ALLOCATION_SIZE|atomic type|callsite id|CUDA_DRV_API_RESULT|CUDA_EVENT_REF|"
     "CUDA_STREAM_REF|DEALLOCATION_SIZE|instance|Offset|OPENCL_EVENT_REF|OPENCL_QUEUE_REF|"
     "ProcessId|SOURCE_CODE_LOCATION|synchronization level|synchronization type|ThreadId",
     ""},
    {"",
     "branch-instructions|branch-misses|bytes_get|bytes_leaked|bytes_put|bytes_received|"
     "bytes_sent|cache-misses|cache-references|context-switches|cpu-clock|cpu-cycles|"
     "cpu-migrations|cycles|instructions|io_bytes_read|io_bytes_written|"
     "maximum_heap_memory_allocated|page-faults|ref-cycles|ru_inblock|ru_majflt|ru_maxrss|"
     "ru_minflt|ru_nivcsw|ru_nvcsw|ru_oublock|ru_stime|ru_utime|task-clock|time_enabled|"
     "time_running",
     ""},
    {"PAPI_L#_",
     "DCA|DCH|DCM|DCR|DCW|ICA|ICH|ICM|ICR|LDM|STM|TCA|TCH|TCM|TCR|TCW",
     ""},
    {"PAPI_",
     "BR_CN|BR_INS|BR_MSP|BR_NTK|BR_PRC|BR_TKN|BR_UCN|DP_OPS|FMA_INS|FP_INS|FP_OPS|INT_INS|"
     "LD_INS|LST_INS|MEM_WCY|REF_CYC|RES_STL|SP_OPS|SR_INS|STL_ICY|TLB_DM|TLB_IM|TLB_TL|TOT_CYC|"
     "TOT_IIS|TOT_INS|VEC_DP|VEC_INS|VEC_SP",
     ""},
    {"",
     "#|%|A|B|Byte|Bytes|bytes|C|GB|GHz|GiB|Hz|J|K|kB|KiB|MB|MHz|MiB|mJ|ms|mW|ns|s|sec|uJ|us|V|"
     "W",
     ""},
    {0},
};
// clang-format on

static char **alternatives(const char *text)
{
    return *text ? g_strsplit(text, "|", -1) : g_strdupv((char *[]){"", NULL});
}

static void add_family(GHashTable *set, const NameFamily *family, bool any_case)
{
    g_auto(GStrv) prefixes = alternatives(family->prefixes);
    g_auto(GStrv) stems = alternatives(family->stems);
    g_auto(GStrv) suffixes = alternatives(family->suffixes);
    for (char **prefix = prefixes; *prefix; prefix++) {
        for (char **stem = stems; *stem; stem++) {
            for (char **suffix = suffixes; *suffix; suffix++) {
                g_autofree char *name = g_strconcat(*prefix, *stem, *suffix, NULL);
                g_hash_table_add(set, any_case ? g_ascii_strdown(name, -1) : g_strdup(name));
            }
        }
    }
}

static char *fold_numbers(const char *text)
{
    GString *folded = g_string_new(NULL);
    for (; *text; text++)
        if (!g_ascii_isdigit(text[0]) || !g_ascii_isdigit(text[1]))
            g_string_append_c(folded, g_ascii_isdigit(*text) ? '#' : *text);
    return g_string_free(folded, FALSE);
}

static GHashTable *names_of(NameClass vocabulary)
{
    static const NameFamily *const families[VOCABULARIES] = {mpi_routines, routines, constructs,
                                                             system_calls, terms};
    static GHashTable *_Atomic sets[VOCABULARIES];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (sets[vocabulary])
        return sets[vocabulary];
    pthread_mutex_lock(&lock);
    if (!sets[vocabulary]) {
        GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (const NameFamily *family = families[vocabulary]; family->stems; family++)
            add_family(set, family, vocabulary == MPI_ROUTINES);
        sets[vocabulary] = set;
    }
    pthread_mutex_unlock(&lock);
    return sets[vocabulary];
}

bool vocabulary_has(NameClass vocabulary, const char *text)
{
    g_autofree char *folded = vocabulary == MPI_ROUTINES ? g_ascii_strdown(text, -1)
                              : vocabulary == TERMS      ? fold_numbers(text)
                                                         : g_strdup(text);
    /* A number alone could be anything; "#" alone is a unit. */
    return g_hash_table_contains(names_of(vocabulary), folded) && !g_ascii_isdigit(*text);
}
