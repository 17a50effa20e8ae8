/* A trace in memory as plain arrays, for reference implementations and for counting.
 *
 *     g_autoptr(Trace) trace = trace_read(anchor);
 *     for (unsigned l = 0; l < trace->locations->len; l++) {
 *         const Location *location = trace->locations->pdata[l];
 *         for (unsigned e = 0; e < location->events->len; e++) {
 *             const Record *event = location->events->pdata[e];
 *             if (event->kind == KIND_Enter)
 *                 puts(trace_name(trace, TYPE_REGION, event->field[0]));
 *             else if (event->kind == KIND_MpiSend)
 *                 bytes += record_get(event, "bytes");
 *
 * A reference implementation changes or removes events in place, and then compares the trace with
 * a view by assert_same_events(). */
#pragma once

#include "types.h"

#include <glib.h>

/* An undefined reference or number, whatever the width of its field. */
#define NONE UINT64_MAX

typedef struct {
    uint64_t id, type, value;
} Attribute;

/* An event or a definition. */
typedef struct {
    Kind kind;
    unsigned count; /* of slots in `field` */
    uint64_t time;
    unsigned attribute_count;
    Attribute *attribute;
    /* The fields in the order of kinds.h; a list fills the rest. A metric's values are pairs of
     * type and value. Signed numbers are sign-extended, and floating-point ones are their bits. */
    uint64_t field[];
} Record;

typedef struct {
    uint64_t id;
    const Record *definition;
    GPtrArray *events; /* of Record, owned */
} Location;

typedef struct {
    GPtrArray *definitions; /* of Record, in the order of the file, with kinds.h's OTHER_KINDS */
    GPtrArray *locations;   /* of Location, in the order of definition */
    GHashTable *by_id[TYPE_TEXT];
    GHashTable *labels; /* print.c's memory */
} Trace;

/* Through libotf2, with ids mapped and clocks corrected. Fails the test if libotf2 cannot. */
Trace *trace_read(const char *anchor);

/* Through libotf2, as FOLDER/traces.otf2, which it returns. */
const char *trace_write(const Trace *trace, const char *folder);

void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* A field by its name in kinds.h, and the length and elements of the list that ends a record. */
uint64_t record_get(const Record *record, const char *name);
unsigned record_list(const Record *record, const uint64_t **elements);

/* The last definition of this id, and the first of this kind; or NULL. */
const Record *trace_find(const Trace *trace, Type space, uint64_t id);
const Record *trace_first(const Trace *trace, Kind kind);

/* A string's text or another definition's name; "" if there is none. */
const char *trace_name(const Trace *trace, Type space, uint64_t id);
const char *slot_text(uint64_t slot);

/* The location with this id, or NULL; and the id of a location's process. */
Location *trace_location(const Trace *trace, uint64_t id);
uint64_t location_process(const Location *location);

/* The number of events or definitions of a kind; of all events for KIND_COUNT. */
size_t trace_count(const Trace *trace, Kind kind);

/* The times of the first and the last event. False if there is none. */
bool trace_span(const Trace *trace, uint64_t *first, uint64_t *last);

/* The process that `rank` of a communicator means to an event on `location`, or NONE. */
uint64_t trace_peer(const Trace *trace, const Location *location, uint64_t comm, uint64_t rank);

/* Building by hand. The trace takes the definition; a location's also adds the Location. */
Trace *trace_new(void);
Record *record_new(Kind kind, const uint64_t *slots, unsigned count, unsigned attribute_count);
void trace_define(Trace *trace, Record *definition);

/* A location's file in an archive: archive_file(anchor, 1, "evt"). */
const char *archive_file(const char *anchor, uint64_t location, const char *extension);

/* Overwrites the first timestamp `from` in a location's event file, since libotf2 refuses to write
 * time that runs backwards. */
void archive_patch_time(const char *anchor, uint64_t location, uint64_t from, uint64_t to);
