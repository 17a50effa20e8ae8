/* The promises that every view makes, as assertions. */
#pragma once

#include "trace.h"

/* otf2-print -Werror is silent; ids other than locations' are dense, ascending and defined before
 * use; strings are UTF-8; counts are exact; time never runs backwards; one clock covers all events;
 * and each location has its .evt and .def. */
#define assert_well_formed(anchor) assert_well_formed_at(__FILE__, __LINE__, anchor)

/* The Python bindings read every event. Where they are not installed it says that it is skipped, or
 * fails if CI=true. It takes a fifth of a second, and a second more for each 200,000 events, so use
 * it sparingly. */
void assert_python_reads(const char *anchor);

/* How much of each sort is not whole. */
typedef enum {
    UNBALANCED_CALLS,    /* on each location's one stack, calling contexts too */
    UNMATCHED_MESSAGES,  /* by sending process, receiving process, communicator and tag */
    UNPAIRED_REQUESTS,   /* by process and id */
    PARTIAL_COLLECTIVES, /* by communicator, and begins against ends */
    UNPAIRED_OTHERS,     /* forks, teams, threads, programs, locks, handles, I/O operations */
    DEFECT_SORTS
} Defect;

typedef struct {
    uint64_t count[DEFECT_SORTS];
} Defects;

Defects trace_defects(const Trace *trace);

/* Nothing is broken; or, no sort of thing is broken that is whole in the source. */
#define assert_whole(anchor) assert_stays_whole_at(__FILE__, __LINE__, NULL, anchor)
#define assert_stays_whole(source_trace, anchor)                                                   \
    assert_stays_whole_at(__FILE__, __LINE__, source_trace, anchor)

/* Two Traces have the same locations with the same events. References count as equal when the
 * definitions that they lead to are, field by field; one to nothing equals an undefined one. */
#define assert_same_events(actual, expected)                                                       \
    assert_same_events_at(__FILE__, __LINE__, actual, expected)

/* The Trace `actual` has every definition and marker of `expected`, apart from the clock and from
 * strings that nothing uses. */
#define assert_keeps_definitions(actual, expected)                                                 \
    assert_keeps_definitions_at(__FILE__, __LINE__, actual, expected)

/* Every file below the folder `expected` is in `actual` with the same bytes, and stat says so. */
#define assert_same_files(actual, expected)                                                        \
    assert_same_files_at(__FILE__, __LINE__, actual, expected)

/* For the macros. */
void assert_well_formed_at(const char *file, int line, const char *anchor);
void assert_stays_whole_at(const char *file, int line, const Trace *source, const char *anchor);
void assert_same_events_at(const char *file, int line, const Trace *actual, const Trace *expected);
void assert_keeps_definitions_at(const char *file, int line, const Trace *actual,
                                 const Trace *expected);
void assert_same_files_at(const char *file, int line, const char *actual, const char *expected);
