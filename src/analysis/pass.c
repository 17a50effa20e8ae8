#include "analysis/pass.h"

#include "analysis/location_order.h"
#include "base/memory.h"
#include "trace/unwind.h"

/* A large location is decoded so many batches ahead of its analyses, if a thread is free for it. */
enum { BATCHES_AHEAD = 64 };

typedef struct {
    Batch records, unwound;
    uint64_t first;
    bool is_last;
} DecodedBatch;

typedef VEC(DecodedBatch) DecodedBatches;

/* What a location needs while it is read. It is kept for the next one. */
typedef struct {
    DecodedBatches present, ahead;
    VEC(void *) scratches;
    pthread_t thread; /* in whose cache it is */
} AnalysisWorker;

typedef struct AnalysisPass AnalysisPass;

struct AnalysisRank {
    AnalysisPass *pass;
    Ref rank;
    const Ref *locations; /* by stage */
    size_t count;
    void **states; /* an array for each analysis */
    bool is_read;
    pthread_t reader;
};

struct AnalysisPass {
    View *view;
    const Routines *routines;
    const AnalysisResults *results;
    LocationOrder order;
    VEC(AnalysisRank) ranks;
    VEC(Bytes) saved; /* in a team: the states of each rank */

    Lock lock;
    GSList *idle; /* of AnalysisWorker */
    size_t added; /* ranks */
    bool is_adding;
    VEC(AnalysisRank *) spent; /* that have been added, and whose states are still to be freed */
};

static const Analysis *analysis_at(const AnalysisPass *pass, size_t index)
{
    return pass->results->at[index].analysis;
}

static void *state_at(const AnalysisRank *rank, size_t analysis, size_t place)
{
    return (char *)rank->states[analysis] + place * analysis_at(rank->pass, analysis)->state_size;
}

const void *analysis_earlier_state(const AnalysisInput *input, Ref location)
{
    const AnalysisRank *rank = input->rank;
    const AnalysisPass *pass = rank->pass;
    if (location >= pass->order.places.count)
        return NULL;
    size_t place = pass->order.places.at[location];
    bool is_earlier = place < rank->count && rank->locations[place] == location &&
                      pass->order.stages.at[location] < pass->order.stages.at[input->location];
    return is_earlier ? state_at(rank, input->analysis, place) : NULL;
}

/* Reading a location. */

static AnalysisWorker *take_worker(AnalysisPass *pass)
{
    HOLD(&pass->lock);
    for (GSList *link = pass->idle; link; link = link->next) {
        AnalysisWorker *worker = link->data;
        if (pthread_equal(worker->thread, pthread_self()) || !link->next) {
            pass->idle = g_slist_delete_link(pass->idle, link);
            return worker;
        }
    }
    AnalysisWorker *worker = g_new0(AnalysisWorker, 1);
    vec_each (result, pass->results)
        vec_push(&worker->scratches, g_malloc0(result->analysis->scratch_size));
    return worker;
}

static void free_batches(DecodedBatches *batches)
{
    vec_each (batch, batches) {
        batch_clear(&batch->records);
        batch_clear(&batch->unwound);
    }
    vec_free(batches);
}

static void free_worker(void *data, void *pass)
{
    AnalysisWorker *worker = data;
    for (size_t i = 0; i < worker->scratches.count; i++) {
        const Analysis *analysis = analysis_at(pass, i);
        state_clear(worker->scratches.at[i], analysis->scratch_size, analysis->visit_scratch);
        g_free(worker->scratches.at[i]);
    }
    vec_free(&worker->scratches);
    free_batches(&worker->present);
    free_batches(&worker->ahead);
    g_free(worker);
}

typedef struct {
    const AnalysisRank *rank;
    size_t place;
    AnalysisWorker *worker;
    Cursor *cursor;
    Unwinder unwinder;
    size_t present, ahead; /* batches */
} LocationRun;

