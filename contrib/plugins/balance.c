/*
 * An agent plugin: load balance.
 *
 * report/balance.txt has each rank's useful time: what its first thread spends in calls, but not in
 * MPI. The balance is the mean of those times over their maximum.
 */
#include <froomfs/plugin.h>
#include <inttypes.h>
#include <string.h>

static double useful_seconds(Froomfs *fs, FroomfsId location, const bool *is_mpi)
{
    FroomfsId enter = froomfs_kind_find("Enter");
    FroomfsReader *reader = froomfs_open(fs, location, "Enter,Leave");
    int64_t depth = 0, mpi_depth = 0;
    uint64_t useful = 0, last = 0;
    for (const FroomfsEvent *event; (event = froomfs_next(reader));) {
        if (depth > 0 && mpi_depth <= 0)
            useful += froomfs_event_time(event) - last;
        last = froomfs_event_time(event);
        int change = froomfs_event_kind(event) == enter ? 1 : -1;
        FroomfsId region = froomfs_event_region(event);
        depth += change;
        mpi_depth += region != FROOMFS_NONE && is_mpi[region] ? change : 0;
    }
    froomfs_close(reader);
    return (double)useful / (double)froomfs_resolution(fs);
}

static bool is_first_thread(FroomfsLocation location)
{
    return location.rank != FROOMFS_NONE && location.thread == 0;
}

static void setup(Froomfs *fs)
{
    bool *is_mpi = froomfs_settings(fs, froomfs_region_count(fs) * sizeof *is_mpi);
    for (FroomfsId region = 0; region < froomfs_region_count(fs); region++)
        is_mpi[region] = strcmp(froomfs_region(fs, region).paradigm, "mpi") == 0;

    FroomfsId count = froomfs_location_count(fs), ranks = 0;
    double *useful = froomfs_shared(fs, count * sizeof *useful), sum = 0, most = 0;
    for (FroomfsId i = 0; i < count; i++) {
        if (!is_first_thread(froomfs_location(fs, i)))
            continue;
        useful[i] = useful_seconds(fs, i, is_mpi);
        sum += useful[i];
        most = useful[i] > most ? useful[i] : most;
        ranks++;
    }

    froomfs_print(fs, "Load balance: %.1f%%\n\n", most > 0 ? 100 * sum / ranks / most : 100);
    froomfs_print(fs, "%6s %15s %15s\n", "rank", "useful_s", "events_dropped");
    for (FroomfsId i = 0; i < count; i++)
        if (is_first_thread(froomfs_location(fs, i)))
            froomfs_print(fs, "%6" PRIu32 " %15.9f %15" PRIu64 "\n", froomfs_location(fs, i).rank,
                          useful[i], froomfs_dropped(fs, i));
}

static const FroomfsReport reports[] = {
    {"balance.txt", "Each rank's time outside MPI, and how even those times are.", setup},
    {0},
};

const FroomfsPlugin froomfs_plugin = {FROOMFS_INTERFACE, .reports = reports};
