/* Reading the files of a job in parallel, and joining them. A single file is a job too. */
#include "base/text.h"
#include "sources/chrome/producers.h"
#include "sources/chrome/trace.h"

/* As records.c keeps the times of one file. */
#define MAX_TIME (INT64_C(1) << 62)

typedef struct {
    Collection collection;
    bool is_trace;
} FileResult;

typedef struct {
    View *view;
    TraceFiles *files;
    VEC(FileResult) results;
} JobReading;

static bool interpret(Collection *collection, bool is_in_folder, GError **error)
{
    collection_read_epoch(collection, collection->header);
    samples_resolve(collection);
    kineto_interpret(collection);
    rocprof_interpret(collection);
    tensorflow_interpret(collection);
    viztracer_interpret(collection);
    c10d_interpret(collection);
    processes_settle(collection);
    devices_find(collection);
    if (!threads_arrange(collection, error))
        return false;
    links_resolve(collection);
    devices_find_hosts(collection);
    c10d_find_calls(collection);
    regions_describe(collection);
    if (is_in_folder && collection->provenance.rank != NO_REF)
        rank_unite(collection);
    return true;
}

static bool read_file(void *data, size_t index, GError **error)
{
    JobReading *reading = data;
    FileResult *result = &reading->results.at[index];
    Collection *collection = &result->collection;
    bool salvaging = reading->view->salvaging, is_in_folder = reading->files->is_folder;
    g_auto(Elements) elements = {&reading->files->all.at[index], .salvaging = salvaging};
    collection_init(collection, defs_new());
    collection->path = elements.file->path;
    collection->salvaging = salvaging;
    g_autoptr(GError) failure = NULL;
    bool whole =
        records_read(&elements, reading->results.count, collection_add, collection, &failure);
    bool any = collection->first <= collection->last;
    uint64_t *remarks = collection->remarks;
    bool is_foreign =
        whole ? !any && remarks[REMARK_NO_PHASE] + remarks[REMARK_NO_TIME] : elements.has_no_events;
    if (is_foreign && is_in_folder)
        return true;
    if (!whole && !(salvaging && (any || is_in_folder) && error_is(failure, ERROR_DAMAGED))) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (is_foreign)
        return fail(error, ERROR_DAMAGED,
                    "%s: not a Chrome trace: no event has a \"ph\" and a \"ts\"", collection->path);
    collection->damage = whole ? NULL : g_strdup(failure->message);
    collection->header = elements.header;
    remarks[REMARK_UNREADABLE] += elements.gaps;
    remarks[REMARK_MENDED] += elements.mended;
    result->is_trace = whole || any;
    return interpret(collection, is_in_folder, error);
}

/* Joining. */

typedef struct {
    Collection *job, *file;
    TracePart *part;
    uint32_t index;
    int64_t shift;
    Indices slots; /* by the file's slot: the job's, or 0 until it is needed */
    Ref processes, threads, frames, series; /* how many the job has had before */
} Joining;

static Ref moved(Ref ref, Ref by)
{
    return ref == NO_REF ? NO_REF : ref + by;
}

static Ref job_string(const Joining *joining, Ref string)
{
    return string == NO_REF ? NO_REF : joining->part->string_refs.at[string];
}

static Naming job_naming(const Joining *joining, Naming naming)
{
    naming.text = job_string(joining, naming.text);
    naming.name = job_string(joining, naming.name);
    return naming;
}

static uint32_t job_slot(Joining *joining, uint32_t slot)
{
    if (UNLIKELY(!joining->slots.at[slot])) {
        SliceRegion region = joining->file->regions.at[slot - 1];
        region.name = job_string(joining, region.name);
        region.category = job_string(joining, region.category);
        joining->slots.at[slot] = region_find(joining->job, region);
    }
    return joining->slots.at[slot];
}

