/*
 * A Chrome trace in memory. Its events come in any order, so all are collected (collect.c). What
 * its producer means by them is noted (producers.h), and they are paired and spread over lanes on
 * which they nest (nesting.c, links.c). The files of a job go through this in parallel, and are
 * then joined (job.c). Last, threads become locations (locations.c), which source.c serves.
 */
#pragma once

#include "base/table.h"
#include "sources/chrome/records.h"
#include "sources/lanes.h"
#include "trace/view.h"

enum { MAX_HELD = 255 };

/* Without an epoch, times from September 2001 on are taken for Unix time. */
#define EARLIEST_DATE INT64_C(1000000000000000000)

/* A call. Before pairing, a "B" or an "E" is one too; an "E" has its name, or NO_REF, as `end`. */
typedef struct {
    int64_t start, end;
    uint32_t slot : 24; /* its region + 1; 0 for an "E" */
    /* For a call of no length: how many of the calls around it end at that same moment. */
    uint32_t held : 8;
    uint32_t attributes; /* see attributes_append */
} Slice;

typedef VEC(Slice) Slices;

/* Any record but an Enter or Leave. */
typedef struct {
    int64_t time;
    uint64_t value;    /* the bytes sent, the bits of a counter's double, or an unwind distance */
    uint64_t received; /* by a collective */
    Ref other;    /* the peer's place in the communicator, the metric, or the calling context */
    Ref comm;     /* NO_REF for a flow, whose `other` is a Thread, until there are locations */
    uint32_t tag; /* of a message; or a request */
    uint8_t kind; /* an EventKind */
    uint8_t operation; /* an OTF2_CollectiveOp */
    bool closes;       /* it lies in the call that ends at its time, even if another begins then */
} Point;

typedef VEC(Point) Points;

/* What a region's calls do. Those from SLICE_KERNEL on happen on a device. */
typedef enum {
    SLICE_HOST,
    SLICE_HOST_COMMUNICATION,
    SLICE_API_CALL,
    SLICE_KERNEL,
    SLICE_TRANSFER,
    SLICE_ANNOTATION,
} SliceKind;

typedef struct {
    Ref name, category; /* strings; the category may be NO_REF */
    uint8_t kind;
    uint8_t role, paradigm; /* from regions_describe */
} SliceRegion;

/* What processes and threads have in common. */
typedef struct {
    uint64_t label; /* a number, or what stands for a text */
    int64_t sort_index;
    Ref text; /* the string of a label that is no number, or NO_REF */
    Ref name; /* from metadata, or NO_REF */
} Naming;

#define NO_NAMING ((Naming){0, 0, NO_REF, NO_REF})

/* In the order in which a process has them. */
typedef enum { THREAD_CALLS, THREAD_SAMPLES, THREAD_ASYNCHRONOUS, THREAD_COUNTERS } ThreadKind;

/* What becomes one location. */
typedef struct {
    Naming naming;
    Ref process;
    Ref owner;     /* the Thread of which it is a lane, or NO_REF */
    uint32_t lane; /* from 1 */
    uint32_t file; /* its place among those of the job */
    ThreadKind kind;
    bool is_stream;
    Slices marks;  /* "B" and "E" */
    Slices slices; /* once arranged, they nest, and are in the order of their Enters */
    Points points; /* of counters, `other` is a series until the metrics are defined */
} Thread;

typedef struct {
    Naming naming;
    Ref detail;     /* the string of its "process_labels", or NO_REF */
    Ref part_of;    /* the Process that takes its threads, or NO_REF; see processes_settle */
    Ref host;       /* for a device: the Process that drives it, or NO_REF */
    Ref counters;   /* its Thread of those, or NO_REF */
    Ref rank;       /* in a job, where its file states one; or NO_REF */
    uint32_t file;  /* as Thread.file; 0 for a missing rank */
    bool is_device; /* its threads are streams */
    bool is_needed; /* as a rank, even without threads */
} Process;

/* An asynchronous or a flow event. Those of equal keys belong together. */
typedef struct {
    /* First kind << 32 | the Process within which the id holds, or NO_REF; then the id. */
    Key key;
    int64_t time;
    Ref thread;
    char phase;      /* one of "bne", or of "stf" */
    bool is_local;   /* the event says that its id holds only in its process */
    bool binds_next; /* a flow that ends in the next slice */
    union {
        struct {
            uint32_t slot, attributes;
        };
        uint64_t bytes;
    };
} Link;

typedef VEC(Link) Links;

