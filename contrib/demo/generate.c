/* Writes the trace of an imaginary MPI solver, shaped like Score-P's: local ids with mapping
 * tables, clock offsets, and an irregular call tree. It is the quickstart's demo and the
 * benchmark's input.
 *
 * In each time step every rank posts messages to its two neighbours, computes for a time of its
 * own, waits for the messages and joins an Allreduce. Steps have a fixed length, so each rank's
 * file can be written without knowing the others. */
#include "archive.h"

#include <glib.h>
#include <stdlib.h>

static const char *const verbs[] = {"apply", "build",  "compute", "gather",
                                    "pack",  "reduce", "solve",   "update"};
static const char *const nouns[] = {
    "flux",     "mesh",   "cells",   "faces",   "halo",   "matrix",   "vector",  "residual",
    "pressure", "energy", "forces",  "stencil", "bounds", "gradient", "limiter", "sources",
    "density",  "levels", "weights", "norm",    "blocks", "velocity", "indices", "edges"};

static const struct {
    const char *name;
    OTF2_RegionRole role;
} fixed_regions[] = {
    {"main", OTF2_REGION_ROLE_FUNCTION},           {"timestep", OTF2_REGION_ROLE_FUNCTION},
    {"MPI_Irecv", OTF2_REGION_ROLE_POINT2POINT},   {"MPI_Isend", OTF2_REGION_ROLE_POINT2POINT},
    {"MPI_Waitall", OTF2_REGION_ROLE_POINT2POINT}, {"MPI_Allreduce", OTF2_REGION_ROLE_COLL_ALL2ALL},
};

enum { MAIN, TIMESTEP, IRECV, ISEND, WAITALL, ALLREDUCE, FIRST_FUNCTION };
enum {
    FUNCTIONS = G_N_ELEMENTS(verbs) * G_N_ELEMENTS(nouns),
    REGIONS = FIRST_FUNCTION + FUNCTIONS,
    LAYER = 24, /* functions call a few of the next layer */
    RANKS_PER_NODE = 8,
    /* In ticks */
    COMPUTE = 440000, /* at most */
    REST = 160000,    /* of a step */
    GAP = 8000,       /* between two events of the computation, at most */
    MPI_GAP = 1500,
    DRIFT = 200,
    /* In each step, about */
    COMPUTE_EVENTS = 90,
    OTHER_EVENTS = 24,
};

static const uint64_t ticks_per_second = 2500000000, first_tick = 7397466977622557;

static struct {
    int ranks, heavy, compute, seed;
    gint64 events;
    gboolean metric, attributes;
} options = {.ranks = 8, .heavy = 1, .compute = 100, .events = 400000};

typedef struct {
    OTF2_EvtWriter *file;
    OTF2_AttributeList *attributes;
    uint32_t rank;
    uint64_t now, epoch; /* the rank's clock is ahead by its epoch */
    uint64_t dice, cycles, requests, gap;
} Rank;

static uint64_t compute_ticks(void)
{
    return (uint64_t)COMPUTE / 100 * options.compute;
}

static uint64_t step_ticks(void)
{
    return compute_ticks() + REST;
}

static uint32_t roll(Rank *rank, uint64_t sides)
{
    rank->dice = rank->dice * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((rank->dice >> 32) * sides >> 32);
}

static uint64_t later(Rank *rank, uint64_t most)
{
    return rank->now += 1 + roll(rank, most);
}

static uint32_t local_region(const Rank *rank, uint32_t region)
{
    return (region + 7 * (rank->rank + 1)) % REGIONS;
}

static uint64_t sample_later(Rank *rank, uint64_t most)
{
    static const OTF2_Type type = OTF2_TYPE_UINT64;
    uint64_t before = rank->now, time = later(rank, most);

    if (options.metric) {
        OTF2_MetricValue value = {.unsigned_int = rank->cycles += time - before + roll(rank, 64)};

        must(OTF2_EvtWriter_Metric(rank->file, NULL, time, 0, 1, &type, &value));
    }
    return time;
}

static void enter(Rank *rank, uint32_t region, uint64_t most)
{
    uint64_t time = sample_later(rank, most);

    if (options.attributes)
        must(OTF2_AttributeList_AddUint64(rank->attributes, 0, roll(rank, 100000)));
    must(OTF2_EvtWriter_Enter(rank->file, rank->attributes, time, local_region(rank, region)));
}

