#include "random.h"

#include "notation.h"
#include "test.h"

#include <inttypes.h>

enum { START = 1000, LATENCY = 10, DRIFT = 3, DEEPEST = 6, REQUESTS = 4 };

typedef enum { WORLD, REVERSED, EVEN } Comm;
static const char *const comm_names[] = {"world", "reversed", "even"};

typedef struct {
    char *completion; /* the event, or NULL while the id is free */
    uint64_t earliest;
} Request;

typedef struct {
    GString *text;
    uint64_t now, epoch, cycles;
    unsigned depth;
    Request requests[REQUESTS];
} Thread;

typedef struct {
    Shape shape;
    GRand *dice;
    Thread *threads;
    unsigned serial;
} Job;

static unsigned roll(Job *job, unsigned sides)
{
    return (unsigned)g_rand_int_range(job->dice, 0, (int)sides);
}

static Thread *thread_of(const Job *job, unsigned rank, unsigned thread)
{
    return &job->threads[rank * job->shape.threads + thread];
}

/* Often no time passes, so that ties are common. */
static void pass_time(Job *job, Thread *thread)
{
    thread->now += roll(job, 4) == 0 ? 0 : 1 + roll(job, roll(job, 8) == 0 ? 300 : 20);
}

G_GNUC_PRINTF(2, 3) static void emit(Thread *thread, const char *event, ...)
{
    va_list arguments;

    g_string_append_printf(thread->text, "\n%" PRIu64 " ", thread->now + thread->epoch);
    va_start(arguments, event);
    g_string_append_vprintf(thread->text, event, arguments);
    va_end(arguments);
}

static void add_attributes(Job *job, Thread *thread)
{
    if (job->shape.attributes && roll(job, 3) == 0)
        g_string_append_printf(thread->text, " @size=%u", roll(job, 100000));
    if (job->shape.attributes && roll(job, 6) == 0)
        g_string_append_printf(thread->text, " @note=note%u", roll(job, 3));
}

/* `call` is +NAME or -. */
static void cross(Job *job, Thread *thread, const char *call)
{
    pass_time(job, thread);
    if (job->shape.metrics)
        emit(thread, "metric cycles %" PRIu64, thread->cycles += roll(job, 1000));
    emit(thread, "%s", call);
    add_attributes(job, thread);
    thread->depth += *call == '+' ? 1 : -1U;
}

/* Enters or leaves one function, staying at or below `floor`. */
static void wander(Job *job, Thread *thread, unsigned floor)
{
    char call[] = {'+', 'f', (char)('0' + roll(job, 8)), '\0'};

    if (thread->depth > floor && (thread->depth >= floor + DEEPEST || roll(job, 2))) {
        cross(job, thread, "-");
        return;
    }
    cross(job, thread, call);
    if (roll(job, 10) == 0)
        emit(thread, "parameter_int n %d", (int)roll(job, 9) - 4);
}

static void unwind(Job *job, Thread *thread, unsigned floor)
{
    while (thread->depth > floor)
        cross(job, thread, "-");
}

/* One record inside one MPI call. Returns its time. */
static uint64_t call_mpi(Job *job, Thread *thread, const char *call, uint64_t earliest,
                         const char *event)
{
    cross(job, thread, call);
    pass_time(job, thread);
    uint64_t time = thread->now = MAX(thread->now, earliest);
    emit(thread, "%s", event);
    add_attributes(job, thread);
    cross(job, thread, "-");
    return time;
}

static void complete(Job *job, Thread *thread, unsigned id)
{
    g_autofree char *event = g_steal_pointer(&thread->requests[id].completion);

    if (event && roll(job, 5) == 0)
        call_mpi(job, thread, "+MPI_Test", 0, format("request_test %u", id));
    if (event)
        call_mpi(job, thread, "+MPI_Wait", thread->requests[id].earliest, event);
}

static unsigned free_request(Job *job, Thread *thread)
{
    unsigned id = roll(job, REQUESTS);

    complete(job, thread, id);
    return id;
}

static unsigned comm_size(const Job *job, Comm comm)
{
    return comm == EVEN ? (job->shape.ranks + 1) / 2 : job->shape.ranks;
}

static unsigned world_rank(const Job *job, Comm comm, unsigned rank)
{
    return comm == EVEN ? 2 * rank : comm == REVERSED ? job->shape.ranks - 1 - rank : rank;
}

static Thread *member(const Job *job, Comm comm, unsigned rank)
{
    return thread_of(job, world_rank(job, comm, rank), 0);
}

static uint64_t send_message(Job *job, Thread *thread, const char *fields)
{
    if (roll(job, 2))
        return call_mpi(job, thread, "+MPI_Send", 0, format("send %s", fields));
    unsigned id = free_request(job, thread);
    thread->requests[id] = (Request){g_strdup_printf("isend_complete %u", id), 0};
    return call_mpi(job, thread, "+MPI_Isend", 0, format("isend %s request=%u", fields, id));
}