/* Beside the values of OTF2_CollectiveOp. */
enum { OPERATION_SEND = 100, OPERATION_RECEIVE, OPERATION_UNKNOWN };

/* One rank's share in a collective or message of a communication library. */
typedef struct {
    int64_t posted, start, end;
    uint64_t sent, received;
    uint64_t sequence; /* its number in its group + 1, if the producer counts them; or 0 */
    Ref thread;        /* on which it runs from `start` to `end` */
    Ref poster;        /* the Thread that has handed it to that one; NO_REF on a stream */
    Ref group;         /* the string that names its process group */
    Ref rank, peer;    /* in the job */
    uint32_t tag;
    uint8_t operation;
    /* While ranks are matched. */
    bool is_awaited; /* by its poster */
    int64_t done;    /* first, when its last partner came; then `end`, or when its poster went on */
    Ref comm;        /* or NO_REF, for a message without a partner */
    Ref partner;     /* of a message: its place in that */
} LibraryCall;

typedef struct {
    Ref name;
    Words threads;
} Communicator;

typedef struct {
    int64_t time;
    Ref text;
} Instant;

typedef struct {
    uint32_t slot;
    Ref parent; /* an earlier one, or NO_REF */
} StackFrame;

/* What a file says about itself. */
typedef struct {
    uint64_t epoch;       /* in nanoseconds of Unix time; or 0 */
    Ref rank, world_size; /* or NO_REF */
    Ref host, backend;    /* strings, or NO_REF */
    Indices properties;   /* pairs of strings: a name, and JSON */
} Provenance;

typedef enum {
    REMARK_UNREADABLE,
    REMARK_NO_PHASE,
    REMARK_NO_TIME,
    REMARK_NEGATIVE,
    REMARK_UNBEGUN,
    REMARK_LONE_FLOW,
    REMARK_NO_NUMBER,
    REMARK_METADATA,
    REMARK_ARGUMENT,
    REMARK_NO_STACK,
    REMARK_PROFILER,
    REMARK_AUTOGRAD,
    REMARK_REPEATED,
    REMARK_MENDED,
    REMARK_UNENDED,
    REMARK_OVERLAP,
    REMARK_SHORTENED,
    REMARK_LONE_MESSAGE,
    REMARK_PARTIAL,
    REMARK_TIME_ZERO,
    REMARK_OUTLASTING,
    REMARK_COUNT,
} Remark;

/* What the records of one shape have in common. */
typedef struct {
    uint32_t slot;
    uint32_t attributes; /* the first in Collection.shape_attributes + 1 */
} ShapeMeaning;

typedef struct {
    Defs *defs; /* until there are locations, only strings and attributes */
    const char *path;
    bool salvaging;
    json_object *header; /* see Elements; only while its producer is at work */
    Provenance provenance;
    VEC(Process) processes;
    VEC(Thread) threads;
    VEC(SliceRegion) regions;
    Links asynchronous, flows;
    VEC(LibraryCall) library_calls;
    VEC(Communicator) communicators;
    VEC(Instant) instants; /* of global scope */
    VEC(StackFrame) frames;
    Indices series; /* the names of counters, as strings */
    Bytes attributes;
    int64_t first, last;          /* of all times met */
    uint32_t call_stack_category; /* a string + 1: its slices give way to others that they cross */
    uint64_t remarks[REMARK_COUNT], other_phases[128];
    char *damage; /* what has ended the reading early */

    GHashTable *words; /* texts that identify something, and need no definition */
    Table process_of, thread_of, region_of, attribute_of, series_of, kind_of;
    Indices kind_categories; /* by the kind of a link: a string, or NO_REF */
    VEC(ShapeMeaning) shapes;
    VEC(Attribute) shape_attributes;
} Collection;

/* collection.c. Pointers into a collection lapse when something of their type is added. */
void collection_init(Collection *collection, Defs *defs);
void collection_clear(Collection *collection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Collection, collection_clear)
Ref process_add(Collection *collection, Naming naming);
Ref thread_add(Collection *collection, Ref process, Naming naming, ThreadKind kind);
/* Leaves it nothing, so that it becomes no location. Gives the number of its slices. */
size_t thread_discard(Thread *thread);
/* Moves the threads of each process that is part of another. */
void processes_settle(Collection *collection);
/* The name from metadata, or else the text of its label; or "". */
const char *naming_text(const Collection *collection, const Naming *naming);
uint32_t region_find(Collection *collection, SliceRegion region);
Ref attribute_find(Collection *collection, Ref name, unsigned type, bool is_json);
/* NO_REF if no event has had such an argument. */
Ref attribute_named(Collection *collection, const char *name, unsigned type, bool is_json);
/* Takes the flows of a category away, and gives the number of their events. */
size_t flows_discard(Collection *collection, const char *category);