static bool decode_ahead(LocationRun *run, size_t most, GError **error)
{
    Cursor *cursor = run->cursor;
    vec_pad(&run->worker->ahead, most);
    for (; run->ahead < most && !cursor->ended; run->ahead++) {
        DecodedBatch *batch = &run->worker->ahead.at[run->ahead];
        batch->first = cursor->tally.events;
        if (!cursor_next(cursor, &batch->records, WANT_ALL, error))
            return false;
        batch->is_last = cursor->ended;
        if (defs_have_contexts(cursor->view->defs))
            unwind_batch(&run->unwinder, cursor->view->defs, &batch->records, cursor->ended,
                         &batch->unwound);
    }
    return true;
}

/* `hidden` borrows the batch's words. Each event keeps its place, and so its ordinal. */
static void hide_wait_calls(const Routines *routines, const Batch *batch, Batch *hidden)
{
    hidden->words = batch->words;
    hidden->events.count = 0;
    batch_each (event, batch) {
        bool hides = (event_enters(event) || event_leaves(event)) &&
                     routine_at(routines, event->slot)->is_wait_call;
        vec_push(&hidden->events,
                 hides ? (Event){event->time, .kind = EV_MEASUREMENT_ON_OFF} : *event);
    }
}

static bool feed(const Analysis *analysis, void *state, AnalysisInput input, GError **error)
{
    if (!analysis->ignores_wait_calls || !input.routines->has_wait_calls)
        return analysis->feed(state, &input, error);
    Batch hidden = {0};
    hide_wait_calls(input.routines, input.batch, &hidden);
    input.records = input.records == input.batch ? &hidden : input.records;
    input.batch = &hidden;
    bool ok = analysis->feed(state, &input, error);
    vec_free(&hidden.events);
    return ok;
}

static bool feed_present(const LocationRun *run, size_t index, GError **error)
{
    const AnalysisPass *pass = run->rank->pass;
    for (size_t i = 0; i < run->present; i++) {
        const DecodedBatch *batch = &run->worker->present.at[i];
        const AnalysisInput input = {
            .view = pass->view,
            .routines = pass->routines,
            .location = run->rank->locations[run->place],
            .batch = defs_have_contexts(pass->view->defs) ? &batch->unwound : &batch->records,
            .records = &batch->records,
            .first = batch->first,
            .is_last = batch->is_last,
            .cursor = run->cursor,
            .result = pass->results->at[index].result,
            .scratch = run->worker->scratches.at[index],
            .rank = run->rank,
            .analysis = index};
        if (!feed(analysis_at(pass, index), state_at(run->rank, index, run->place), input, error))
            return false;
    }
    return true;
}

static bool decode_or_feed(void *run, size_t task, GError **error)
{
    return task ? feed_present(run, task - 1, error) : decode_ahead(run, BATCHES_AHEAD, error);
}

static bool run_location(LocationRun *run, GError **error)
{
    AnalysisWorker *worker = run->worker;
    size_t analyses = run->rank->pass->results->count;
    for (size_t batches = 0; run->ahead || !run->cursor->ended; batches++) {
        if (!decode_ahead(run, 1, error))
            return false;
        DecodedBatches spare = worker->present;
        worker->present = worker->ahead;
        worker->ahead = spare;
        run->present = run->ahead;
        run->ahead = 0;
        bool shares =
            (run->present > 1 || batches % BATCHES_AHEAD == BATCHES_AHEAD - 1) && pool_has_idle();
        if (shares && !pool_for(NULL, analyses + 1, decode_or_feed, run, error))
            return false;
        for (size_t i = 0; !shares && i < analyses; i++)
            if (!feed_present(run, i, error))
                return false;
    }
    return true;
}

/* The locations of a rank from `first` on. */
typedef struct {
    const AnalysisRank *rank;
    size_t first;
} RankStage;