static void join_definitions(Joining *joining)
{
    Collection *job = joining->job, *file = joining->file;
    TracePart *part = joining->part;
    for (Ref string = 0; string < defs_count(file->defs, SPACE_STRING); string++)
        vec_push(&part->string_refs, defs_intern(job->defs, defs_string(file->defs, string)));
    vec_each (attribute, &file->defs->spaces[SPACE_ATTRIBUTE]) {
        const uint64_t *words = (*attribute)->words;
        bool is_json = *defs_string(file->defs, words[ATTRIBUTE_DESCRIPTION]);
        vec_push(&part->attribute_refs, attribute_find(job, job_string(joining, words[DEF_NAME]),
                                                       words[ATTRIBUTE_TYPE], is_json));
    }
    part->attributes = file->attributes;
    file->attributes = (Bytes){0};
    vec_pad(&joining->slots, file->regions.count + 1);
    vec_each (frame, &file->frames)
        vec_push(&job->frames,
                 {job_slot(joining, frame->slot), moved(frame->parent, joining->frames)});
    vec_each (name, &file->series)
        vec_push(&job->series, job_string(joining, *name));
    vec_each (process, &file->processes) {
        process->naming = job_naming(joining, process->naming);
        process->detail = job_string(joining, process->detail);
        process->host = moved(process->host, joining->processes);
        process->file = joining->index;
        vec_push(&job->processes, *process);
    }
}

static void join_thread(Joining *joining, Thread thread)
{
    thread.naming = job_naming(joining, thread.naming);
    thread.process += joining->processes;
    thread.owner = moved(thread.owner, joining->threads);
    thread.file = joining->index;
    vec_each (slice, &thread.slices) {
        slice->start += joining->shift;
        slice->end += joining->shift;
        slice->slot = job_slot(joining, slice->slot);
    }
    vec_each (point, &thread.points) {
        point->time += joining->shift;
        point->other += point->kind == EV_METRIC                   ? joining->series
                        : point->kind == EV_CALLING_CONTEXT_SAMPLE ? joining->frames
                                                                   : joining->threads;
    }
    vec_push(&joining->job->threads, thread);
}

static void join_events(Joining *joining)
{
    Collection *job = joining->job, *file = joining->file;
    vec_each (thread, &file->threads)
        join_thread(joining, *thread);
    file->threads.count = 0;
    vec_each (call, &file->library_calls) {
        call->posted += joining->shift;
        call->start += joining->shift;
        call->end += joining->shift;
        call->thread += joining->threads;
        call->poster = moved(call->poster, joining->threads);
        call->group = job_string(joining, call->group);
        vec_push(&job->library_calls, *call);
    }
    vec_each (instant, &file->instants)
        vec_push(&job->instants,
                 {instant->time + joining->shift, job_string(joining, instant->text)});
    for (Remark remark = 0; remark < REMARK_COUNT; remark++)
        job->remarks[remark] += file->remarks[remark];
    for (size_t phase = 0; phase < G_N_ELEMENTS(job->other_phases); phase++)
        job->other_phases[phase] += file->other_phases[phase];
}

/* The file's provenance then refers to the job's strings. */
static bool join(Collection *job, Collection *file, ChromeTrace *trace, uint32_t index,
                 GError **error)
{
    Provenance *own = &file->provenance;
    Joining joining = {job,
                       file,
                       &trace->parts.at[index],
                       index,
                       own->epoch ? (int64_t)(own->epoch - trace->epoch) : 0,
                       .processes = (Ref)job->processes.count,
                       .threads = (Ref)job->threads.count,
                       .frames = (Ref)job->frames.count,
                       .series = (Ref)job->series.count};
    if (file->last >= MAX_TIME - joining.shift)
        return fail(error, ERROR_DAMAGED, "%s: its times are beyond the year 2116", file->path);
    join_definitions(&joining);
    join_events(&joining);
    vec_free(&joining.slots);
    own->host = job_string(&joining, own->host);
    vec_each (string, &own->properties)
        *string = job_string(&joining, *string);
    return (MAX(job->regions.count, file->regions.count) <= MAX_REGIONS &&
            job->threads.count <= MAX_LOCATIONS) ||
           fail(error, ERROR_INVALID, "%s: more than the limit of 16 million threads or names",
                file->path);
}

