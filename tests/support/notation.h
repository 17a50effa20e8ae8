/* Traces as text: tests write them this way, and read archives back the same way.
 *
 *     region solve file=solver.c; comm pair 2,0
 *     0: 10 +main; 20 +MPI_Send; 21 send 1 tag=7 bytes=64; 22 -MPI_Send; 90 -main
 *     1: 10 +main; 15 +MPI_Recv; 25 recv 0 tag=7 bytes=64; 26 -MPI_Recv; 90 -main
 *     1.1: 30 metric cycles 100; 30 +solve @size=3; 40 metric cycles 180; 40 -solve
 *     2:
 *
 * Statements end at `;` or a newline. `P:` or `P.T:` turns to thread T of rank P, which is the
 * location with the id T<<32 | P.
 *
 * EVENTS are `TIME WORD FIELD...`, with the words and fields of kinds.h; `TIME +NAME` is Enter and
 * `TIME -NAME` Leave. Fields without a default are given bare, in order, and any field as
 * NAME=VALUE. Lists have commas. `@NAME=VALUE` adds an attribute. When writing, a bare `-` leaves
 * the innermost call, and + and - without a time come one tick after the event before.
 * Start after time 0, where libotf2 cannot always read what it wrote.
 *
 * DEFINITIONS are `WORD LABEL FIELD...`, or `WORD FIELD...` for kinds without an id. They may stand
 * anywhere, and whatever is referred to without one is defined with the defaults. The label is the
 * name. Kinds that have no name are spelled out by their label:
 *
 *     location 1.2            named thread1.2, in the process rank1, on node0 below machine
 *     metric cycles+misses    a class of two members; `member cycles type=double` describes one
 *     instance watts@0.9 node node0       the class watts, recorded by 0.9, scoped to node0
 *     context main/solve      the region solve, with the parent main; a callpath likewise
 *     source solver.c:12      a callsite likewise
 *     group 2,0               a nameless COMM_GROUP of these world ranks; `self` is COMM_SELF
 *
 * Regions named MPI_... have the paradigm mpi, !$omp... openmp, and all others compiler. There is a
 * clock of 1 ns a tick that spans the events, and the communicator `world` (MPI_COMM_WORLD), whose
 * ranks are the CPU locations `P:` in ascending order. `without clock` and `without mpi` leave
 * these out. More examples:
 *
 *     comm alone self; intercomm bridge 0,1 2,3; group locations type=comm_locations members=1,0
 *     group threads type=comm_locations paradigm=openmp members=0,0.1
 *     group both paradigm=openmp members=0,1; comm team both
 *     process gpu0 type=accelerator creator=rank0; location 0.1 type=gpu process=gpu0
 *     process rank1 node=node1; attribute note type=string; parameter mode type=string
 *     marker 15 phase duration=5 scope=location of=1 text='begins here'
 *     clock resolution=1000 start=0 date=1700000000000000000; property MY::KEY value
 *     offset 1 0 -500; offset 1 1000 -400      clock offsets: location, time, offset
 *     archive mapped=1 chunk=1048576           local ids with dense and sparse mapping tables
 *
 * VALUES are numbers as in C, the words of types.c, labels, and `none` for undefined. Single quotes
 * with C's escapes hold any text: +'operator, \033[1m'. For faulty archives, `#7` is the id 7
 * whether defined or not, `id=7` sets a definition's id, `name=x` lets two share a name, and
 * `location 0 events=79` claims a count.
 *
 * When reading back, a field that has its default is left out, and ids never show, except that of
 * a reference to nothing. A metric's values and an attribute are typed by their definitions. */
#pragma once

#include "trace.h"

/* Writes the trace to a new folder, or to the given one, and returns the anchor. */
const char *make_trace(const char *notation);
const char *make_trace_in(const char *folder, const char *notation);

Trace *trace_parse(const char *notation);

/* A line for each location, by rank and thread: "0: 10 +main; 20 -main\n1:\n". */
const char *events_of(const char *anchor);
const char *trace_events_text(const Trace *trace);

/* The events of the location with this label, without the label: "10 +main; 20 -main". */
const char *location_events(const char *anchor, const char *label);

/* A line for each definition whose word is among `words` ("region", "comm intercomm"), in the
 * order of the file. NULL gives all but strings and what the anchor holds (archive, property). */
const char *definitions_of(const char *anchor, const char *words);
const char *trace_definitions_text(const Trace *trace, const char *words);

/* Appends one event or definition. */
void record_print(GString *text, const Trace *trace, const Record *record);

/* Compare statement by statement, so the expected text may be broken into lines in any way. */
#define assert_events(anchor, expected)                                                            \
    assert_statements_at(__FILE__, __LINE__, events_of(anchor), expected)
#define assert_definitions(anchor, words, expected)                                                \
    assert_statements_at(__FILE__, __LINE__, definitions_of(anchor, words), expected)
void assert_statements_at(const char *file, int line, const char *actual, const char *expected);
