/*
 * The process that is furthest behind moves on, which keeps little in flight. When it has to wait,
 * the process that it waits for runs until it has given, and so on: the waiting processes form a
 * stack, on which a cycle, as only a broken trace has, shows at once.
 */
#include "steps/change/replay.h"

#include "steps/change/agenda.h"
#include "steps/change/taut.h"

enum { CONTACTS_IN_TURN = 32, MOST_OPEN_BOUNDS = 1 << 16 };
#define UNBOUNDED UINT64_MAX

/* A point for the taut string. A cap is open until its receivers have been replayed. */
typedef struct {
    Knot knot;
    enum { BOUND_OPEN, BOUND_CAP, BOUND_FLOOR, BOUND_VOID } kind;
} Bound;

/* One giver's share in an operation. Times are corrected ones, but for `time`. */
typedef struct {
    uint64_t time, given; /* `given` is 0 if it does not bind */
    uint64_t latest;      /* of those given up to here, once all of them have arrived */
    uint64_t taken;       /* the earliest time at which any waited for this one alone */
    uint64_t taken_all;   /* the same for all up to this one */
    uint64_t bound;       /* the serial + 1 of its Bound */
    bool arrived;
} Share;

/* An operation that has been reached by some who take part in it. */
typedef struct {
    Key key;         /* its circle and index */
    size_t expected; /* contacts */
    uint32_t size, ready;
    Share shares[];
} Meeting;

typedef struct {
    uint32_t number; /* its place in Circles.processes */
    EventRef position;
    uint64_t offset;
    uint64_t turn; /* its corrected time when it was last queued */
    VEC(Bound) bounds;
    size_t head;
    uint64_t first_serial;
    Taut taut;
    const Share *owes; /* on the stack: what the process below it waits for */
    bool stacked, at_collective, gives_up;
} Runner;

typedef struct {
    const Circles *circles;
    Agendas agendas;
    VEC(Runner) runners;
    Indices runner_of; /* by process */
    Indices stack;
    Table meetings; /* key -> index in `open` + 1 */
    VEC(Meeting *) open;
    Replayed *result;
} Replay;

static Runner *runner_at(const Replay *replay, const Meeting *meeting, uint32_t place)
{
    Ref process = circle_seats(replay->circles, (Ref)meeting->key.a)[place].process;
    return &replay->runners.at[replay->runner_of.at[process]];
}

/* Backward amortisation. */

/* A cap that has to be settled while it is open keeps its send where it is, which is safe. */
static void settle_bounds(Runner *runner, size_t may_stay)
{
    for (; runner->head < runner->bounds.count; runner->head++) {
        const Bound *bound = &runner->bounds.at[runner->head];
        if (bound->kind == BOUND_OPEN && runner->bounds.count - runner->head <= may_stay)
            break;
        if (bound->kind == BOUND_FLOOR)
            taut_floor(&runner->taut, bound->knot);
        else if (bound->kind != BOUND_VOID)
            taut_cap(&runner->taut, bound->knot);
    }
    if (2 * runner->head >= runner->bounds.count) {
        vec_remove(&runner->bounds, 0, runner->head);
        runner->first_serial += runner->head;
        runner->head = 0;
    }
}

/* Gives its serial + 1. */
static uint64_t add_bound(Runner *runner, bool is_floor)
{
    const EventRef *where = &runner->position;
    settle_bounds(runner, MOST_OPEN_BOUNDS);
    vec_push(&runner->bounds, {{where->time, runner->offset, where->ordinal, where->location},
                               is_floor ? BOUND_FLOOR : BOUND_OPEN});
    return runner->first_serial + runner->bounds.count;
}

static void close_bound(Runner *runner, const Share *share, uint64_t taken)
{
    if (share->bound <= runner->first_serial + runner->head)
        return;
    Bound *bound = &runner->bounds.at[share->bound - 1 - runner->first_serial];
    bound->kind = taken == UNBOUNDED ? BOUND_VOID : BOUND_CAP;
    if (taken > share->given)
        bound->knot.offset = MIN(taken - share->time, TAUT_HIGHEST);
}

/* Meetings. */