static bool read_location(void *data, size_t index, GError **error)
{
    const RankStage *stage = data;
    AnalysisPass *pass = stage->rank->pass;
    size_t place = stage->first + index;
    g_autoptr(Cursor) cursor = cursor_open(pass->view, stage->rank->locations[place], error);
    if (!cursor)
        return false;
    LocationRun run = {stage->rank, place, take_worker(pass), .cursor = cursor};
    bool ok = run_location(&run, error);
    unwinder_visit(&(Visitor){.mode = VISIT_FREE}, &run.unwinder);
    if (!ok) {
        free_worker(run.worker, pass);
        return false;
    }
    run.worker->thread = pthread_self();
    HOLD(&pass->lock);
    pass->idle = g_slist_prepend(pass->idle, run.worker);
    return true;
}

/* Ranks. */

static RankStates rank_states(const AnalysisRank *rank, size_t analysis)
{
    return (RankStates){rank->pass->view,
                        rank->pass->routines,
                        rank->rank,
                        rank->locations,
                        rank->count,
                        rank->states[analysis],
                        analysis_at(rank->pass, analysis)->state_size};
}

static void make_states(AnalysisRank *rank)
{
    rank->states = g_new(void *, rank->pass->results->count);
    for (size_t i = 0; i < rank->pass->results->count; i++)
        rank->states[i] = g_malloc0_n(rank->count, analysis_at(rank->pass, i)->state_size);
}

static void visit_states(Visitor *visitor, const AnalysisRank *rank)
{
    for (size_t i = 0; i < rank->pass->results->count; i++)
        for (size_t place = 0; place < rank->count; place++)
            visit_state(visitor, state_at(rank, i, place), analysis_at(rank->pass, i)->state_size,
                        analysis_at(rank->pass, i)->visit_state);
}

static void free_states(AnalysisRank *rank)
{
    if (!rank->states)
        return;
    visit_states(&(Visitor){.mode = VISIT_FREE}, rank);
    for (size_t i = 0; i < rank->pass->results->count; i++)
        g_free(rank->states[i]);
    g_clear_pointer(&rank->states, g_free);
}

static bool read_rank(AnalysisRank *rank, GError **error)
{
    const AnalysisPass *pass = rank->pass;
    const uint8_t *stages = pass->order.stages.at;
    make_states(rank);
    for (size_t first = 0, end = 0; first < rank->count; first = end) {
        while (end < rank->count && stages[rank->locations[end]] == stages[rank->locations[first]])
            end++;
        RankStage stage = {rank, first};
        if (end - first == 1 ? !read_location(&stage, 0, error)
                             : !pool_for(NULL, end - first, read_location, &stage, error))
            return false;
    }
    for (size_t i = 0; i < pass->results->count; i++) {
        RankStates states = rank_states(rank, i);
        if (analysis_at(pass, i)->end_rank && !analysis_at(pass, i)->end_rank(&states, error))
            return false;
    }
    return true;
}

static void add_rank(AnalysisRank *rank)
{
    for (size_t i = 0; i < rank->pass->results->count; i++) {
        RankStates states = rank_states(rank, i);
        analysis_at(rank->pass, i)->add_rank(rank->pass->results->at[i].result, &states);
    }
}

/* A thread that frees what another has allocated holds up that one's next allocation. */
static AnalysisRank *take_spent(AnalysisPass *pass)
{
    enum { MOST_SPENT = 128 };
    HOLD(&pass->lock);
    vec_each (spent, &pass->spent) {
        AnalysisRank *rank = *spent;
        if (pthread_equal(rank->reader, pthread_self()) || pass->spent.count > MOST_SPENT) {
            *spent = pass->spent.at[--pass->spent.count];
            return rank;
        }
    }
    return NULL;
}

/* One thread at a time adds the ranks whose turn has come, while the others go on reading. */
static void add_due_ranks(AnalysisPass *pass, AnalysisRank *first, const AnalysisRank *end)
{
    HOLD(&pass->lock);
    for (AnalysisRank *read = first; read < end; read++) {
        read->is_read = true;
        read->reader = pthread_self();
    }
    while (!pass->is_adding && pass->added < pass->ranks.count &&
           pass->ranks.at[pass->added].is_read) {
        AnalysisRank *next = &pass->ranks.at[pass->added++];
        pass->is_adding = true;
        pthread_mutex_unlock(&pass->lock);
        add_rank(next);
        pthread_mutex_lock(&pass->lock);
        pass->is_adding = false;
        vec_push(&pass->spent, next);
    }
}