static void leave(Rank *rank, uint32_t region, uint64_t most)
{
    uint64_t time = sample_later(rank, most);

    must(OTF2_EvtWriter_Leave(rank->file, NULL, time, local_region(rank, region)));
}

static void compute(Rank *rank, uint32_t function, uint64_t deadline)
{
    uint32_t next_layer = (function / LAYER + 1) * LAYER;

    enter(rank, FIRST_FUNCTION + function, rank->gap);
    while (next_layer < FUNCTIONS && rank->now < deadline &&
           roll(rank, 100) < 30 + function % 5 * 9)
        compute(rank, next_layer + (function * 5 + roll(rank, 1 + roll(rank, 6))) % LAYER,
                deadline);
    leave(rank, FIRST_FUNCTION + function, rank->gap);
}

static uint32_t neighbour(const Rank *rank, uint32_t side)
{
    return (rank->rank + (side ? 1 : options.ranks - 1)) % options.ranks;
}

static uint64_t message_bytes(uint64_t step)
{
    return 1024UL << step % 7;
}

static void post_messages(Rank *rank, uint64_t step)
{
    for (uint32_t side = 0; side < 2; side++) {
        enter(rank, IRECV, MPI_GAP);
        must(OTF2_EvtWriter_MpiIrecvRequest(rank->file, NULL, later(rank, MPI_GAP),
                                            rank->requests + side));
        leave(rank, IRECV, MPI_GAP);
    }
    for (uint32_t side = 0; side < 2; side++) {
        enter(rank, ISEND, MPI_GAP);
        must(OTF2_EvtWriter_MpiIsend(rank->file, NULL, later(rank, MPI_GAP), neighbour(rank, side),
                                     0, side, message_bytes(step), rank->requests + 2 + side));
        leave(rank, ISEND, MPI_GAP);
    }
}

static void complete_messages(Rank *rank, uint64_t step)
{
    enter(rank, WAITALL, MPI_GAP);
    for (uint32_t side = 0; side < 2; side++) {
        must(OTF2_EvtWriter_MpiIrecv(rank->file, NULL, later(rank, MPI_GAP), neighbour(rank, side),
                                     0, !side, message_bytes(step), rank->requests + side));
        must(OTF2_EvtWriter_MpiIsendComplete(rank->file, NULL, later(rank, MPI_GAP),
                                             rank->requests + 2 + side));
    }
    leave(rank, WAITALL, MPI_GAP);
    rank->requests += 4;
}

static void time_step(Rank *rank, uint64_t step)
{
    uint64_t start = first_tick + rank->epoch + step * step_ticks();
    /* Every fourth rank has more work, so that the others have something to wait for. */
    uint64_t deadline =
        start + compute_ticks() / 100 * (70 + (rank->rank % 4 == 1) * 20 + roll(rank, 11));

    enter(rank, TIMESTEP, MPI_GAP);
    post_messages(rank, step);
    while (rank->now < deadline)
        compute(rank, roll(rank, 1 + roll(rank, LAYER)), deadline);
    complete_messages(rank, step);
    enter(rank, ALLREDUCE, MPI_GAP);
    must(OTF2_EvtWriter_MpiCollectiveBegin(rank->file, NULL, rank->now));
    rank->now = start + step_ticks() - 4L * MPI_GAP;
    must(OTF2_EvtWriter_MpiCollectiveEnd(rank->file, NULL, later(rank, MPI_GAP),
                                         OTF2_COLLECTIVE_OP_ALLREDUCE, 0, OTF2_UNDEFINED_UINT32, 8,
                                         8));
    leave(rank, ALLREDUCE, MPI_GAP);
    leave(rank, TIMESTEP, MPI_GAP);
}

static void write_mapping(OTF2_DefWriter *file, OTF2_MappingType type, const uint32_t *ids,
                          uint32_t count)
{
    OTF2_IdMap *map = OTF2_IdMap_CreateFromUint32Array(count, ids, false);

    must(OTF2_DefWriter_WriteMappingTable(file, type, map));
    OTF2_IdMap_Free(map);
}

