/* The events of a Chrome trace as flat records. Making them needs nothing that threads share. */
#pragma once

#include "sources/chrome/elements.h"

/* An offset in Records.texts, at which there is valid UTF-8. At 0 is the empty text. */
typedef uint32_t TextAt;

/* A pid, tid or id. One that is a number in quotes equals that number. */
typedef struct {
    uint64_t number;
    TextAt text; /* 0 for a number */
    bool given;
} Label;

typedef struct {
    TextAt name;
    uint8_t type;   /* OTF2_TYPE_INT64, _UINT64, _DOUBLE or _STRING */
    bool is_json;   /* a string that spells any other value */
    uint64_t value; /* its bits, or a TextAt */
} Argument;

/* Times are signed nanoseconds. */
#define NO_TIME INT64_MIN
#define UNFINISHED INT64_MAX

typedef struct {
    int64_t start, end; /* from `ts` and `dur` */
    Label process, thread, id, frame;
    const char *texts; /* where they are not those of its Records */
    TextAt name, category, scope;
    uint32_t first_argument, argument_count;
    uint32_t shape;           /* records with the same one, unless 0, differ only in numbers */
    char phase;               /* 0 if there is none */
    bool local_id, global_id; /* what `id2` says */
    bool flows_in, flows_out; /* of a slice whose `id` is its `bind_id` */
    bool is_global;           /* of an instant event */
    bool binds_enclosing;     /* of a flow's end */
} Record;

typedef struct {
    VEC(Record) records;
    VEC(Argument) arguments;
    Bytes texts;
    uint64_t mended, unreadable; /* counts of elements */
} Records;

static inline const char *record_text(const Records *records, const Record *record, uint64_t at)
{
    return (record->texts ? record->texts : (const char *)records->texts.at) + at;
}

/* Adds the record of an event, unless that is empty. The error does not say where the event is. */
bool records_add(Records *records, json_object *event, GError **error);
void records_reset(Records *records);
void records_clear(Records *records);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Records, records_clear)

/* Does records_add look at an event's member of this name? */
bool record_reads_member(const char *name);

typedef enum { TIMES_RIGHT, TIMES_WRONG_TS, TIMES_WRONG_DUR } TimesVerdict;

/* From the texts of `ts` and `dur`, which may be NULL. The phase must be set. */
TimesVerdict record_set_times(Record *record, const char *ts, const char *dur);

typedef bool RecordsFunc(void *data, const Records *records, GError **error);

/*
 * Parses a file in parallel, and hands its records to `consume` in their order, from one thread at
 * a time. After a failure, all that precede it have been handed over. `files` are read
 * beside each other, and share the memory that the threads get.
 */
bool records_read(Elements *elements, size_t files, RecordsFunc *consume, void *data,
                  GError **error);
