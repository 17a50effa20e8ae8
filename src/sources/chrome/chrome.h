/*
 * A Chrome trace in memory. Its events come in any order, so all are collected (collect.c), then
 * paired and spread over lanes on which they nest (lanes.c, links.c), and the lanes become
 * locations (locations.c), which chrome.c serves.
 */
#pragma once

#include "sources/chrome/records.h"
#include "trace/view.h"

enum { MAX_HELD = 255 };

/* A call. Before pairing, a "B" or an "E" is one too, without an end. */
typedef struct {
    int64_t start, end;
    uint32_t slot : 24; /* its region + 1; 0 for an "E" */
    /* For a call of no length: how many of the calls around it end at that same moment. */
    uint32_t held : 8;
    uint32_t attributes; /* see attributes_append */
} Slice;

typedef VEC(Slice) Slices;

/* One end of a message; or, on a location of metrics, a sample. */
typedef struct {
    int64_t time;
    uint64_t value; /* the message's bytes, or the bits of a double */
    Ref other;      /* the peer's Thread and then its place, or the metric */
    uint32_t tag : 31, receives : 1;
} Point;

typedef VEC(Point) Points;

/* What processes and threads have in common. */
typedef struct {
    uint64_t label; /* a number, or what stands for a text */
    int64_t sort_index;
    Ref text; /* the string of a label that is no number, or NO_REF */
    Ref name; /* from metadata, or NO_REF */
} Naming;

/* Lanes of slices that nest, for what does not nest on a thread. A zeroed one is empty. */
typedef struct Lane Lane;
typedef struct {
    VEC(Lane *) all;
    GSequence *by_end;
} Lanes;

typedef struct {
    Naming naming;
    Ref process;
    Ref place; /* in the communicator: its own if it is a stream, else that of its process */
    bool is_stream;
    Slices marks;  /* "B" and "E" */
    Slices slices; /* in the end, those that nest, in the order of their Enters */
    Lanes overlapping;
    Points messages;
    uint64_t unended, unbegun; /* counts for the notes */
} Thread;

typedef struct {
    Naming naming;
    Ref detail;     /* the string of its "process_labels", or NO_REF */
    Ref group;      /* the location group of its CPU threads, or NO_REF */
    Ref host;       /* for a device: the Process that drives it, or NO_REF */
    bool is_device; /* it has streams, and no CPU thread */
    Lanes asynchronous;
    Points samples; /* whose `other` is a Series until the metrics are defined */
} Process;

/* An asynchronous or a flow event. Those of equal keys belong together. */
typedef struct {
    Key key;
    int64_t time;
    Ref thread;
    char phase; /* one of "bne", or of "stf" */
    union {
        struct {
            uint32_t slot, attributes;
        };
        uint64_t bytes;
    };
} Link;

typedef VEC(Link) Links;

typedef enum {
    REMARK_NO_PHASE,
    REMARK_NO_TIME,
    REMARK_NEGATIVE,
    REMARK_UNBEGUN,
    REMARK_LONE_FLOW,
    REMARK_NO_NUMBER,
    REMARK_METADATA,
    REMARK_ARGUMENT,
    REMARK_UNENDED,
    REMARK_OVERLAP,
    REMARK_COUNT,
} Remark;

/* A zeroed one, with `defs` set and collection_begin called, is ready for records. */
typedef struct {
    Defs *defs;
    const char *path;
    VEC(Process) processes;
    VEC(Thread) threads;
    Links asynchronous, flows;
    Indices categories; /* by region: a string, or NO_REF */
    Indices series;     /* the names of counters, as strings */
    Bytes *attributes;
    int64_t first, last; /* of all times met */
    uint64_t remarks[REMARK_COUNT], other_phases[128];

    GHashTable *words; /* texts that identify something, and need no definition */
    Table process_of, thread_of, region_of, attribute_of, series_of, kind_of;
} Collection;

/* What one location serves. */
typedef struct {
    Slices slices;
    Points points;
    bool is_metric;
} Track;

typedef VEC(Track) Tracks;

/* collect.c */
void collection_begin(Collection *collection);
RecordsFunc collection_add;
void collection_clear(Collection *collection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Collection, collection_clear)

/* attributes.c: lists of attributes, packed. Slice.attributes is an offset in the store, or 0. */
enum { MAX_ATTRIBUTES = 1024 };
uint32_t attributes_append(Bytes *store, const Attribute *attributes, size_t count);
/* The attributes of a slice, from those of the events that began and ended it. */
uint32_t attributes_join(Bytes *store, uint32_t at_start, uint32_t at_end);
/* Adds a slice's Enter or Leave. */
void attributes_emit(const Bytes *store, const Defs *defs, const Slice *slice, EventKind kind,
                     uint64_t time, Batch *batch);

/* lanes.c */
/* Pairs each thread's marks, and leaves it the slices that nest. */
bool threads_arrange(Collection *collection, GError **error);
/* Slices must come by start. It goes inside the open slices of `preferred`, if any, if it fits. */
Lane *lanes_place(Lanes *lanes, Lane *preferred, const Slice *slice);
Slices lane_take_slices(Lane *lane);
void lanes_clear(Lanes *lanes);

/* links.c: turns the links into slices of their processes, and into messages of their threads. */
void links_resolve(Collection *collection);

/* devices.c: gives regions their GPU paradigm, and tells streams from threads. */
void devices_find(Collection *collection);

/* locations.c: moves the events to one track for each location that it defines. */
void locations_define(Collection *collection, Tracks *tracks);

/* Keeps the order of equal elements, and costs no memory where they are sorted already. */
#define vec_sort_stably(vec, compare)                                                              \
    sort_stably((vec)->at, (vec)->count, sizeof *(vec)->at, compare)
void sort_stably(void *elements, size_t count, size_t size, GCompareDataFunc compare);