/* Results move to the cache of whoever adds to them, so a whole run is added at once. */
static bool read_and_add(void *data, size_t run, GError **error)
{
    AnalysisPass *pass = data;
    size_t length = pool_run_length(pass->ranks.count);
    AnalysisRank *first = pass->ranks.at + run * length;
    AnalysisRank *end = pass->ranks.at + MIN((run + 1) * length, pass->ranks.count);
    if (length > 1)
        memory_grow_ahead();
    for (AnalysisRank *rank = first; rank < end; rank++)
        if (!read_rank(rank, error))
            return false;
    add_due_ranks(pass, first, end);
    for (AnalysisRank *spent; (spent = take_spent(pass));)
        free_states(spent);
    return true;
}

static bool read_and_save(void *data, size_t index, GError **error)
{
    AnalysisPass *pass = data;
    if (!read_rank(&pass->ranks.at[index], error))
        return false;
    visit_states(&(Visitor){VISIT_SAVE, .saved = &pass->saved.at[index]}, &pass->ranks.at[index]);
    free_states(&pass->ranks.at[index]);
    return true;
}

static void visit_bytes(Visitor *visitor, void *bytes)
{
    visit_vec(visitor, (Bytes *)bytes);
}

static bool read_in_team(AnalysisPass *pass, GError **error)
{
    vec_pad(&pass->saved, pass->ranks.count);
    LoopResults results = {pass->saved.at, pass->saved.count, sizeof(Bytes), visit_bytes};
    bool ok = view_survey(pass->view, "analysing", &results, read_and_save, pass, error);
    for (size_t i = 0; i < pass->ranks.count; i++) {
        if (ok) {
            make_states(&pass->ranks.at[i]);
            const Bytes *saved = &pass->saved.at[i];
            visit_states(&(Visitor){VISIT_LOAD, .next = saved->at, .left = saved->count},
                         &pass->ranks.at[i]);
            add_rank(&pass->ranks.at[i]);
            free_states(&pass->ranks.at[i]);
        }
        vec_free(&pass->saved.at[i]);
    }
    vec_free(&pass->saved);
    return ok;
}

static void list_ranks(AnalysisPass *pass)
{
    const Layout *layout = view_layout(pass->view);
    location_order_find(&pass->order, layout);
    vec_each (location, &pass->order.locations) {
        if (!pass->order.places.at[*location])
            vec_push(&pass->ranks,
                     {pass, layout->places.at[*location].rank, .locations = location});
        vec_last(&pass->ranks)->count++;
    }
}

static void clear_pass(AnalysisPass *pass)
{
    g_slist_foreach(pass->idle, free_worker, pass);
    g_slist_free(pass->idle);
    vec_each (rank, &pass->ranks)
        free_states(rank);
    vec_free(&pass->ranks);
    vec_free(&pass->spent);
    location_order_clear(&pass->order);
}

bool analysis_pass(View *view, const AnalysisResults *results, GError **error)
{
    AnalysisPass pass = {view, view_routines(view, error), .results = results};
    if (!pass.routines)
        return false;
    list_ranks(&pass);
    size_t length = pool_run_length(pass.ranks.count),
           runs = (pass.ranks.count + length - 1) / length;
    bool ok = team_is_joined() ? read_in_team(&pass, error)
                               : pool_for("analysing", runs, read_and_add, &pass, error);
    clear_pass(&pass);
    return ok;
}

bool location_analyse(View *view, Ref location, const Analysis *const *analyses,
                      void *const *states, GError **error)
{
    auto_vec AnalysisResults results = {0};
    for (; *analyses; analyses++)
        vec_push(&results, {*analyses, NULL});
    AnalysisPass pass = {view, view_routines(view, error), .results = &results};
    const AnalysisRank alone = {&pass, NO_REF, &location, 1, .states = (void **)states};
    bool ok = pass.routines && read_location(&(RankStage){&alone, 0}, 0, error);
    clear_pass(&pass);
    return ok;
}