static void post_receive(Job *job, Thread *thread, const char *completion, uint64_t earliest)
{
    unsigned id = free_request(job, thread);

    thread->requests[id] = (Request){g_strdup_printf("%s request=%u", completion, id), earliest};
    call_mpi(job, thread, "+MPI_Irecv", 0, format("irecv_request %u", id));
}

static void exchange(Job *job, Comm comm)
{
    unsigned size = comm_size(job, comm);
    unsigned from = roll(job, size);
    unsigned to = size > 1 ? (from + 1 + roll(job, size - 1)) % size : from;
    const char *rest =
        format("comm=%s tag=%u bytes=%u", comm_names[comm], roll(job, 3), ++job->serial);
    uint64_t arrival =
        send_message(job, member(job, comm, from), format("%u %s", to, rest)) + LATENCY;

    if (roll(job, 2))
        call_mpi(job, member(job, comm, to), "+MPI_Recv", arrival,
                 format("recv %u %s", from, rest));
    else
        post_receive(job, member(job, comm, to), format("irecv %u %s", from, rest), arrival);
}

static void collective(Job *job, Comm comm)
{
    static const char *const calls[] = {"+MPI_Barrier", "+MPI_Allreduce", "+MPI_Bcast"};
    static const char *const operations[] = {"barrier", "allreduce", "bcast"};
    unsigned size = comm_size(job, comm), which = roll(job, 3);
    const char *root = which == 2 ? format("%u", roll(job, size)) : "none";
    uint64_t latest = 0;

    job->serial++;
    for (unsigned rank = 0; rank < size; rank++) {
        Thread *thread = member(job, comm, rank);

        cross(job, thread, calls[which]);
        emit(thread, "collective_begin");
        latest = MAX(latest, thread->now);
    }
    for (unsigned rank = 0; rank < size; rank++) {
        Thread *thread = member(job, comm, rank);

        thread->now = latest + LATENCY + roll(job, 20);
        emit(thread, "collective_end %s comm=%s root=%s sent=%u", operations[which],
             comm_names[comm], root, job->serial);
        cross(job, thread, "-");
    }
}

static void parallel(Job *job, unsigned rank)
{
    Thread *master = thread_of(job, rank, 0);
    uint64_t forked = master->now, latest = 0;

    emit(master, "fork %u", job->shape.threads);
    for (unsigned t = 0; t < job->shape.threads; t++) {
        Thread *thread = thread_of(job, rank, t);
        unsigned floor = thread->depth;

        thread->now = forked + roll(job, 10);
        emit(thread, "team_begin team%u", rank);
        cross(job, thread, "+'!$omp parallel'");
        for (unsigned left = roll(job, 6); left > 0; left--)
            wander(job, thread, floor + 1);
        unwind(job, thread, floor);
        emit(thread, "team_end team%u", rank);
        latest = MAX(latest, thread->now);
    }
    master->now = latest + 1;
    emit(master, "join");
}

static void act(Job *job)
{
    unsigned rank = roll(job, job->shape.ranks), choice = roll(job, 40);
    Thread *thread = thread_of(job, rank, 0);

    if (choice < 8)
        exchange(job, roll(job, 3));
    else if (choice < 12)
        complete(job, thread, roll(job, REQUESTS));
    else if (choice < 14)
        collective(job, roll(job, 3));
    else if (choice < 15)
        post_receive(job, thread, "request_cancelled", 0);
    else if (choice < 17 && job->shape.threads > 1)
        parallel(job, rank);
    else
        for (unsigned left = 1 + roll(job, 4); left > 0; left--)
            wander(job, thread, 1);
}

static void define_communicators(const Job *job, GString *text)
{
    unsigned threads = job->shape.threads;

    for (Comm comm = REVERSED; comm <= EVEN; comm++) {
        g_string_append_printf(text, "\ncomm %s parent=world ", comm_names[comm]);
        for (unsigned rank = 0; rank < comm_size(job, comm); rank++)
            g_string_append_printf(text, "%s%u", rank ? "," : "", world_rank(job, comm, rank));
    }
    if (threads == 1)
        return;
    g_string_append(text, "\nregion '!$omp parallel' role=parallel"
                          "\ngroup threads type=comm_locations paradigm=openmp members=");
    for (unsigned i = 0; i < job->shape.ranks * threads; i++)
        g_string_append_printf(text, "%u.%u,", i / threads, i % threads);
    for (unsigned rank = 0; rank < job->shape.ranks; rank++) {
        g_string_append_printf(
            text, "\ncomm team%u team%u\ngroup team%u paradigm=openmp members=", rank, rank, rank);
        for (unsigned t = 0; t < threads; t++)
            g_string_append_printf(text, "%u,", rank * threads + t);
    }
}