static void write_local_definitions(OTF2_Archive *archive, Rank *rank)
{
    OTF2_DefWriter *file = OTF2_Archive_GetDefWriter(archive, rank->rank);
    uint32_t regions[REGIONS];
    int64_t offset = -(int64_t)rank->epoch;

    for (uint32_t region = 0; region < REGIONS; region++)
        regions[local_region(rank, region)] = region;
    write_mapping(file, OTF2_MAPPING_REGION, regions, REGIONS);
    write_mapping(file, OTF2_MAPPING_COMM, (uint32_t[]){1, 0}, 2);
    must(OTF2_DefWriter_WriteClockOffset(file, first_tick + rank->epoch, offset, 0));
    must(OTF2_DefWriter_WriteClockOffset(file, rank->now, offset + 1 + roll(rank, DRIFT), 0));
    must(OTF2_Archive_CloseDefWriter(archive, file));
}

/* Returns the number of events. */
static uint64_t write_rank(OTF2_Archive *archive, uint32_t number, uint64_t steps)
{
    uint64_t epoch = number / RANKS_PER_NODE * 123456789012ULL, events;
    Rank rank = {.file = OTF2_Archive_GetEvtWriter(archive, number),
                 .attributes = OTF2_AttributeList_New(),
                 .rank = number,
                 .now = first_tick + epoch,
                 .epoch = epoch,
                 .dice = ((uint64_t)options.seed << 32 | number) * 0x9e3779b97f4a7c15,
                 .gap = number == 0 ? GAP / options.heavy : GAP};

    enter(&rank, MAIN, MPI_GAP);
    for (uint64_t step = 0; step < steps; step++)
        time_step(&rank, step);
    leave(&rank, MAIN, MPI_GAP);
    must(OTF2_EvtWriter_GetNumberOfEvents(rank.file, &events));
    must(OTF2_Archive_CloseEvtWriter(archive, rank.file));
    OTF2_AttributeList_Delete(rank.attributes);
    write_local_definitions(archive, &rank);
    return events;
}

G_GNUC_PRINTF(2, 3)
static OTF2_StringRef string(OTF2_GlobalDefWriter *file, const char *format, ...)
{
    static OTF2_StringRef next;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    must(OTF2_GlobalDefWriter_WriteString(file, next, text));
    return next++;
}

static void define_regions(OTF2_GlobalDefWriter *file, OTF2_StringRef empty)
{
    OTF2_StringRef source = string(file, "solver.c");

    for (uint32_t id = 0; id < REGIONS; id++) {
        uint32_t function = id - FIRST_FUNCTION;
        bool fixed = id < FIRST_FUNCTION, mpi = fixed && id >= IRECV;
        OTF2_StringRef name = fixed ? string(file, "%s", fixed_regions[id].name)
                                    : string(file, "%s_%s", verbs[function % G_N_ELEMENTS(verbs)],
                                             nouns[function / G_N_ELEMENTS(verbs)]);

        must(OTF2_GlobalDefWriter_WriteRegion(
            file, id, name, name, empty, fixed ? fixed_regions[id].role : OTF2_REGION_ROLE_FUNCTION,
            mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER, 0,
            mpi ? OTF2_UNDEFINED_STRING : source, mpi ? 0 : 20 * id + 1, mpi ? 0 : 20 * id + 18));
    }
}

