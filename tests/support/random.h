/* Seeded traces and chains, the same on every machine.
 *
 * A random trace is well formed and whole, nothing in it is received before it is sent, and no
 * collective ends before all have begun it. Each rank runs `main`, from about time 1000 on, and in
 * it:
 *   - nested and recursive calls of f0 to f7, some of no length, some with the parameter `n`;
 *   - MPI_Send and MPI_Recv, and MPI_Isend and MPI_Irecv that MPI_Wait completes in any order, with
 *     reused request ids, and some requests tested or cancelled. Tags are 0 to 2, and every message
 *     has a length of its own, so `bytes` tells which send belongs to which receive;
 *   - MPI_Barrier, MPI_Bcast and MPI_Allreduce; every collective has a `sent` of its own;
 *   - with threads, '!$omp parallel' regions whose team calls f0 to f7.
 * Messages and collectives use `world`, `reversed` (all ranks, backwards) and `even`. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    unsigned seed;
    unsigned ranks;   /* at least 1 */
    unsigned threads; /* of each rank; 0 means 1 */
    unsigned actions; /* each about 4 events; 15,000 a rank fill several chunks */
    bool metrics;     /* the strictly synchronous `cycles`, before each Enter and Leave */
    bool attributes;  /* `size` and `note`, on some calls and messages */
    bool mapped;      /* local ids and mapping tables */
    bool offsets;     /* each rank has a distant, drifting clock, and offsets that correct it */
} Shape;

/* A small shape in which everything depends on the seed: 2 to 5 ranks, 1 to 3 threads. */
Shape random_shape(unsigned seed);

/* Writes the trace to a new folder and returns the anchor. Read it back to know its times. */
const char *random_trace(Shape shape);
const char *random_notation(Shape shape);

/* The anchor of three ranks that are not whole: calls of f0 to f4 that begin and end at random. By
 * the seed, tasks switch among them, or samples and calling contexts take their place. */
const char *random_calls(unsigned seed);

/* One to `longest` of the steps, which end with NULL, joined by "/". In a step, {A-B} stands for a
 * number from A to B: random_chain(i, WORDS("nompi", "drop=f{0-7}", "time={0-40}%.."), 3).
 * The seed and the chain become the test's note. */
const char *random_chain(unsigned seed, const char *const *steps, unsigned longest);