static const char *job_text(const Job *job)
{
    unsigned threads = job->shape.threads;
    GString *text = g_string_new("attribute note type=string; region MPI_Barrier role=barrier");
    uint64_t end = 0;

    define_communicators(job, text);
    for (unsigned i = 0; i < job->shape.ranks * threads; i++)
        end = MAX(end, job->threads[i].now + DRIFT);
    g_string_append_printf(text, "\narchive mapped=%d; clock start=%d length=%" PRIu64,
                           job->shape.mapped, START, end - START);
    for (unsigned i = 0; i < job->shape.ranks * threads; i++) {
        const Thread *thread = &job->threads[i];
        const char *label = format("%u.%u", i / threads, i % threads);
        int64_t epoch = (int64_t)thread->epoch;

        if (job->shape.offsets)
            g_string_append_printf(
                text, "\noffset %s %" PRId64 " %" PRId64 "; offset %s %" PRIu64 " %" PRId64, label,
                epoch + START, -epoch, label, thread->epoch + end, DRIFT - epoch);
        g_string_append_printf(text, "\n%s:%s", label, thread->text->str);
        g_string_free(thread->text, TRUE);
    }
    return test_keep(g_string_free(text, FALSE));
}

const char *random_notation(Shape shape)
{
    shape.threads = MAX(shape.threads, 1);
    g_autoptr(GRand) dice = g_rand_new_with_seed(shape.seed);
    g_autofree Thread *threads = g_new0(Thread, (size_t)shape.ranks * shape.threads);
    Job job = {shape, dice, threads, 0};

    for (unsigned i = 0; i < shape.ranks * shape.threads; i++)
        threads[i] = (Thread){g_string_new(""), .now = START,
                              .epoch = shape.offsets * (i / shape.threads) * 9000000000000001ULL};
    for (unsigned rank = 0; rank < shape.ranks; rank++)
        cross(&job, thread_of(&job, rank, 0), "+main");
    for (unsigned left = shape.actions; left > 0; left--)
        act(&job);
    for (unsigned rank = 0; rank < shape.ranks; rank++) {
        for (unsigned id = 0; id < REQUESTS; id++)
            complete(&job, thread_of(&job, rank, 0), id);
        unwind(&job, thread_of(&job, rank, 0), 0);
    }
    return job_text(&job);
}

const char *random_trace(Shape shape)
{
    return make_trace(random_notation(shape));
}

Shape random_shape(unsigned seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    unsigned bits = g_rand_int(dice);

    return (Shape){seed,
                   .ranks = 2 + bits % 4,
                   .threads = 1 + (bits >> 8) % 3,
                   .actions = 100 + (bits >> 16) % 200,
                   .metrics = bits & 4,
                   .attributes = bits & 8,
                   .mapped = bits & 16,
                   .offsets = bits & 32};
}

static int fill_range(const GMatchInfo *match, GString *result, void *dice)
{
    g_autofree char *low = g_match_info_fetch(match, 1);
    g_autofree char *high = g_match_info_fetch(match, 2);

    g_string_append_printf(result, "%d",
                           g_rand_int_range(dice, (int)g_ascii_strtoll(low, NULL, 10),
                                            (int)g_ascii_strtoll(high, NULL, 10) + 1));
    return FALSE;
}

static void add_random_call(GString *trace, GRand *dice, unsigned seed)
{
    int roll = g_rand_int_range(dice, 0, 10), region = g_rand_int_range(dice, 0, 5);
    if (seed % 3 == 2)
        g_string_append_printf(trace, "%s f%d/f%d%s;",
                               roll < 6   ? "sample"
                               : roll < 8 ? "context_enter"
                                          : "context_leave",
                               roll % 2, region, region % 2 ? "/f0" : "");
    else if (seed % 3 == 1 && g_rand_int_range(dice, 0, 6) == 0)
        g_string_append_printf(trace, "task_switch team 0 %d;", region);
    else
        g_string_append_printf(trace, "%cf%d;", roll < 3 + (int)(seed % 4) ? '+' : '-', region);
}

const char *random_calls(unsigned seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    g_autoptr(GString) trace = g_string_new("comm team self");
    for (int rank = 0; rank < 3; rank++) {
        g_string_append_printf(trace, "\n%d:", rank);
        for (int event = 0, time = 1; event < 2500; event++, time += g_rand_int_range(dice, 0, 4)) {
            g_string_append_printf(trace, " %d ", time);
            add_random_call(trace, dice, seed);
        }
    }
    return make_trace(trace->str);
}

const char *random_chain(unsigned seed, const char *const *steps, unsigned longest)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(~seed);
    g_autoptr(GRegex) range = g_regex_new("\\{(\\d+)-(\\d+)\\}", 0, 0, NULL);
    g_autoptr(GString) pattern = g_string_new("");
    int choices = (int)g_strv_length((char **)steps);

    for (int left = g_rand_int_range(dice, 1, (int)longest + 1); left > 0; left--)
        g_string_append_printf(pattern, "%s%s", steps[g_rand_int_range(dice, 0, choices)],
                               left > 1 ? "/" : "");
    char *chain = g_regex_replace_eval(range, pattern->str, -1, 0, 0, fill_range, dice, NULL);
    test_note("seed %u, chain %s", seed, chain);
    return test_keep(chain);
}
