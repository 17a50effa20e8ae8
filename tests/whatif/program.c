#include "program.h"

#include <inttypes.h>

enum { ROUNDS = 5, START = 1000, INIT = 50000, SEND = 20, TRANSFER = 300, LOCAL = 40 };

typedef struct {
    Variant variant;
    ProgramRun run;
    GRand *random;
    GString *text[MOST_RANKS][MOST_THREADS];
    uint64_t now[MOST_RANKS];
} Program;

#define each_rank(rank, program) for (unsigned rank = 0; rank < (program)->run.ranks; rank++)

#define note_at(program, rank, thread, time, ...)                                                  \
    g_string_append_printf((program)->text[rank][thread], "%" PRIu64 " %s\n", time,                \
                           format(__VA_ARGS__))
#define note(program, rank, ...) note_at(program, rank, 0, (program)->now[rank], __VA_ARGS__)

static void pass(Program *program, unsigned rank, uint64_t ticks)
{
    program->now[rank] += ticks;
    program->run.useful[rank] += ticks;
    program->run.thread_useful += ticks;
}

/* The call waits until `partner` has come, and then takes its own time. */
static void block(Program *program, unsigned rank, uint64_t partner, uint64_t ticks)
{
    program->now[rank] =
        MAX(program->now[rank], partner) + (program->variant.has_ideal_network ? 0 : ticks);
}

/* Any mean of them is whole, and so is a sixteenth of that. */
static void draw_lengths(Program *program, bool balances, uint64_t *lengths)
{
    uint64_t sum = 0;
    each_rank(rank, program) sum += lengths[rank] =
        960 * (uint64_t)g_rand_int_range(program->random, 10, 200);
    each_rank(rank, program) lengths[rank] = balances ? sum / program->run.ranks : lengths[rank];
}

static void work(Program *program)
{
    uint64_t lengths[MOST_RANKS];
    draw_lengths(program, program->variant.balances_work, lengths);
    each_rank(rank, program)
    {
        note(program, rank, "+work");
        pass(program, rank, lengths[rank]);
        note(program, rank, "-work");
    }
}

/* The last thread takes all of `length`, and the others less. */
static void run_team(Program *program, unsigned rank, uint64_t length)
{
    unsigned threads = program->run.threads;
    uint64_t fork = program->now[rank], end = fork + length;
    note(program, rank, "fork %u", threads);
    for (unsigned thread = 0; thread < threads; thread++) {
        uint64_t done = end - (threads - 1 - thread) * (length / 4);
        note_at(program, rank, thread, fork, "team_begin team%u; %" PRIu64 " +'!$omp parallel'",
                rank, fork);
        note_at(program, rank, thread, done, "+barrier");
        note_at(program, rank, thread, end, "-barrier");
        note_at(program, rank, thread, end, "-'!$omp parallel'");
        note_at(program, rank, thread, end, "team_end team%u", rank);
        program->run.thread_useful += done - fork;
        program->run.thread_waiting += end - done;
    }
    program->now[rank] = end;
    program->run.useful[rank] += length;
    note(program, rank, "join");
}

static void compute(Program *program)
{
    const Variant *variant = &program->variant;
    uint64_t lengths[MOST_RANKS];
    draw_lengths(program, variant->balances_compute, lengths);
    each_rank(rank, program)
    {
        bool is_scaled = variant->scale && (!variant->only_rank || variant->only_rank == rank + 1);
        uint64_t quarter = (uint64_t)((double)lengths[rank] * (is_scaled ? variant->scale : 1));
        note(program, rank, "+compute");
        pass(program, rank, quarter);
        if (program->run.threads > 1)
            run_team(program, rank, 2 * quarter);
        pass(program, rank, quarter);
        note(program, rank, "-compute");
        note(program, rank, "+MPI_Comm_rank");
        block(program, rank, 0, LOCAL);
        note(program, rank, "-MPI_Comm_rank");
    }
}

static void halo(Program *program)
{
    uint64_t sent = 0;
    each_rank(rank, program)
    {
        note(program, rank, "+halo");
        if (rank) {
            note(program, rank, "+MPI_Recv");
            block(program, rank, program->variant.frees_halo ? 0 : sent, TRANSFER);
            note(program, rank, "recv %u bytes=8", rank - 1);
            note(program, rank, "-MPI_Recv");
        }
        pass(program, rank, 20000);
        if (rank + 1 < program->run.ranks) {
            sent = program->now[rank];
            note(program, rank, "+MPI_Send");
            note(program, rank, "send %u bytes=8", rank + 1);
            block(program, rank, 0, SEND);
            note(program, rank, "-MPI_Send");
        }
        note(program, rank, "-halo");
    }
}

