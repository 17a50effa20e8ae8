#include "base/series.h"

enum {
    LONGEST_STRIDE = 64,
    RECENT_VISITS = 128,
    /* So a reader that stops has had no more than twice its own files read in vain. */
    LEAD_PER_VISIT = 2,
};

void series_add(FileSeries *series, InputFile *file, char *path)
{
    *file = file_unstamped(path);
    file->series = series;
    file->place = series->members.count;
    vec_push(&series->members, {.file = file});
}

static bool stamp_member(void *series, size_t place, GError **error)
{
    return file_stamp(((FileSeries *)series)->members.at[place].file, error);
}

bool series_stamp(FileSeries *series, const InputFile *near, GChecksum *identity, GError **error)
{
    vec_each (member, &series->members)
        member->file->storage = near->storage;
    if (!storage_for(series->members.count, stamp_member, series, error))
        return false;
    vec_each (member, &series->members) {
        series->size += member->file->stamp.size;
        g_checksum_update(identity, (const uint8_t *)&member->file->stamp, sizeof(Stamp));
    }
    return true;
}

static bool verify_member(void *series, size_t place, GError **error)
{
    return file_verify(((const FileSeries *)series)->members.at[place].file, error);
}

bool series_verify(const FileSeries *series, GError **error)
{
    return storage_for(series->members.count, verify_member, (void *)series, error);
}

void series_clear(FileSeries *series)
{
    vec_each (member, &series->members)
        file_clear(member->file);
    vec_free(&series->members);
    *series = (FileSeries){0};
}

/* How far back the nearest file is that was entered just now, in a pass that this one awaits. */
static size_t find_stride(const FileSeries *series, size_t place, EntryPoint entry)
{
    uint32_t own_pass = series->members.at[place].latest[entry].pass;
    for (size_t stride = 1; stride <= MIN(place, LONGEST_STRIDE); stride++) {
        const SeriesVisit *before = &series->members.at[place - stride].latest[entry];
        if (before->pass > own_pass && series->visits - before->number < RECENT_VISITS)
            return stride;
    }
    return 0;
}

void series_visit(const InputFile *file, EntryPoint entry, InputFiles *next)
{
    FileSeries *series = file->series;
    SeriesVisit *own = &series->members.at[file->place].latest[entry];
    size_t stride = find_stride(series, file->place, entry);
    const SeriesVisit *before = &series->members.at[file->place - stride].latest[entry];
    *own = stride ? (SeriesVisit){++series->visits, before->pass, before->streak + 1}
                  : (SeriesVisit){++series->visits, own->pass + 1, 0};
    size_t lead = MIN((size_t)own->streak * LEAD_PER_VISIT, storage_depth());
    for (size_t place = file->place + stride; lead-- && place < series->members.count;
         place += stride) {
        /* Threads overtake each other, so this pass may have been there already. */
        const SeriesMember *member = &series->members.at[place];
        if (member->latest[entry].pass < own->pass && member->file->stamp.size)
            vec_push(next, member->file);
    }
}
