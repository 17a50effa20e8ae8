/* A simulated program without noise, which can really be run with each change that whatif predicts.
 *
 * Each of its rounds has `compute`, with a parallel region if there are threads; a chain of
 * messages in `halo`; a nonblocking ring; synchronous sends; and collectives, with `work` before
 * each. */
#pragma once

#include "../support/support.h"

enum { MOST_RANKS = 6, MOST_THREADS = 3 };

typedef struct {
    unsigned seed;      /* decides the numbers of ranks and threads, and all lengths */
    double scale;       /* of `compute`; 0 leaves it */
    unsigned only_rank; /* + 1, for `scale` */
    bool balances_compute, balances_work;
    bool frees_halo, frees_barrier; /* they wait for nobody */
    bool has_ideal_network;
} Variant;

typedef struct {
    const char *anchor;
    unsigned ranks, threads;
    /* Between MPI_Init and MPI_Finalize. */
    uint64_t runtime;
    uint64_t useful[MOST_RANKS]; /* outside MPI */
    uint64_t thread_useful, thread_waiting;
} ProgramRun;

ProgramRun run_program(Variant variant);
