/* Writes the archives of an imaginary job, one for each process, as separate JVMs would leave them.
 *
 * The driver hands tasks to its workers and collects the results. Each side calls `send` and
 * `receive` with the message's id as a parameter, and knows nothing of the other: each archive has
 * its own ids, its own clock, and a date. */
#include "../demo/archive.h"

#include <glib.h>
#include <stdlib.h>

enum { MAIN, SEND, RECEIVE, COMPUTE, REGIONS };
enum { S_EMPTY = REGIONS, S_ID, S_CLUSTER, S_MACHINE, S_NODE, S_THREAD, S_HOST, S_PROCESS };
static const char *const strings[] = {"main", "send",    "receive", "compute", "",
                                      "id",   "cluster", "machine", "node",    "main thread"};

/* In microseconds. A round has one task for each worker. */
enum { ROUND = 1000000, SETUP = 100000, HANDING = 200000, WORK = 500000, LATENCY = 20000 };
static const uint64_t FIRST_DATE = 1714564800000000000; /* 2024-05-01 12:00:00 UTC */

static int workers = 2, rounds = 3;

typedef struct {
    OTF2_EvtWriter *file;
    uint64_t ticks_per_us, epoch;
} Process;

static uint64_t tick(const Process *process, uint64_t time)
{
    return process->epoch + time * process->ticks_per_us;
}

static void call(const Process *process, OTF2_RegionRef region, uint64_t from, uint64_t to, int id)
{
    must(OTF2_EvtWriter_Enter(process->file, NULL, tick(process, from), region));
    if (id)
        must(OTF2_EvtWriter_ParameterInt(process->file, NULL, tick(process, from), 0, id));
    must(OTF2_EvtWriter_Leave(process->file, NULL, tick(process, to), region));
}

/* The driver's time for one message, and when it begins to send a worker its task. */
static uint64_t slot(void)
{
    return HANDING / (uint64_t)workers;
}

static uint64_t handed(int round, int worker)
{
    return SETUP + (uint64_t)round * ROUND + (uint64_t)(worker - 1) * slot();
}

static int task_id(int round, int worker)
{
    return 2 * (round * workers + worker);
}

static void drive(const Process *driver, int round)
{
    for (int worker = 1; worker <= workers; worker++)
        call(driver, SEND, handed(round, worker), handed(round, worker) + slot() / 2,
             task_id(round, worker));
    uint64_t now = handed(round, workers + 1);
    for (int worker = 1; worker <= workers; worker++) {
        uint64_t arrival = handed(round, worker) + WORK + 2 * LATENCY;
        call(driver, RECEIVE, now, arrival, task_id(round, worker) + 1);
        now = arrival;
    }
}

static void work(const Process *process, int round, int worker)
{
    uint64_t begun = handed(round, worker) + LATENCY, done = begun + WORK;
    call(process, RECEIVE, handed(round, 1) - SETUP / 2, begun, task_id(round, worker));
    call(process, COMPUTE, begun, done, 0);
    call(process, SEND, done, done + LATENCY / 2, task_id(round, worker) + 1);
}

static void define(OTF2_GlobalDefWriter *file, const char *name, int number, uint64_t events)
{
    g_autofree char *host = g_strdup_printf("node%d", number);
    for (OTF2_StringRef i = 0; i < G_N_ELEMENTS(strings); i++)
        must(OTF2_GlobalDefWriter_WriteString(file, i, strings[i]));
    must(OTF2_GlobalDefWriter_WriteString(file, S_HOST, host));
    must(OTF2_GlobalDefWriter_WriteString(file, S_PROCESS, name));
    must(OTF2_GlobalDefWriter_WriteSystemTreeNode(file, 0, S_CLUSTER, S_MACHINE,
                                                  OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    must(OTF2_GlobalDefWriter_WriteSystemTreeNode(file, 1, S_HOST, S_NODE, 0));
    must(OTF2_GlobalDefWriter_WriteLocationGroup(
        file, 0, S_PROCESS, OTF2_LOCATION_GROUP_TYPE_PROCESS, 1, OTF2_UNDEFINED_LOCATION_GROUP));
    must(OTF2_GlobalDefWriter_WriteLocation(file, 0, S_THREAD, OTF2_LOCATION_TYPE_CPU_THREAD,
                                            events, 0));
    for (OTF2_RegionRef region = 0; region < REGIONS; region++)
        must(OTF2_GlobalDefWriter_WriteRegion(file, region, region, region, S_EMPTY,
                                              OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER,
                                              OTF2_REGION_FLAG_NONE, S_EMPTY, 0, 0));
    must(OTF2_GlobalDefWriter_WriteParameter(file, 0, S_ID, OTF2_PARAMETER_TYPE_INT64));
}

/* The driver is number 0. It counts microseconds, and the workers nanoseconds since their boot. */
static void write_process(const char *folder, int number)
{
    g_autofree char *name = number ? g_strdup_printf("worker%d", number) : g_strdup("driver");
    g_autofree char *path = g_build_filename(folder, name, NULL);
    OTF2_Archive *archive = archive_create(path, OTF2_CHUNK_SIZE_MIN, 1);
    Process process = {OTF2_Archive_GetEvtWriter(archive, 0), number ? 1000 : 1,
                       (uint64_t)(number + 1) * 86400000000000};
    uint64_t start = number ? SETUP / 4 : 0, end = handed(rounds, 1) - start, events;

    must(OTF2_EvtWriter_Enter(process.file, NULL, tick(&process, start), MAIN));
    for (int round = 0; round < rounds; round++)
        number ? work(&process, round, number) : drive(&process, round);
    must(OTF2_EvtWriter_Leave(process.file, NULL, tick(&process, end), MAIN));
    must(OTF2_EvtWriter_GetNumberOfEvents(process.file, &events));
    must(OTF2_Archive_CloseEvtWriter(archive, process.file));
    must(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, 0)));

    OTF2_GlobalDefWriter *definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    must(OTF2_GlobalDefWriter_WriteClockProperties(
        definitions, process.ticks_per_us * 1000000, tick(&process, start),
        (end - start) * process.ticks_per_us, FIRST_DATE + start * 1000));
    define(definitions, name, number, events);
    archive_close(archive);
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"workers", 0, 0, G_OPTION_ARG_INT, &workers, "Number of workers (2)", "N"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &rounds, "Tasks for each worker (3)", "N"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("FOLDER");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2 || workers < 1 ||
        rounds < 1) {
        g_printerr("usage: job [--workers=N] [--rounds=N] FOLDER\n");
        return 2;
    }
    for (int number = 0; number <= workers; number++)
        write_process(argv[1], number);
    return EXIT_SUCCESS;
}
