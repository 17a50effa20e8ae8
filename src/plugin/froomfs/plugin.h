/*
 * Steps and reports for froomfs. froomfs-plugin(3) begins with a complete example.
 *
 * A plugin is a shared object that defines `froomfs_plugin`. It links against nothing: the program
 * that loads it has these functions.
 *
 * Ownership.  Whatever a function returns belongs to froomfs. An event is valid during its
 *   callback, and a text at least as long as the context. Texts that are passed in are copied.
 * Threads.  A context, with its events and readers, is for the thread that it was handed to, until
 *   that function returns. Several views are worked on at once, and any work may be done again, so
 *   keep state in the memory of the section "State" and never in a static variable.
 * Errors.  No result needs checking. A wrong call fails the context as froomfs_fail does, and gives
 *   a harmless value.
 */
#ifndef FROOMFS_PLUGIN_H
#define FROOMFS_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define FROOMFS_EXPORT __attribute__((visibility("default")))
#define FROOMFS_PRINTF __attribute__((format(printf, 2, 3)))
#else
#define FROOMFS_EXPORT
#define FROOMFS_PRINTF
#endif

/* It changes whenever a plugin must be built again. A plugin of another version is refused. */
#define FROOMFS_INTERFACE 1

/* Kinds, fields, locations, regions and other definitions are numbered densely from 0. */
typedef uint32_t FroomfsId;
#define FROOMFS_NONE UINT32_MAX

/* The context: one step or report at work on one view. */
typedef struct Froomfs Froomfs;
typedef struct FroomfsEvent FroomfsEvent;
typedef struct FroomfsReader FroomfsReader;

typedef void FroomfsFunc(Froomfs *fs);

/* ---- What a plugin offers ------------------------------------------------------------------- */

/* A name has only ASCII letters, digits, "_", "-" and ".", and begins with a letter or digit. */
typedef struct {
    const char *name;
    const char *summary; /* for the mount's README */
    /* Runs for each view with this step: reads the arguments, defines, and asks for callbacks. */
    FroomfsFunc *setup;
    const char *usage, *example; /* optional, for the README: "cap=N[,in:REGION]", "cap=10" */
    const char *const *keys;     /* optional, ending with NULL: the keys of "key:value" items */
} FroomfsStep;

typedef struct {
    const char *name; /* of the file in report/ */
    const char *summary;
    /* Runs at least once for a view. It prints, reads events, or asks for callbacks. */
    FroomfsFunc *setup;
} FroomfsReport;

typedef struct {
    uint32_t version;             /* FROOMFS_INTERFACE; first in every version */
    const FroomfsStep *steps;     /* each is NULL, or ends with an entry that has no name */
    const FroomfsReport *reports; /* both must stay as they are */
} FroomfsPlugin;

/* The entry point. */
extern FROOMFS_EXPORT const FroomfsPlugin froomfs_plugin;

/* Fails the view in a step's setup, and elsewhere the file. No further callback follows. */
void froomfs_fail(Froomfs *fs, const char *format, ...) FROOMFS_PRINTF;

/*
 * Appends to a report or, in a step's setup, to the view's README. Control characters other than
 * newline and tab are escaped. What parallel callbacks print appears in the order of locations.
 */
void froomfs_print(Froomfs *fs, const char *format, ...) FROOMFS_PRINTF;
/* A name from the trace as one line of printable text. */
const char *froomfs_plain(Froomfs *fs, const char *name);

/* ---- Arguments: in setup only. One that setup does not ask for is refused ------------------- */

/* The items without a key, decoded, from 0; then NULL. */
const char *froomfs_argument(Froomfs *fs, size_t index);
/* All of them as they were typed, fit for a `regions` parameter below; NULL if there are none. */
const char *froomfs_arguments(Froomfs *fs);
/* The value for one of the step's keys, decoded; or NULL. */
const char *froomfs_option(Froomfs *fs, const char *key);

/* ---- Callbacks: asked for in setup only ----------------------------------------------------- */

/* What a callback can bear. All callbacks of a step or report run under the strictest order. */
typedef enum {
    FROOMFS_PARALLEL,      /* several locations at once, each in its own order */
    FROOMFS_ONE_AT_A_TIME, /* location 0 to its end, then location 1, and so on */
    FROOMFS_TIME_ORDER,    /* all events by time; of equal times, the lower location first */
} FroomfsOrder;