static void ring(Program *program)
{
    unsigned ranks = program->run.ranks;
    uint64_t sent[MOST_RANKS];
    each_rank(rank, program)
    {
        note(program, rank, "+MPI_Irecv");
        note(program, rank, "irecv_request 1");
        block(program, rank, 0, LOCAL);
        note(program, rank, "-MPI_Irecv");
        sent[rank] = program->now[rank];
        note(program, rank, "+MPI_Isend");
        note(program, rank, "isend %u tag=1 bytes=8 request=2", (rank + 1) % ranks);
        block(program, rank, 0, SEND);
        note(program, rank, "-MPI_Isend");
    }
    work(program);
    each_rank(rank, program)
    {
        unsigned left = (rank + ranks - 1) % ranks;
        note(program, rank, "+MPI_Waitall");
        block(program, rank, sent[left], TRANSFER);
        note(program, rank, "isend_complete 2");
        note(program, rank, "irecv %u tag=1 bytes=8 request=1", left);
        note(program, rank, "-MPI_Waitall");
    }
}

static void send_synchronously(Program *program)
{
    for (unsigned rank = 0; rank + 1 < program->run.ranks; rank += 2) {
        uint64_t both = MAX(program->now[rank], program->now[rank + 1]);
        note(program, rank, "+MPI_Ssend");
        note(program, rank, "send %u tag=2 bytes=8", rank + 1);
        note(program, rank + 1, "+MPI_Recv");
        block(program, rank, both, TRANSFER);
        block(program, rank + 1, both, TRANSFER);
        note(program, rank, "-MPI_Ssend");
        note(program, rank + 1, "recv %u tag=2 bytes=8", rank);
        note(program, rank + 1, "-MPI_Recv");
    }
}

typedef enum { FOR_ALL, FOR_ROOT, FOR_LOWER, FOR_NOBODY } Waiting;

static void collective(Program *program, const char *name, const char *record, Waiting waiting)
{
    uint64_t latest[MOST_RANKS];
    work(program);
    each_rank(rank, program) latest[rank] = MAX(program->now[rank], rank ? latest[rank - 1] : 0);
    each_rank(rank, program)
    {
        const uint64_t partners[] = {latest[program->run.ranks - 1], latest[0], latest[rank], 0};
        note(program, rank, "+%s", name);
        note(program, rank, "collective_begin");
        block(program, rank, partners[waiting], TRANSFER);
        note(program, rank, "collective_end %s", record);
        note(program, rank, "-%s", name);
    }
}

static void define_teams(const Program *program, GString *text)
{
    unsigned threads = program->run.threads;
    g_string_append(text, "region barrier paradigm=openmp role=implicit_barrier\n"
                          "group threads type=comm_locations paradigm=openmp members=");
    each_rank(rank, program) for (unsigned thread = 0; thread < threads; thread++)
        g_string_append_printf(text,
                               thread ? ",%u.%u"
                               : rank ? ",%u"
                                      : "%u",
                               rank, thread);
    each_rank(rank, program)
    {
        g_string_append_printf(text, "\ncomm team%u members%u; group members%u paradigm=openmp ",
                               rank, rank, rank);
        for (unsigned thread = 0; thread < threads; thread++)
            g_string_append_printf(text, "%s%u",
                                   thread ? "," : "members=", rank * threads + thread);
    }
    g_string_append_c(text, '\n');
}

ProgramRun run_program(Variant variant)
{
    Program program = {variant, .random = g_rand_new_with_seed(variant.seed)};
    program.run = (ProgramRun){.ranks = 2 + variant.seed % (MOST_RANKS - 1),
                               .threads = variant.seed % 2 ? MOST_THREADS : 1};
    each_rank(rank, &program)
    {
        for (unsigned thread = 0; thread < program.run.threads; thread++) {
            program.text[rank][thread] = g_string_new(NULL);
            g_string_printf(program.text[rank][thread], thread ? "%u.%u:\n" : "%u:\n", rank,
                            thread);
        }
        program.now[rank] = START + INIT;
        note_at(&program, rank, 0, (uint64_t)START, "+main; %u +MPI_Init", START + 100 * rank);
        note(&program, rank, "-MPI_Init");
    }
    for (int round = 0; round < ROUNDS; round++) {
        compute(&program);
        halo(&program);
        ring(&program);
        collective(&program, "MPI_Bcast", "bcast root=0", FOR_ROOT);
        send_synchronously(&program);
        collective(&program, "MPI_Barrier", "barrier",
                   variant.frees_barrier ? FOR_NOBODY : FOR_ALL);
        collective(&program, "MPI_Scan", "scan", FOR_LOWER);
        collective(&program, round % 2 ? "MPI_Alltoallv" : "MPI_Allreduce",
                   round % 2 ? "alltoallv" : "allreduce", FOR_ALL);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (program.run.threads > 1)
        define_teams(&program, text);
    each_rank(rank, &program)
    {
        program.run.runtime = MAX(program.run.runtime, program.now[rank] - START - INIT);
        note(&program, rank, "+MPI_Finalize");
        program.now[rank] += INIT;
        note(&program, rank, "-MPI_Finalize; -main");
        for (unsigned thread = 0; thread < program.run.threads; thread++)
            g_string_append(text, test_keep(g_string_free(program.text[rank][thread], FALSE)));
    }
    g_rand_free(program.random);
    program.run.anchor = make_trace(text->str);
    return program.run;
}