/* All times come to count from the earliest epoch, which for Unix times is 0. */
static uint64_t find_epoch(View *view, Collection *const *files, size_t count)
{
    uint64_t epoch = UINT64_MAX;
    const Collection *undated = NULL;
    for (size_t i = 0; i < count; i++) {
        if (files[i]->provenance.epoch || files[i]->last >= EARLIEST_DATE)
            epoch = MIN(epoch, files[i]->provenance.epoch);
        else if (files[i]->first <= files[i]->last)
            undated = files[i];
    }
    if (undated && epoch != UINT64_MAX)
        view_warn(view, "%s has no date, unlike other files, so its times may not fit theirs.",
                  strrchr(undated->path, '/') + 1);
    return epoch == UINT64_MAX ? 0 : epoch;
}

static int compare_pointed(const void *a, const void *b)
{
    return processes_compare(*(const Process *const *)a, *(const Process *const *)b);
}

/* A call's rank is the place of its process, or of its device's, among those that have threads. */
static void number_calls(Collection *job)
{
    auto_vec Indices ranks = {0};
    auto_vec VEC(const Process *) hosts = {0};
    vec_pad(&ranks, job->processes.count);
    vec_each (thread, &job->threads)
        ranks.at[thread->process] |= thread_is_shown(thread);
    for (size_t i = 0; i < job->processes.count; i++)
        if (!job->processes.at[i].is_device && (ranks.at[i] || job->processes.at[i].rank != NO_REF))
            vec_push(&hosts, &job->processes.at[i]);
    vec_sort(&hosts, compare_pointed);
    for (Ref rank = 0; rank < hosts.count; rank++)
        ranks.at[hosts.at[rank] - job->processes.at] = rank;
    vec_each (call, &job->library_calls) {
        Ref process = job->threads.at[call->thread].process;
        if (job->processes.at[process].is_device)
            process = job->processes.at[process].host;
        call->rank = process == NO_REF ? 0 : ranks.at[process];
    }
}

static void add_notes(View *view, const Collection *job)
{
    static const char *const remarks[REMARK_COUNT] = {
        [REMARK_UNREADABLE] = "Skipped events that cannot be read",
        [REMARK_NO_PHASE] = "Skipped events without a phase",
        [REMARK_NO_TIME] = "Skipped events without a time",
        [REMARK_NEGATIVE] = "Skipped slices of negative length",
        [REMARK_UNBEGUN] = "Skipped ends of slices that never began",
        [REMARK_LONE_FLOW] = "Skipped flow events without another end",
        [REMARK_NO_NUMBER] = "Skipped counter values that are no numbers",
        [REMARK_METADATA] = "Skipped metadata events",
        [REMARK_ARGUMENT] = "Skipped arguments beyond the 1,024 of one event",
        [REMARK_NO_STACK] = "Skipped samples without a stack",
        [REMARK_PROFILER] = "Skipped events about the profiler itself",
        [REMARK_AUTOGRAD] = "Skipped flow events between operators, which are no messages",
        [REMARK_REPEATED] = "Skipped slices that repeat those of a stream",
        [REMARK_MENDED] = "Values whose JSON had to be mended",
        [REMARK_UNENDED] = "Slices that never end, and so last as long as the trace",
        [REMARK_OVERLAP] = "Slices that overlap others, and so are on extra lanes",
        [REMARK_SHORTENED] = "Slices that were shortened so that they nest",
        [REMARK_LONE_MESSAGE] =
            "Sends and receives without a known partner, and so without records",
        [REMARK_PARTIAL] = "Collective calls that some rank of their group has not recorded",
        [REMARK_TIME_ZERO] = "Slices at time 0, long before all others",
        [REMARK_OUTLASTING] = "Kernels that outlast the next on their stream, and all else",
    };
    for (size_t phase = 0; phase < G_N_ELEMENTS(job->other_phases); phase++)
        if (job->other_phases[phase])
            view_note(view, "Skipped events of phase \"%c\": %s", (char)phase,
                      show_count(job->other_phases[phase]).text);
    for (Remark remark = 0; remark < REMARK_COUNT; remark++) {
        if (!job->remarks[remark])
            continue;
        Shown count = show_count(job->remarks[remark]);
        const char *remedy = remark == REMARK_TIME_ZERO ? "drop" : "shorten";
        if (remark < REMARK_PARTIAL)
            view_note(view, "%s: %s", remarks[remark], count.text);
        else if (remark == REMARK_PARTIAL)
            view_warn(view, "%s: %s. Waiting for that rank is not seen.", remarks[remark],
                      count.text);
        else if (view->salvaging)
            view_note(view, "%s: %s. They are mended.", remarks[remark], count.text);
        else
            view_warn(view, "%s: %s. The step \"repair\" %ss them.", remarks[remark], count.text,
                      remedy);
    }
}