typedef enum { FROOMFS_KEEP, FROOMFS_DROP } FroomfsVerdict;
typedef FroomfsVerdict FroomfsEventFunc(Froomfs *fs, FroomfsEvent *event);

/*
 * `kinds` is a list such as "Enter,Leave", or NULL for all. `regions` is a list of patterns as the
 * step "drop" takes it, or NULL. It applies to the region that an event enters or leaves, and for
 * other events to the innermost open call. Callbacks run in the order in which they were asked for,
 * until one drops the event. A dropped call takes its synchronous samples and parameters along.
 */
void froomfs_on_event(Froomfs *fs, FroomfsOrder order, const char *kinds, const char *regions,
                      FroomfsEventFunc *callback);
/* Whenever a call of one of these regions has begun. */
void froomfs_on_region(Froomfs *fs, FroomfsOrder order, const char *regions, FroomfsFunc *callback);

/* Each of the remaining four takes one callback. */

/* On every location, whenever `interval` ("10ms", "5%") has passed, before that moment's events. */
void froomfs_on_interval(Froomfs *fs, FroomfsOrder order, const char *interval,
                         FroomfsFunc *callback);
/* On every location, at the start of the view's clock and at its end. */
void froomfs_on_begin(Froomfs *fs, FroomfsOrder order, FroomfsFunc *callback);
void froomfs_on_end(Froomfs *fs, FroomfsOrder order, FroomfsFunc *callback);
/* Once, after all locations. For reports only. */
void froomfs_on_finish(Froomfs *fs, FroomfsFunc *callback);

/* ---- State: zeroed at first. A larger `size` adds zeros, and may move it -------------------- */

/* Written in setup, and only read in callbacks. */
void *froomfs_settings(Froomfs *fs, size_t size);
/* Of the callback's location. */
void *froomfs_local(Froomfs *fs, size_t size);
/* Of all locations; not for FROOMFS_PARALLEL. */
void *froomfs_shared(Froomfs *fs, size_t size);

/*
 * Has `release` called, on any thread, when state goes, even if the work was given up halfway: the
 * settings if this is setup, the local state under FROOMFS_PARALLEL, and otherwise the shared one.
 */
void froomfs_defer(Froomfs *fs, void (*release)(void *data), void *data);

/* ---- Where a callback is -------------------------------------------------------------------- */

FroomfsId froomfs_here(Froomfs *fs); /* the location */
uint64_t froomfs_now(Froomfs *fs);   /* in ticks */

typedef struct {
    FroomfsId region;
    uint64_t entered;
} FroomfsCall;

/*
 * The calls that are open in the input, with the one that is being entered or left. Level 0 is the
 * innermost; past the outermost, the region is FROOMFS_NONE.
 */
size_t froomfs_depth(Froomfs *fs);
FroomfsCall froomfs_call(Froomfs *fs, size_t level);

/* ---- The trace ------------------------------------------------------------------------------ */

typedef struct {
    const char *name, *process;
    uint64_t id;           /* in the archive */
    uint32_t rank, thread; /* FROOMFS_NONE where it has none */
} FroomfsLocation;

typedef struct {
    const char *name, *paradigm, *role, *file; /* never NULL; "mpi", "barrier" */
    uint32_t line;
} FroomfsRegion;

FroomfsId froomfs_location_count(Froomfs *fs);
FroomfsLocation froomfs_location(Froomfs *fs, FroomfsId location);
FroomfsId froomfs_region_count(Froomfs *fs);
/* FROOMFS_NONE, which a damaged trace may enter, has empty texts. */
FroomfsRegion froomfs_region(Froomfs *fs, FroomfsId region);

/* Ticks per second. */
uint64_t froomfs_resolution(Froomfs *fs);

/* These two read events, so they are not for a step's setup. */

/* A time as seconds since the start of the view's clock. */
double froomfs_seconds(Froomfs *fs, uint64_t time);
/* How many of the source's events the earlier steps have dropped there. Each call takes a pass. */
uint64_t froomfs_dropped(Froomfs *fs, FroomfsId location);

/* New definitions, in a step's setup only. A metric is asynchronous and has one real value. */
FroomfsId froomfs_define_region(Froomfs *fs, const char *name);
FroomfsId froomfs_define_metric(Froomfs *fs, const char *name, const char *unit);
FroomfsId froomfs_define_string(Froomfs *fs, const char *text);