static Meeting *find_meeting(Replay *replay, Ref circle, uint64_t index)
{
    Key key = {circle, index};
    uint64_t known = table_get(&replay->meetings, key);
    if (known)
        return replay->open.at[known - 1];
    uint32_t size = replay->circles->all.at[circle].size;
    Meeting *meeting = g_malloc(sizeof *meeting + size * sizeof(Share));
    *meeting = (Meeting){key, circles_attendance(replay->circles, circle, index), size, 0};
    for (uint32_t i = 0; i < size; i++)
        meeting->shares[i] =
            (Share){.taken = UNBOUNDED,
                    .taken_all = UNBOUNDED,
                    .arrived = circle_seats(replay->circles, circle)[i].total <= index};
    vec_push(&replay->open, meeting);
    table_set(&replay->meetings, key, replay->open.count);
    return meeting;
}

static void close_meeting(Replay *replay, Meeting *meeting)
{
    uint64_t taken_all = UNBOUNDED;
    for (uint32_t place = meeting->size; place--;) {
        const Share *share = &meeting->shares[place];
        taken_all = MIN(taken_all, share->taken_all);
        uint64_t taken = MIN(taken_all, share->taken);
        replay->result->unmet += taken < share->given;
        close_bound(runner_at(replay, meeting, place), share, taken);
    }
    uint64_t known = table_set(&replay->meetings, meeting->key, 0);
    Meeting *last = replay->open.at[known - 1] = replay->open.at[--replay->open.count];
    if (last != meeting)
        table_set(&replay->meetings, last->key, known);
    g_free(meeting);
}

/* Forward amortisation. */

static bool is_due(const Replay *replay, const Meeting *meeting, uint32_t place)
{
    return !meeting->shares[place].arrived &&
           agendas_peek(&replay->agendas, runner_at(replay, meeting, place)->number);
}

/* The first place of the part that is still to be given, or its end. */
static uint32_t first_due(const Replay *replay, Meeting *meeting, Part part)
{
    if (part.to - part.from == 1)
        return is_due(replay, meeting, part.from) ? part.from : part.to;
    for (; meeting->ready < part.to && !is_due(replay, meeting, meeting->ready); meeting->ready++) {
        Share *share = &meeting->shares[meeting->ready];
        share->latest = MAX(share->given, meeting->ready ? share[-1].latest : 0);
    }
    return MIN(meeting->ready, part.to);
}

static uint64_t latest_given(const Meeting *meeting, Part part)
{
    if (part.to - part.from > 1 && meeting->ready >= part.to)
        return meeting->shares[part.to - 1].latest;
    uint64_t latest = 0;
    for (uint32_t place = part.from; place < part.to; place++)
        latest = MAX(latest, meeting->shares[place].given);
    return latest;
}

static uint64_t corrected(const Runner *runner, uint64_t time)
{
    return time + MIN(runner->offset, UINT64_MAX - time);
}

static void give(Runner *runner, uint64_t time, Share *share, bool binds)
{
    share->arrived = true;
    if (!binds)
        return;
    share->time = time;
    share->given = corrected(runner, share->time);
    share->bound = add_bound(runner, false);
}

static bool take(Replay *replay, Runner *runner, Meeting *meeting, Part part, GError **error)
{
    uint64_t time = runner->position.time, latest = latest_given(meeting, part);
    if (latest > corrected(runner, time)) {
        if (latest > LAST_TICK || latest - time > TAUT_HIGHEST)
            return fail(error, ERROR_INVALID,
                        "a correction of 2^62 ticks or more is past the limit; put repair or "
                        "align first");
        runner->offset = latest - time;
        add_bound(runner, true);
        replay->result->jumps++;
    }
    Share *last = &meeting->shares[part.to - 1];
    uint64_t *taken = part.to - part.from == 1 ? &last->taken : &last->taken_all;
    *taken = MIN(*taken, corrected(runner, time));
    return true;
}

static Runner *top(const Replay *replay)
{
    return &replay->runners.at[*vec_last(&replay->stack)];
}

static void push(Replay *replay, Runner *runner, const Share *owes)
{
    runner->stacked = true;
    runner->owes = owes;
    vec_push(&replay->stack, runner->number);
}

static void pop(Replay *replay)
{
    top(replay)->stacked = false;
    replay->stack.count--;
}

/* One process of the cycle goes on without waiting. What a collective waits for is the less sure.
 */
static void break_cycle(Replay *replay, const Runner *bottom)
{
    Runner *victim = top(replay);
    for (size_t depth = replay->stack.count; depth-- && !victim->at_collective;) {
        Runner *runner = &replay->runners.at[replay->stack.at[depth]];
        victim = runner->at_collective ? runner : victim;
        if (runner == bottom)
            break;
    }
    while (top(replay) != victim)
        pop(replay);
    victim->gives_up = true;
}

