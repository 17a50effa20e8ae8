/* What as=chrome and as=kineto share: the events of the Trace Event Format. */
#pragma once

#include "analysis/streams.h"
#include "outputs/text/put.h"
#include "outputs/text/traversal.h"

#include <json.h>

/* Where a location's events go. No tid is 0, which Perfetto would replace by the pid. */
typedef struct {
    Ref pid, tid;
    bool names_process; /* it is the first with its pid */
} EventTrack;

/* The text of one view's events. Set the members up to `is_one_rank`, then fill it. */
typedef struct {
    VEC(EventTrack) tracks; /* by location */
    bool is_kineto;
    bool is_one_rank; /* in each file */

    Indices owners;  /* see lane_owners */
    Phrases places;  /* by location: its pid and tid, and the key of the time */
    Phrases regions; /* by slot: the name and category; then again, for calls on a stream */
    Phrases names[MAPPED_SPACES], members;
    Phrases values;           /* by slot of a string, as JSON; only if an attribute holds JSON */
    Bytes is_json, is_stream; /* by attribute */
    bool adds_streams;        /* as an argument of the kernels and copies that have none */
    Bytes is_instant;         /* by slot: Kineto writes it without a length */
    Table correlations;       /* a call that has none yet, but is tied to another -> its id */

    const Streams *streams;
    const Routines *routines;
    const DeviceWork *work; /* NULL without streams */
} EventWords;

bool event_words_fill(EventWords *words, View *view, GError **error);
void event_words_clear(void *words);

typedef struct {
    View *view;
    const EventWords *words;
    TickConverter converter;
    const Traversal *traversal;
    Bytes *out;
} EventWriter;

/* Whole events begin with a comma and a new line. */

static inline void put_place(const EventWriter *writer, Ref location, uint64_t time)
{
    put_phrase(writer->out, &writer->words->places, location);
    put_microseconds(writer->out, ticks_to_nanoseconds(&writer->converter, time));
}

/* In EventWords.regions. */
static inline size_t region_phrase(const EventWriter *writer, uint32_t slot)
{
    const EventWords *words = writer->words;
    return slot + (is_stream(words->streams, writer->traversal->location)
                       ? words->routines->of_slot.count
                       : 0);
}

/* Opens the array of events with the names of a location, whose own arrival adds none then. */
void put_first_names(const EventWriter *writer, Ref location);
/* The events that name a location's track, and its process if it is the first of that. */
void put_track_names(const EventWriter *writer, Ref location);

/*
 * Adds those of an Enter or Leave but the attribute `left_out`, and opens "args" with the first.
 * Gives their number, with the `count` that were there.
 */
size_t put_arguments(const EventWriter *writer, const CallTransition *move, Ref left_out,
                     size_t count);

void put_counters(const EventWriter *writer, const Event *event);

/* The arrow from an activity's launch, and the slice of a copy that is no call. */
void put_activity(const EventWriter *writer, const StreamActivity *activity, uint64_t flow);

/* As instants of global scope, which have the pid and tid of this location. */
void put_markers(const EventWriter *writer, Ref location);

/* The members of a rank's outer object that its source had, and its host's name. */
typedef void MemberFunc(void *data, const char *key, struct json_object *value);
void rank_members_each(View *view, Ref rank, MemberFunc *visit, void *data);
/* To Bytes, with a comma after it. */
void put_member(void *out, const char *key, struct json_object *value);
