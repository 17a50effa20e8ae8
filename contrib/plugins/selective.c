/*
 * An event plugin: a selective filter.
 *
 *     selective=REGIONS[,first:N]
 *
 * keeps, on each location, only the first N calls of each of these regions. The default is none.
 */
#include <froomfs/plugin.h>
#include <stdlib.h>

typedef struct {
    uint64_t first;
} Settings;

/* Of one region on one location. */
typedef struct {
    uint64_t begun, open_and_kept, open_and_dropped;
    uint64_t since; /* when the first dropped call began */
} Count;

static Count *count_of(Froomfs *fs, const FroomfsEvent *event)
{
    /* One more place, the first, is for calls of FROOMFS_NONE. */
    size_t place = (FroomfsId)(froomfs_event_region(event) + 1);
    return (Count *)froomfs_local(fs, (place + 1) * sizeof(Count)) + place;
}

static FroomfsVerdict enter(Froomfs *fs, FroomfsEvent *event)
{
    const Settings *settings = froomfs_settings(fs, sizeof *settings);
    Count *count = count_of(fs, event);
    if (count->begun++ < settings->first) {
        count->open_and_kept++;
        return FROOMFS_KEEP;
    }
    if (count->begun == settings->first + 1)
        count->since = froomfs_now(fs);
    count->open_and_dropped++;
    return FROOMFS_DROP;
}

static FroomfsVerdict leave(Froomfs *fs, FroomfsEvent *event)
{
    Count *count = count_of(fs, event);
    /* A call that was kept may end in one task while a dropped one is open in another. */
    if (!count->open_and_dropped ||
        (count->open_and_kept && froomfs_call(fs, 0).entered < count->since)) {
        count->open_and_kept -= count->open_and_kept > 0;
        return FROOMFS_KEEP;
    }
    count->open_and_dropped--;
    return FROOMFS_DROP;
}

static void setup(Froomfs *fs)
{
    const char *regions = froomfs_arguments(fs), *first = froomfs_option(fs, "first");
    Settings *settings = froomfs_settings(fs, sizeof *settings);
    char *end = NULL;
    settings->first = first ? strtoull(first, &end, 10) : 0;
    if (first && (*first < '0' || *first > '9' || *end))
        froomfs_fail(fs, "\"%s\" is not a number of calls", first);
    if (!regions)
        froomfs_fail(fs, "name the regions, as in selective=MPI_Test*");
    froomfs_on_event(fs, FROOMFS_PARALLEL, "Enter", regions, enter);
    froomfs_on_event(fs, FROOMFS_PARALLEL, "Leave", regions, leave);
}

static const char *const keys[] = {"first", NULL};

static const FroomfsStep steps[] = {
    {.name = "selective",
     .summary = "Keeps only the first N calls of these regions on each location.",
     .setup = setup,
     .usage = "selective=REGIONS[,first:N]",
     .example = "selective=paradigm:compiler,first:100",
     .keys = keys},
    {0},
};

const FroomfsPlugin froomfs_plugin = {FROOMFS_INTERFACE, .steps = steps};