/* True if the runner has to wait; the stack then has on top whoever can go on. */
static bool must_wait(Replay *replay, Runner *runner, Meeting *meeting, Part part)
{
    uint32_t due = first_due(replay, meeting, part);
    if (due == part.to || runner->gives_up)
        return false;
    Runner *giver = runner_at(replay, meeting, due);
    if (giver->stacked)
        break_cycle(replay, giver);
    else
        push(replay, giver, &meeting->shares[due]);
    return true;
}

/* Replays the next contact of the process on top of the stack, unless that has to wait. */
static bool step(Replay *replay, Runner *runner, const Appointment *next, GError **error)
{
    Part part = next->part;
    Meeting *meeting = find_meeting(replay, part.circle, next->index);
    bool takes = !part.gives && part.binds && part.from < part.to;
    runner->at_collective = part.collective;
    if (takes && must_wait(replay, runner, meeting, part))
        return true;
    runner->gives_up = false;
    if (where_compare(&next->where, &runner->position) > 0)
        runner->position = next->where;
    if (part.gives)
        give(runner, next->where.time, &meeting->shares[part.from], part.binds);
    else if (takes && !take(replay, runner, meeting, part, error))
        return false;
    if (!--meeting->expected)
        close_meeting(replay, meeting);
    return agendas_advance(&replay->agendas, runner->number, error);
}

static bool take_turn(Replay *replay, Runner *first, GError **error)
{
    push(replay, first, NULL);
    for (size_t steps = 0; replay->stack.count;) {
        Runner *runner = top(replay);
        const Appointment *next = agendas_peek(&replay->agendas, runner->number);
        bool served = runner == first ? !runner->gives_up && steps++ == CONTACTS_IN_TURN
                                      : runner->owes->arrived;
        if (!next || served)
            pop(replay);
        else if (!step(replay, runner, next, error))
            return false;
    }
    return job_continues(error);
}

static int compare_turns(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Runner *x = a, *y = b;
    return key_compare((Key){x->turn, x->number}, (Key){y->turn, y->number});
}

static bool run(Replay *replay, GError **error)
{
    g_autoptr(GSequence) queue = g_sequence_new(NULL);
    vec_each (runner, &replay->runners)
        g_sequence_append(queue, runner);
    while (!g_sequence_is_empty(queue)) {
        GSequenceIter *front = g_sequence_get_begin_iter(queue);
        Runner *runner = g_sequence_get(front);
        const Appointment *next = agendas_peek(&replay->agendas, runner->number);
        if (!next) {
            g_sequence_remove(front);
        } else if (runner->turn != corrected(runner, next->where.time)) {
            runner->turn = corrected(runner, next->where.time);
            g_sequence_sort_changed(front, compare_turns, NULL);
        } else if (!take_turn(replay, runner, error)) {
            return false;
        }
    }
    return true;
}

static void finish(Replay *replay)
{
    while (replay->open.count)
        close_meeting(replay, *vec_last(&replay->open));
    vec_each (runner, &replay->runners) {
        settle_bounds(runner, 0);
        taut_finish(&runner->taut, runner->offset);
        vec_push(&replay->result->corrections, runner->taut.knots);
        runner->taut.knots = (Knots){0};
        taut_clear(&runner->taut);
        vec_free(&runner->bounds);
    }
    agendas_clear(&replay->agendas);
    vec_free(&replay->runners);
    vec_free(&replay->runner_of);
    vec_free(&replay->stack);
    vec_free(&replay->open);
    table_clear(&replay->meetings);
}

bool replay_contacts(View *view, const Index *index, const Circles *circles,
                     const Replayed *earlier, Replayed *result, GError **error)
{
    Replay state = {circles, .result = result};
    vec_pad(&state.runners, circles->processes.count);
    vec_pad(&state.runner_of, view_location_count(view));
    for (uint32_t i = 0; i < circles->processes.count; i++) {
        Runner *runner = &state.runners.at[i];
        runner->number = i;
        runner->offset = earlier ? vec_last(&earlier->corrections.at[i])->offset : 0;
        state.runner_of.at[circles->processes.at[i]] = i;
    }
    bool ok = agendas_begin(&state.agendas, view, index, circles, error) && run(&state, error);
    finish(&state);
    return ok;
}

void replayed_clear(Replayed *replayed)
{
    vec_each (knots, &replayed->corrections)
        vec_free(knots);
    vec_free(&replayed->corrections);
}