static bool check_files(JobReading *reading, ChromeTrace *trace, GError **error)
{
    View *view = reading->view;
    auto_vec VEC(Collection *) traces = {0};
    vec_each (result, &reading->results) {
        Collection *file = &result->collection;
        if (file->damage)
            view_note(view, "Read only as far as this: %s", file->damage);
        else if (!result->is_trace)
            view_warn(view, "Skipped %s, which is no Chrome trace.", strrchr(file->path, '/') + 1);
        if (result->is_trace)
            vec_push(&traces, file);
    }
    if (!traces.count)
        return fail(error, ERROR_DAMAGED,
                    "%s: the folder has no OTF2 anchor file, and no file that is a Chrome trace",
                    view->label);
    trace->epoch = find_epoch(view, traces.at, traces.count);
    if (reading->files->is_folder)
        return ranks_check(view, traces.at, traces.count, error);
    const Provenance *own = &traces.at[0]->provenance;
    if (own->rank != NO_REF && own->world_size != NO_REF && own->world_size > 1 &&
        traces.at[0]->library_calls.count)
        view_warn(view,
                  "This is only rank %u of a job of %u, so waiting for the others is not seen. "
                  "Give the folder with the files of all ranks.",
                  own->rank, own->world_size);
    return true;
}

static bool join_files(JobReading *reading, ChromeTrace *trace, GError **error)
{
    g_auto(Collection) job = {0};
    auto_vec VEC(Provenance) provenances = {0};
    collection_init(&job, reading->view->defs);
    vec_pad(&trace->parts, reading->results.count);
    for (uint32_t index = 0; index < reading->results.count; index++) {
        FileResult *result = &reading->results.at[index];
        if (result->is_trace && !join(&job, &result->collection, trace, index, error))
            return false;
        vec_push(&provenances, result->collection.provenance);
    }
    ranks_fill(&job);
    number_calls(&job);
    operations_match(&job);
    locations_define(&job, provenances.at, trace);
    trace->lost_times = job.remarks[REMARK_TIME_ZERO] + job.remarks[REMARK_OUTLASTING];
    add_notes(reading->view, &job);
    return true;
}

bool job_read(View *view, TraceFiles *files, ChromeTrace *trace, GError **error)
{
    JobReading reading = {view, .files = files};
    vec_pad(&reading.results, files->all.count);
    bool ok = pool_for(files->is_folder ? "ranks' files" : NULL, files->all.count, read_file,
                       &reading, error) &&
              check_files(&reading, trace, error) && join_files(&reading, trace, error);
    vec_each (result, &reading.results) {
        g_clear_pointer(&result->collection.defs, defs_free);
        collection_clear(&result->collection);
    }
    vec_free(&reading.results);
    return ok;
}