static void define_machine(OTF2_GlobalDefWriter *file, const uint64_t *events)
{
    OTF2_StringRef machine = string(file, "machine"), node = string(file, "node");
    OTF2_StringRef thread = string(file, "Master thread");

    must(OTF2_GlobalDefWriter_WriteSystemTreeNode(file, 0, machine, machine,
                                                  OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    for (int rank = 0; rank < options.ranks; rank++) {
        uint32_t host = 1 + rank / RANKS_PER_NODE;

        if (rank % RANKS_PER_NODE == 0)
            must(OTF2_GlobalDefWriter_WriteSystemTreeNode(file, host, string(file, "node%u", host),
                                                          node, 0));
        must(OTF2_GlobalDefWriter_WriteLocationGroup(file, rank, string(file, "MPI Rank %d", rank),
                                                     OTF2_LOCATION_GROUP_TYPE_PROCESS, host,
                                                     OTF2_UNDEFINED_LOCATION_GROUP));
        must(OTF2_GlobalDefWriter_WriteLocation(file, rank, thread, OTF2_LOCATION_TYPE_CPU_THREAD,
                                                events[rank], rank));
    }
}

static void define_communicators(OTF2_GlobalDefWriter *file, OTF2_StringRef empty)
{
    static const OTF2_GroupType types[] = {OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                           OTF2_GROUP_TYPE_COMM_SELF, OTF2_GROUP_TYPE_COMM_GROUP};
    g_autofree uint64_t *ranks = g_new(uint64_t, options.ranks);

    for (int rank = 0; rank < options.ranks; rank++)
        ranks[rank] = rank;
    for (uint32_t id = 0; id < G_N_ELEMENTS(types); id++)
        must(OTF2_GlobalDefWriter_WriteGroup(file, id, empty, types[id], OTF2_PARADIGM_MPI, 0,
                                             id == 1 ? 0 : options.ranks, ranks));
    must(OTF2_GlobalDefWriter_WriteComm(file, 0, string(file, "MPI_COMM_SELF"), 1,
                                        OTF2_UNDEFINED_COMM, 0));
    must(OTF2_GlobalDefWriter_WriteComm(file, 1, string(file, "MPI_COMM_WORLD"), 2,
                                        OTF2_UNDEFINED_COMM, 0));
}

static void write_definitions(OTF2_GlobalDefWriter *file, const uint64_t *events, uint64_t steps)
{
    OTF2_StringRef empty = string(file, "%s", "");

    must(OTF2_GlobalDefWriter_WriteClockProperties(file, ticks_per_second, first_tick,
                                                   steps * step_ticks() + MPI_GAP + DRIFT,
                                                   OTF2_UNDEFINED_TIMESTAMP));
    define_machine(file, events);
    define_regions(file, empty);
    define_communicators(file, empty);
    if (options.attributes)
        must(OTF2_GlobalDefWriter_WriteAttribute(file, 0, string(file, "elements"), empty,
                                                 OTF2_TYPE_UINT64));
    if (options.metric) {
        must(OTF2_GlobalDefWriter_WriteMetricMember(
            file, 0, string(file, "PAPI_TOT_CYC"), empty, OTF2_METRIC_TYPE_PAPI,
            OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, empty));
        must(OTF2_GlobalDefWriter_WriteMetricClass(
            file, 0, 1, (uint32_t[]){0}, OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU));
    }
}

static void write_trace(const char *folder)
{
    uint64_t calls =
        (options.ranks + options.heavy - 1ULL) * COMPUTE_EVENTS * options.compute / 100;
    uint64_t each_step = calls + (uint64_t)options.ranks * OTHER_EVENTS;
    if (options.metric)
        each_step += calls + (uint64_t)options.ranks * 14;
    uint64_t steps = MAX(options.events / each_step, 1);
    OTF2_Archive *archive = archive_create(folder, OTF2_CHUNK_SIZE_EVENTS_DEFAULT, options.ranks);
    g_autofree uint64_t *events = g_new(uint64_t, options.ranks);

    must(OTF2_Archive_SetCreator(archive, "froomfs demo"));
    for (int rank = 0; rank < options.ranks; rank++)
        events[rank] = write_rank(archive, rank, steps);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), events, steps);
    archive_close(archive);
}

int main(int argc, char **argv)
{
    static const GOptionEntry entries[] = {
        {"ranks", 0, 0, G_OPTION_ARG_INT, &options.ranks, "Processes (8)", "N"},
        {"events", 0, 0, G_OPTION_ARG_INT64, &options.events, "About so many events (400000)", "N"},
        {"heavy", 0, 0, G_OPTION_ARG_INT, &options.heavy, "Rank 0 makes N times the calls", "N"},
        {"compute", 0, 0, G_OPTION_ARG_INT, &options.compute, "Work between messages (100)", "%"},
        {"metric", 0, 0, G_OPTION_ARG_NONE, &options.metric, "A sample at each call", NULL},
        {"attributes", 0, 0, G_OPTION_ARG_NONE, &options.attributes, "One on each call", NULL},
        {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "Another trace of the same shape", "N"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("NEW-FOLDER");

    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2 || options.ranks < 1 ||
        options.events < 1 || options.heavy < 1 || options.compute < 1) {
        g_autofree char *help = g_option_context_get_help(context, TRUE, NULL);

        g_printerr("%s", help);
        return 2;
    }
    write_trace(argv[1]);
    return 0;
}
