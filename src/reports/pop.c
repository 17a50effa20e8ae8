#include "reports/pop.h"

const PopMetricInfo pop_metrics[METRIC_COUNT] = {
    {"hybrid", "hybrid efficiency", "any time of a thread that is not useful", 0, true},
    {"parallel", "parallel efficiency", "time in MPI", 1, true},
    {"load_balance", "load balance", "some ranks have more work than others", 2, false},
    {"communication", "communication", "the busiest rank spends time in MPI", 2, true},
    {"serialisation", "serialisation", "ranks would wait even on an ideal network", 3, false},
    {"transfer", "transfer", "moving data takes time", 3, false},
    {"thread_parallel", "thread efficiency", "threads do not work outside MPI", 1, true},
    {"thread_occupancy", "thread occupancy", "workers idle while one thread runs", 2, false},
    {"thread_synchronisation", "thread synchronisation", "threads wait at barriers and locks", 2,
     false},
    {"offload", "offload", "the host is in an accelerator's API", 1, false},
    {"device_parallel", "device efficiency", "any time in which a device does not compute", 0,
     true},
    {"device_load_balance", "device load balance", "some devices compute more than others", 1,
     false},
    {"device_communication", "device communication", "devices only copy or communicate", 1, false},
    {"device_orchestration", "device orchestration", "devices are given no work", 1, false},
};
