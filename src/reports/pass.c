#include "reports/pass.h"

static const Consumer *const consumers[] = {
    &profile_consumer, &tally_consumer, &census_consumer, &tree_consumer,     &mpi_consumer,
    &openmp_consumer,  &gpu_consumer,   &io_consumer,     &counters_consumer, &raster_consumer,
};
enum { CONSUMERS = G_N_ELEMENTS(consumers) };

typedef struct {
    _Atomic(const Consumer *) asked_first;
    Once passes[2];
    void *results[CONSUMERS];
} Shared;

typedef struct {
    Follower follower;
    Batch batch;
    void *states[CONSUMERS];
} Worker;

typedef struct {
    View *view;
    Shared *shared;
    size_t number;
    const Routines *routines;
    void *results[CONSUMERS]; /* NULL for a consumer that takes no part */
    size_t fed, last;         /* how many of the others have a `feed`, and the place of the last */
    Lock lock;
    GSList *idle; /* of Worker */
} Pass;

static void discard(void **memory, size_t size, VisitFunc *visit)
{
    if (*memory)
        state_clear(*memory, size, visit);
    g_clear_pointer(memory, g_free);
}

static Worker *take_worker(Pass *pass)
{
    HOLD(&pass->lock);
    if (pass->idle) {
        Worker *worker = pass->idle->data;
        pass->idle = g_slist_delete_link(pass->idle, pass->idle);
        return worker;
    }
    Worker *worker = g_new0(Worker, 1);
    worker->follower.routines = pass->routines;
    for (size_t i = 0; i < CONSUMERS; i++)
        if (pass->results[i])
            worker->states[i] = g_malloc0(consumers[i]->state_size);
    return worker;
}

static void free_worker(void *data)
{
    Worker *worker = data;
    for (size_t i = 0; i < CONSUMERS; i++)
        discard(&worker->states[i], consumers[i]->state_size, consumers[i]->visit_state);
    follower_clear(&worker->follower);
    batch_clear(&worker->batch);
    g_free(worker);
}

static void feed_batch(const Pass *pass, Worker *worker, Stretch stretch)
{
    Follower *follower = &worker->follower;
    for (size_t i = 0; i < CONSUMERS; i++)
        if ((stretch.result = pass->results[i]) && consumers[i]->feed_events)
            consumers[i]->feed_events(worker->states[i], &stretch);
    if (pass->fed == 1 && consumers[pass->last]->feed_alone) {
        consumers[pass->last]->feed_alone(worker->states[pass->last], follower, stretch.batch,
                                          stretch.cursor->ended);
        return;
    }
    follower_feed(follower, stretch.batch, stretch.cursor->ended);
    stretch.first = follower->moves.at + 1;
    stretch.end = follower->moves.at + follower->moves.count;
    for (size_t i = 0; i < CONSUMERS; i++)
        if ((stretch.result = pass->results[i]) && consumers[i]->feed)
            consumers[i]->feed(worker->states[i], &stretch);
}

static bool read_location(void *data, size_t location, GError **error)
{
    Pass *pass = data;
    g_autoptr(Cursor) cursor = cursor_open(pass->view, (Ref)location, error);
    if (!cursor)
        return false;
    Worker *worker = take_worker(pass);
    Stretch stretch = {pass->view, pass->routines, .location = (Ref)location, cursor,
                       &worker->batch};
    while (!cursor->ended) {
        if (!cursor_next(cursor, &worker->batch, WANT_ALL, error)) {
            free_worker(worker);
            return false;
        }
        feed_batch(pass, worker, stretch);
    }
    HOLD(&pass->lock);
    for (size_t i = 0; i < CONSUMERS; i++)
        if ((stretch.result = pass->results[i]) && consumers[i]->flush)
            consumers[i]->flush(pass->results[i], worker->states[i], &stretch);
    pass->idle = g_slist_prepend(pass->idle, worker);
    return true;
}

static size_t pass_of(Shared *shared, const Consumer *consumer)
{
    return consumer->turn == TURN_AS_ASKED ? consumer != shared->asked_first
                                           : consumer->turn == TURN_SECOND;
}

static bool begin_results(Pass *pass, GError **error)
{
    for (size_t i = 0; i < CONSUMERS; i++) {
        const Consumer *consumer = consumers[i];
        if (pass_of(pass->shared, consumer) != pass->number ||
            (consumer->applies && !consumer->applies(pass->view)))
            continue;
        if (consumer->feed) {
            pass->fed++;
            pass->last = i;
        }
        pass->results[i] = g_malloc0(consumer->result_size);
        if (consumer->begin && !consumer->begin(pass->results[i], pass->view, error))
            return false;
    }
    return true;
}

static void finish_result(Pass *pass, size_t i)
{
    for (GSList *link = pass->idle; link && consumers[i]->retire; link = link->next) {
        void **state = &((Worker *)link->data)->states[i];
        consumers[i]->retire(pass->results[i], *state);
        discard(state, consumers[i]->state_size, consumers[i]->visit_state);
    }
    if (consumers[i]->finish)
        consumers[i]->finish(pass->results[i]);
    pass->shared->results[i] = g_steal_pointer(&pass->results[i]);
}

static bool run_pass(void *data, GError **error)
{
    Pass *pass = data;
    bool done = (pass->routines = view_routines(pass->view, error)) && begin_results(pass, error) &&
                pool_for("profiling", view_location_count(pass->view), read_location, pass, error);
    for (size_t i = 0; i < CONSUMERS; i++) {
        if (done && pass->results[i])
            finish_result(pass, i);
        discard(&pass->results[i], consumers[i]->result_size, consumers[i]->visit_result);
    }
    g_slist_free_full(pass->idle, free_worker);
    return done;
}

static bool start_results(View *view G_GNUC_UNUSED, const Memo *memo G_GNUC_UNUSED,
                          void *result G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

static void clear_results(void *data)
{
    Shared *shared = data;
    for (size_t i = 0; i < CONSUMERS; i++)
        discard(&shared->results[i], consumers[i]->result_size, consumers[i]->visit_result);
    once_clear(&shared->passes[0]);
    once_clear(&shared->passes[1]);
}

const void *pass_result(View *view, const Consumer *consumer, GError **error)
{
    static const Memo memo = {sizeof(Shared), start_results, clear_results};
    Shared *shared = view_memo(view, &memo, error);
    if (!shared)
        return NULL;
    atomic_compare_exchange_strong(&shared->asked_first, &(const Consumer *){NULL}, consumer);
    Pass pass = {view, shared, .number = pass_of(shared, consumer)};
    if (!once_run(&shared->passes[pass.number], run_pass, &pass, error))
        return NULL;
    size_t i = 0;
    while (consumers[i] != consumer)
        i++;
    return shared->results[i];
}
