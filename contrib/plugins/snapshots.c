/*
 * A trigger plugin: profile snapshots over time.
 *
 * report/snapshots.txt has, for each location and each tenth of the view, the exclusive time of
 * every region that ran in it, and the calls that were open at its end.
 */
#include <froomfs/plugin.h>
#include <inttypes.h>

typedef struct {
    uint64_t counted;     /* the time up to which `exclusive` is complete */
    uint64_t taken;       /* the time of the last snapshot */
    uint64_t exclusive[]; /* by region, since the last snapshot */
} Profile;

/* Gives the time up to now to the open call of this level. */
static Profile *charge(Froomfs *fs, size_t level)
{
    size_t size = sizeof(Profile) + froomfs_region_count(fs) * sizeof(uint64_t);
    Profile *profile = froomfs_local(fs, size);
    FroomfsId region = froomfs_call(fs, level).region;
    if (region != FROOMFS_NONE)
        profile->exclusive[region] += froomfs_now(fs) - profile->counted;
    profile->counted = froomfs_now(fs);
    return profile;
}

static void entered(Froomfs *fs)
{
    charge(fs, 1);
}

static FroomfsVerdict leaving(Froomfs *fs, FroomfsEvent *event)
{
    (void)event;
    charge(fs, 0);
    return FROOMFS_KEEP;
}

static const char *name_of(Froomfs *fs, FroomfsId region)
{
    return froomfs_plain(fs, froomfs_region(fs, region).name);
}

static void snapshot(Froomfs *fs)
{
    Profile *profile = charge(fs, 0);
    froomfs_print(fs, "location %" PRIu64 " at %.9f s", froomfs_location(fs, froomfs_here(fs)).id,
                  froomfs_seconds(fs, froomfs_now(fs)));
    for (size_t depth = froomfs_depth(fs), level = depth; level--;)
        froomfs_print(fs, "%s%s", level + 1 == depth ? ", in " : " > ",
                      name_of(fs, froomfs_call(fs, level).region));
    froomfs_print(fs, "\n");
    for (FroomfsId region = 0; region < froomfs_region_count(fs); region++) {
        double ticks = (double)profile->exclusive[region];
        if (ticks > 0)
            froomfs_print(fs, "  %.9f s  %s\n", ticks / (double)froomfs_resolution(fs),
                          name_of(fs, region));
        profile->exclusive[region] = 0;
    }
    profile->taken = froomfs_now(fs);
}

/* A tenth is rounded up to whole ticks, so the last one may be short. */
static void end(Froomfs *fs)
{
    if (charge(fs, 0)->taken < froomfs_now(fs))
        snapshot(fs);
}

static void setup(Froomfs *fs)
{
    froomfs_on_region(fs, FROOMFS_PARALLEL, NULL, entered);
    froomfs_on_event(fs, FROOMFS_PARALLEL, "Leave,CallingContextLeave", NULL, leaving);
    froomfs_on_interval(fs, FROOMFS_PARALLEL, "10%", snapshot);
    froomfs_on_end(fs, FROOMFS_PARALLEL, end);
}

static const FroomfsReport reports[] = {
    {"snapshots.txt", "A profile of each tenth of the run, on each location.", setup},
    {0},
};

const FroomfsPlugin froomfs_plugin = {FROOMFS_INTERFACE, .reports = reports};
