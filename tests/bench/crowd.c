/* Writes a trace of two ranks with very many of one thing, so that costs can be seen to be linear.
 */
#include "../../contrib/demo/archive.h"

#include <glib.h>
#include <stdint.h>
#include <stdlib.h>

enum { RANKS = 2, ROUNDS = 4, NAME = 0, WORLD = 0 };
enum { MAIN, SEND, RECV, IRECV, WAIT, BARRIER, REGIONS };

static const char *const region_names[] = {"main",      "MPI_Send", "MPI_Recv",
                                           "MPI_Irecv", "MPI_Wait", "MPI_Barrier"};

static uint32_t count, comms = 1, metrics;
static OTF2_EvtWriter *files[RANKS];
static uint64_t now = 1;

#define WRITE(rank, kind, ...) must(OTF2_EvtWriter_##kind(files[rank], NULL, now++, __VA_ARGS__))
#define CALL(rank, region, kind, ...)                                                              \
    (WRITE(rank, Enter, region), WRITE(rank, kind, __VA_ARGS__), WRITE(rank, Leave, region))

static void write_tags(void)
{
    for (uint32_t tag = 0; tag < count; tag++) {
        CALL(0, SEND, MpiSend, 1, WORLD, tag, 8);
        CALL(1, RECV, MpiRecv, 0, WORLD, tag, 8);
    }
}

static void write_comms(void)
{
    comms = count;
    for (uint32_t comm = 0; comm < count; comm++) {
        for (int rank = 0; rank < RANKS; rank++) {
            WRITE(rank, Enter, BARRIER);
            must(OTF2_EvtWriter_MpiCollectiveBegin(files[rank], NULL, now++));
        }
        for (int rank = 0; rank < RANKS; rank++) {
            WRITE(rank, MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, comm,
                  OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
            WRITE(rank, Leave, BARRIER);
        }
    }
}

/* Requests stay outstanding while as many other messages pass. */
static void write_requests(void)
{
    for (uint32_t request = 0; request < count; request++)
        CALL(1, IRECV, MpiIrecvRequest, request);
    for (uint32_t i = 0; i < count; i++) {
        CALL(0, SEND, MpiSend, 1, WORLD, 0, 8);
        CALL(1, RECV, MpiRecv, 0, WORLD, 0, 8);
    }
    for (uint32_t request = 0; request < count; request++) {
        CALL(0, SEND, MpiSend, 1, WORLD, 1, 8);
        CALL(1, WAIT, MpiIrecv, 0, WORLD, 1, 8, request);
    }
}

/* All messages arrive before the first receive, and are received in the reverse order. */
static void write_unexpected(void)
{
    for (uint32_t tag = 0; tag < count; tag++)
        CALL(0, SEND, MpiSend, 1, WORLD, tag, 8);
    for (uint32_t tag = count; tag--;)
        CALL(1, RECV, MpiRecv, 0, WORLD, tag, 8);
}

/* All are held at once, and the oldest is released first. */
static void write_locks(void)
{
    for (uint32_t lock = 0; lock < count; lock++)
        WRITE(0, ThreadAcquireLock, OTF2_PARADIGM_PTHREAD, lock, 0);
    for (uint32_t lock = 0; lock < count; lock++)
        WRITE(0, ThreadReleaseLock, OTF2_PARADIGM_PTHREAD, lock, 0);
}

static void write_metrics(void)
{
    metrics = count;
    for (uint64_t i = 0; i < (uint64_t)2 * ROUNDS; i++) {
        for (uint32_t metric = 0; metric < count; metric++)
            must(OTF2_EvtWriter_Metric(files[0], NULL, now, metric, 1,
                                       (OTF2_Type[]){OTF2_TYPE_UINT64},
                                       (OTF2_MetricValue[]){{.unsigned_int = i}}));
        must((i % 2 ? OTF2_EvtWriter_Leave : OTF2_EvtWriter_Enter)(files[0], NULL, now++, MAIN));
    }
}

static void write_definitions(OTF2_GlobalDefWriter *file, const uint64_t *events)
{
    static const uint64_t ranks[RANKS] = {0, 1};

    must(
        OTF2_GlobalDefWriter_WriteClockProperties(file, 1000000, 0, now, OTF2_UNDEFINED_TIMESTAMP));
    for (uint32_t id = 0; id < REGIONS; id++) {
        must(OTF2_GlobalDefWriter_WriteString(file, id, region_names[id]));
        must(OTF2_GlobalDefWriter_WriteRegion(file, id, id, id, id, OTF2_REGION_ROLE_FUNCTION,
                                              id == MAIN ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI,
                                              0, OTF2_UNDEFINED_STRING, 0, 0));
    }
    must(OTF2_GlobalDefWriter_WriteSystemTreeNode(file, 0, NAME, NAME,
                                                  OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        must(OTF2_GlobalDefWriter_WriteLocationGroup(
            file, rank, NAME, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP));
        must(OTF2_GlobalDefWriter_WriteLocation(file, rank, NAME, OTF2_LOCATION_TYPE_CPU_THREAD,
                                                events[rank], rank));
    }
    for (uint32_t id = 0; id < 2; id++)
        must(OTF2_GlobalDefWriter_WriteGroup(
            file, id, NAME, id ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS,
            OTF2_PARADIGM_MPI, 0, RANKS, ranks));
    for (uint32_t id = 0; id < comms; id++)
        must(OTF2_GlobalDefWriter_WriteComm(file, id, NAME, 1, OTF2_UNDEFINED_COMM, 0));
    for (uint32_t id = 0; id < metrics; id++) {
        must(OTF2_GlobalDefWriter_WriteMetricMember(file, id, NAME, NAME, OTF2_METRIC_TYPE_USER,
                                                    OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64,
                                                    OTF2_BASE_DECIMAL, 0, NAME));
        must(OTF2_GlobalDefWriter_WriteMetricClass(file, id, 1, &id, OTF2_METRIC_SYNCHRONOUS_STRICT,
                                                   OTF2_RECORDER_KIND_CPU));
    }
}

static void write_trace(const char *folder, void (*write_events)(void))
{
    OTF2_Archive *archive = archive_create(folder, OTF2_CHUNK_SIZE_EVENTS_DEFAULT, RANKS);
    uint64_t events[RANKS];

    for (int rank = 0; rank < RANKS; rank++)
        files[rank] = OTF2_Archive_GetEvtWriter(archive, rank);
    write_events();
    for (int rank = 0; rank < RANKS; rank++) {
        must(OTF2_EvtWriter_GetNumberOfEvents(files[rank], &events[rank]));
        must(OTF2_Archive_CloseEvtWriter(archive, files[rank]));
        must(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank)));
    }
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), events);
    archive_close(archive);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*write)(void);
    } things[] = {{"tags", write_tags},         {"comms", write_comms},
                  {"requests", write_requests}, {"unexpected", write_unexpected},
                  {"locks", write_locks},       {"metrics", write_metrics}};

    for (size_t i = 0; argc == 4 && i < G_N_ELEMENTS(things); i++) {
        if (g_str_equal(argv[1], things[i].name) && (count = strtoul(argv[2], NULL, 10))) {
            write_trace(argv[3], things[i].write);
            return 0;
        }
    }
    g_printerr("Usage: crowd tags|comms|requests|unexpected|locks|metrics COUNT NEW-FOLDER\n");
    return 2;
}
