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
    Label process, thread, id;
    TextAt name, category, scope;
    uint32_t first_argument, argument_count;
    char phase;               /* 0 if there is none */
    bool local_id, global_id; /* what `id2` says */
    bool flows_in, flows_out; /* of a slice whose `id` is its `bind_id` */
} Record;

typedef struct {
    VEC(Record) records;
    VEC(Argument) arguments;
    Bytes texts;
} Records;

static inline const char *records_text(const Records *records, uint64_t at)
{
    return (const char *)records->texts.at + at;
}

/* Adds the record of an element, unless that is empty. */
bool records_add(Records *records, const Element *element, json_tokener *tokener, InputFile *file,
                 GError **error);
void records_reset(Records *records);
void records_clear(Records *records);

typedef bool RecordsFunc(void *data, const Records *records, GError **error);

/*
 * Parses a file in parallel, and hands its records to `consume` in their order, from one thread at
 * a time. After a failure, all that precede it have been handed over. Gives Elements.epoch.
 */
bool records_read(InputFile *file, RecordsFunc *consume, void *data, uint64_t *epoch,
                  GError **error);