/* ---- Kinds of event: the table that a mount shows as schema/ -------------------------------- */

typedef enum {
    FROOMFS_UNSIGNED,
    FROOMFS_SIGNED,
    FROOMFS_REAL,
    FROOMFS_TIME,
    FROOMFS_REFERENCE,
    FROOMFS_VARYING, /* of a field: each of its values tells its own type */
} FroomfsType;

typedef struct {
    const char *name; /* NULL if there is no such field */
    FroomfsType type;
    const char *type_name; /* "uint32", "rank" */
    const char *refers_to; /* "region"; or NULL */
    bool repeats;          /* the fields that repeat do so in turn, to the end of the event */
} FroomfsField;

FroomfsId froomfs_kind_count(void);
const char *froomfs_kind_name(FroomfsId kind); /* or NULL */
FroomfsId froomfs_kind_find(const char *name); /* or FROOMFS_NONE */

FroomfsId froomfs_field_count(FroomfsId kind);
FroomfsField froomfs_field(FroomfsId kind, FroomfsId field);
FroomfsId froomfs_field_find(FroomfsId kind, const char *name); /* or FROOMFS_NONE */

/* ---- Reading an event ----------------------------------------------------------------------- */

typedef struct {
    const char *name; /* of the field or attribute */
    FroomfsType type;
    union {
        uint64_t u; /* also a time, or what a reference refers to */
        int64_t i;
        double real;
    } as;
    const char *text; /* for a reference the name of its definition, and otherwise "" */
} FroomfsValue;

FroomfsId froomfs_event_kind(const FroomfsEvent *event);
uint64_t froomfs_event_time(const FroomfsEvent *event);
FroomfsId froomfs_event_location(const FroomfsEvent *event);
/* The region that it enters or leaves, or FROOMFS_NONE. */
FroomfsId froomfs_event_region(const FroomfsEvent *event);

/* An event has a value for each field of its kind; any number for those that repeat. */
FroomfsId froomfs_event_value_count(const FroomfsEvent *event);
FroomfsValue froomfs_event_value(const FroomfsEvent *event, FroomfsId index);
FroomfsId froomfs_event_attribute_count(const FroomfsEvent *event);
FroomfsValue froomfs_event_attribute(const FroomfsEvent *event, FroomfsId index);

/* ---- Changing events: in a step's callbacks only. The result must still be a whole trace ---- */

void froomfs_event_set_time(FroomfsEvent *event, uint64_t time);
/* The first is for every type but FROOMFS_REAL. A sample keeps its metric and its types. */
void froomfs_event_set(FroomfsEvent *event, FroomfsId index, uint64_t value);
void froomfs_event_set_real(FroomfsEvent *event, FroomfsId index, double value);

/* The side of the callback's event. Where there is none, FROOMFS_BEFORE comes first. */
typedef enum { FROOMFS_BEFORE, FROOMFS_AFTER } FroomfsSide;

/*
 * These add an event at froomfs_now, which can be changed until the next one is added. No callback
 * of this step sees it. froomfs_add leaves numbers 0, and every reference to be set.
 */
FroomfsEvent *froomfs_add(Froomfs *fs, FroomfsSide side, FroomfsId kind);
FroomfsEvent *froomfs_add_enter(Froomfs *fs, FroomfsSide side, FroomfsId region);
FroomfsEvent *froomfs_add_leave(Froomfs *fs, FroomfsSide side, FroomfsId region);
FroomfsEvent *froomfs_add_sample(Froomfs *fs, FroomfsSide side, FroomfsId metric, double value);

/* ---- Pulling events: in a report's setup only ----------------------------------------------- */

#define FROOMFS_ALL_LOCATIONS FROOMFS_NONE

/* Reads these kinds (NULL for all) of one location, or of all in time order. Many may be open. */
FroomfsReader *froomfs_open(Froomfs *fs, FroomfsId location, const char *kinds);
/* Valid until the reader is used again. NULL at the end, or once the context has failed. */
const FroomfsEvent *froomfs_next(FroomfsReader *reader);
/* Readers that are still open when setup returns are closed then. */
void froomfs_close(FroomfsReader *reader);

#ifdef __cplusplus
}
#endif

#endif