static inline const SliceRegion *slice_region(const Collection *collection, const Slice *slice)
{
    return &collection->regions.at[slice->slot - 1];
}

static inline const char *slice_name(const Collection *collection, const Slice *slice)
{
    return defs_string(collection->defs, slice_region(collection, slice)->name);
}

static inline bool thread_is_empty(const Thread *thread)
{
    return !thread->slices.count && !thread->marks.count && !thread->points.count;
}

/* Does it become a location? */
static inline bool thread_is_shown(const Thread *thread)
{
    return !thread_is_empty(thread) || thread->naming.name != NO_REF;
}

/* Keeps the order of equal elements, and costs no memory where they are sorted already. */
#define vec_sort_stably(vec, compare)                                                              \
    sort_stably((vec)->at, (vec)->count, sizeof *(vec)->at, compare)
void sort_stably(void *elements, size_t count, size_t size, GCompareDataFunc compare);

/* collect.c */
RecordsFunc collection_add;

/* attributes.c: lists of attributes, packed. Slice.attributes is an offset in the store, or 0. */
enum { MAX_ARGUMENTS = 1024 };
typedef struct {
    const Bytes *store;
    size_t next, left;
} AttributeList;
uint32_t attributes_append(Bytes *store, const Attribute *attributes, size_t count);
/* The attributes of a slice, from those of the events that began and ended it. */
uint32_t attributes_join(Bytes *store, uint32_t at_start, uint32_t at_end);
/* Those of a slice's EV_ENTER or EV_LEAVE. */
AttributeList attributes_list(const Bytes *store, const Slice *slice, EventKind kind);
/* While any are left. The type is that of the attribute's definition, and is not set. */
Attribute attributes_next(AttributeList *list);
/* On its Enter. False for NO_REF. */
bool attributes_get(const Bytes *store, const Slice *slice, Ref attribute, uint64_t *value);
void attributes_add(Bytes *store, Slice *slice, EventKind kind, Ref attribute, uint64_t value);

/* marks.c: turns a thread's "B" and "E" into slices, which come by start. */
void marks_pair(Collection *collection, Thread *thread);

/* nesting.c */
/* Leaves each thread the slices that nest, and gives it lanes for the others. */
bool threads_arrange(Collection *collection, GError **error);
/* A zeroed one is empty. */
typedef struct {
    Lanes lanes;
    VEC(Slices) slices; /* of each */
} SliceLanes;
/* As lanes_place. */
uint32_t slice_lanes_add(SliceLanes *lanes, uint32_t preferred, const Slice *slice);
/* Makes a thread like `model` of each lane, counting on from its number, and frees the lanes. */
void slice_lanes_finish(SliceLanes *lanes, Collection *collection, Thread model);

/* links.c: turns the links into slices of their processes, and into messages and launches. */
void links_resolve(Collection *collection);

/* samples.c: gives stack samples their frames, and adds those of the header. */
void samples_resolve(Collection *collection);

/* devices.c */
/* Tells streams from threads by their slices, and puts them in processes of their own. */
void devices_find(Collection *collection);
/* Gives each device that no flow has led to the process that launches its work. */
void devices_find_hosts(Collection *collection);
/* Gives the slices of a thread the kinds that go with their names. */
void thread_classify(Collection *collection, Ref thread, SliceKind (*classify)(const char *name));
/* A kernel, unless the name is that of a copy or memset. */
SliceKind slice_kind_on_stream(const char *name);
/* Gives each region its role and paradigm. */
void regions_describe(Collection *collection);

/* clocks.c: counts the times that a profiler has got wrong, and if salvaging, mends them. */
void clocks_check(Collection *collection);

/* handoffs.c */
/* Gives each library call `is_awaited` and its final `done`. */
void handoffs_find_waits(Collection *job);
void handoffs_add_records(Collection *job);

/* operations.c */
/* An OTF2_CollectiveOp or one of OPERATION_*, from any spelling: all_reduce, AllReduce_Sum_f32. */
unsigned operation_named(const char *name);
/* The OTF2_RegionRole of a kernel or call that communicates. */
unsigned communication_role(const char *name);
/* Matches the library calls of all ranks, and gives them their records and communicators. */
void operations_match(Collection *job);
