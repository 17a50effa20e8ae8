#include "analysis/call_log.h"

#include "analysis/call_paths.h"

/* A seek skips half a block. The open routines at its start take a small part of it. */
enum { BLOCK_EVENTS = 64, BLOCK_WORDS_PER_DEPTH = 4, LONG_WORDS = 4 };

typedef struct {
    LocationPaths own;
    CallLog log;
    CallStack stack;
    Indices forker; /* of a worker: the routines of the path that its calls lie below */
    uint64_t depth; /* with those, and with calls that are too deep for the log */
    uint32_t forker_path;
    bool is_too_deep;
} CallLogState;

typedef struct {
    CallLogState *state;
    const uint32_t *of_slot;
    uint32_t *next; /* the word to write; there is room for each event that is being walked */
    uint64_t time, depth;
} CallLogWriter;

static void make_room(CallLogWriter *writer, size_t words)
{
    Bytes *tail = &writer->state->log.words.tail;
    if (writer->next)
        tail->count = (size_t)((uint8_t *)writer->next - tail->at);
    writer->next = (uint32_t *)vec_reserve(tail, words * sizeof *writer->next);
}

/* Without a direction, it writes a word that the next one replaces. */
INLINED void put(CallLogWriter *writer, uint64_t time, int direction, uint32_t routine)
{
    uint64_t moves = -(uint64_t)(direction != 0), ticks = (time - writer->time) & moves;
    uint32_t code = (routine + 1) & -(uint32_t)(direction > 0);
    writer->depth += (uint64_t)direction;
    if (LIKELY(!(ticks >> (32 - LOG_CODE_BITS)) && code < LOG_LONG_FORM &&
               writer->depth < DEEPEST_LOGGED)) {
        *writer->next = (uint32_t)ticks << LOG_CODE_BITS | code;
        writer->next += direction != 0;
        writer->time += ticks;
    } else if (writer->depth + (direction < 0) > DEEPEST_LOGGED) {
        writer->state->is_too_deep = true;
    } else if (direction) {
        ticks = time > writer->time ? ticks : 0;
        const uint32_t words[] = {LOG_LONG_FORM, (uint32_t)(ticks >> 32), (uint32_t)ticks, code};
        memcpy(writer->next, words, sizeof words);
        writer->next += LONG_WORDS;
        writer->time += ticks;
    }
}

static void put_implied(CallLogWriter *writer, uint64_t time, int direction, uint32_t routine)
{
    make_room(writer, LONG_WORDS * (BLOCK_EVENTS + 1));
    put(writer, time, direction, routine);
}

INLINED void log_transition(void *data, CallTransition move)
{
    CallLogWriter *writer = data;
    if (move.cause == CALL_RECORDED) {
        put(writer, move.time, move.direction, writer->of_slot[move.slot]);
    } else if (move.direction) {
        /* Through a copy, so that the writer can stay in registers. */
        CallLogWriter copy = *writer;
        put_implied(&copy, move.time, move.direction, writer->of_slot[move.slot]);
        *writer = copy;
    }
}

static uint32_t open_routine(const CallLogWriter *writer, size_t depth)
{
    const CallLogState *state = writer->state;
    return depth <= state->forker.count
               ? state->forker.at[depth - 1]
               : writer->of_slot[stack_at(&state->stack, PlainCall, depth - state->forker.count)
                                     ->slot];
}

/* Begins a block if one is due, and makes room for the next events. */
static void prepare(CallLogWriter *writer)
{
    CallLog *log = &writer->state->log;
    uint32_t depth = (uint32_t)MIN(writer->depth, DEEPEST_LOGGED);
    make_room(writer, 1 + depth + LONG_WORDS * BLOCK_EVENTS);
    uint64_t words = spill_size(&log->words) / sizeof *writer->next;
    if (log->blocks.count && words - vec_last(&log->blocks)->first_word <
                                 BLOCK_EVENTS / 2 + BLOCK_WORDS_PER_DEPTH * (uint64_t)depth)
        return;
    vec_push(&log->blocks, {writer->time, words});
    *writer->next++ = depth;
    for (uint32_t i = 1; i <= depth; i++)
        *writer->next++ = open_routine(writer, i);
}

static void log_events(CallLogWriter *shared, const Batch *batch, size_t first, size_t end)
{
    for (; first < end; first += BLOCK_EVENTS) {
        prepare(shared);
        CallLogWriter writer = *shared;
        walk_calls_between(&writer.state->stack, PlainCall, batch, first,
                           MIN(first + BLOCK_EVENTS, end), log_transition, &writer);
        *shared = writer;
    }
}

static void follow_team(CallLogWriter *writer, const AnalysisInput *input, const Event *event)
{
    CallLogState *state = writer->state;
    Indices *forker = &state->forker;
    uint32_t path = ROOT_PATH;
    for (size_t depth = 1; state->own.is_forking && depth <= MIN(writer->depth, DEEPEST_LOGGED);
         depth++)
        path = call_paths_child(&state->own.paths, path, open_routine(writer, depth));
    path = location_paths_follow_team(&state->own, input, event, path);
    if (path == NO_REF || path == state->forker_path || writer->depth > forker->count)
        return;
    for (; forker->count; forker->count--)
        put_implied(writer, event->time, -1, 0);
    for (state->forker_path = path; path; path = state->own.paths.all.at[path].parent)
        vec_push(forker, state->own.paths.all.at[path].routine);
    for (size_t i = 0, j = forker->count; i + 1 < j; i++) {
        uint32_t inner = forker->at[i];
        forker->at[i] = forker->at[--j];
        forker->at[j] = inner;
    }
    state->log.has_forker |= forker->count > 0;
    vec_each (routine, forker)
        put_implied(writer, event->time, 1, *routine);
}

static bool feed(void *data, const AnalysisInput *input, GError **error)
{
    CallLogState *state = data;
    CallLog *log = &state->log;
    const Batch *batch = input->batch;
    bool has_threads = layout_has_siblings(view_layout(input->view), input->location);
    CallLogWriter writer = {state, input->routines->of_slot.at, NULL, log->last, state->depth};
    size_t first = 0;
    call_paths_begin(&state->own.paths);
    prepare(&writer);
    for (size_t i = 0; !log->has_calls && i < batch->events.count; i++) {
        log->has_calls = event_enters(&batch->events.at[i]);
        log->first = batch->events.at[i].time;
    }
    for (size_t i = 0; has_threads && i < batch->events.count; i++) {
        if (!event_shapes_team(&batch->events.at[i]))
            continue;
        log_events(&writer, batch, first, i);
        follow_team(&writer, input, &batch->events.at[i]);
        first = i;
    }
    log_events(&writer, batch, first, batch->events.count);
    if (input->is_last) {
        walk_calls_to_end(&state->stack, PlainCall, log_transition, &writer);
        location_paths_end(&state->own);
    }
    make_room(&writer, 0);
    log->last = writer.time;
    state->depth = writer.depth;
    return input->is_last ? spill_finish(&log->words, error) : spill_flush(&log->words, 0, error);
}

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    vec_pad(&((CallLogs *)result)->locations, view_location_count(view));
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    CallLogs *logs = result;
    CallLogState *states = rank->states;
    for (size_t i = 0; i < rank->count; i++) {
        logs->locations.at[rank->locations[i]] = states[i].log;
        logs->blocks += states[i].log.blocks.count;
        logs->is_too_deep |= states[i].is_too_deep;
        states[i].log = (CallLog){0};
    }
}

static void visit_log(Visitor *visitor, CallLog *log)
{
    spill_visit(visitor, &log->words);
    visit_vec(visitor, &log->blocks);
}

static void visit_logs(Visitor *visitor, void *logs)
{
    visit_nested(visitor, &((CallLogs *)logs)->locations, visit_log);
}

static void visit_log_state(Visitor *visitor, void *data)
{
    CallLogState *state = data;
    location_paths_visit(visitor, &state->own);
    visit_log(visitor, &state->log);
    stack_visit(visitor, &state->stack);
    visit_vec(visitor, &state->forker);
}

const Analysis call_log_analysis = {
    .size = sizeof(CallLogs),
    .visit = visit_logs,
    .state_size = sizeof(CallLogState),
    .visit_state = visit_log_state,
    .of_uncut = true,
    .begin = begin,
    .ignores_wait_calls = true,
    .feed = feed,
    .add_rank = add_rank,
};

/* Reading. */

size_t call_log_block(const CallLog *log, uint64_t time)
{
    return vec_bisect(&log->blocks, block, block->time <= time) - 1;
}

size_t call_log_block_near(const CallLog *log, uint64_t time, size_t hint)
{
    const CallLogBlock *blocks = log->blocks.at;
    size_t first = MIN(hint, log->blocks.count - 1), end = first + 1;
    for (size_t step = 2; blocks[first].time > time; step *= 4) {
        end = first;
        first -= MIN(step, first);
    }
    for (size_t step = 2; end < log->blocks.count && blocks[end].time <= time; step *= 4) {
        first = end;
        end = MIN(end + step, log->blocks.count);
    }
    const struct {
        const CallLogBlock *at;
        size_t count;
    } near = {blocks + first, end - first};
    return first + vec_bisect(&near, block, block->time <= time) - 1;
}

/* Gives the block's first word. */
static const uint32_t *enter_block(CallLogReader *reader, size_t block)
{
    const CallLog *log = reader->log;
    const uint32_t *words = (const uint32_t *)log->words.tail.at;
    const uint32_t *start = words + log->blocks.at[block].first_word;
    reader->block = block;
    reader->next = start + 1 + *start;
    reader->end = words + (block + 1 < log->blocks.count ? log->blocks.at[block + 1].first_word
                                                         : log->words.tail.count / sizeof *words);
    return start;
}

bool call_log_next_block(CallLogReader *reader)
{
    return reader->block + 1 < reader->log->blocks.count && enter_block(reader, reader->block + 1);
}

static void jump(CallLogReader *reader, const CallLog *log, size_t block)
{
    reader->log = log;
    const uint32_t *start = enter_block(reader, block);
    reader->time = log->blocks.at[block].time;
    reader->depth = *start;
    memcpy(reader->open + 1, start + 1, reader->depth * sizeof *start);
}

void call_log_rewind(CallLogReader *reader, Ref location)
{
    jump(reader, &reader->logs->locations.at[location], 0);
}

void call_log_seek(CallLogReader *reader, Ref location, uint64_t time)
{
    const CallLog *log = &reader->logs->locations.at[location];
    bool is_near =
        log == reader->log && reader->time <= time &&
        (reader->block + 2 >= log->blocks.count || log->blocks.at[reader->block + 2].time > time);
    if (!is_near)
        jump(reader, log, reader->hint = call_log_block_near(log, time, reader->hint));
    call_log_read(reader, time, NULL, NULL);
}

void call_log_fetch_earlier(const CallLog *log, size_t block)
{
    enum { BYTES = 768, LINE = 64 };
    size_t end = log->blocks.at[block].first_word * sizeof(uint32_t);
    __builtin_prefetch(&log->blocks.at[block - MIN(block, 2 * LINE / sizeof(CallLogBlock))]);
    for (size_t byte = end - MIN(end, BYTES); byte < end; byte += LINE)
        __builtin_prefetch(log->words.tail.at + byte);
}

LoggedTransition call_log_peek(CallLogReader *reader)
{
    uint64_t ticks;
    uint32_t code;
    while (reader->next == reader->end)
        if (!call_log_next_block(reader))
            return (LoggedTransition){UINT64_MAX, 0, reader->depth, reader->depth, NO_REF};
    call_log_decode(reader->next, &ticks, &code);
    return logged_transition(reader->time + ticks, ticks, reader->depth, code);
}

/* Goes past the one that call_log_peek has given, and no other of the same time. */
static void take_transition(CallLogReader *reader, LoggedTransition move)
{
    uint32_t code;
    reader->next = call_log_decode(reader->next, &move.ticks, &code);
    reader->time = move.time;
    reader->open[reader->depth + 1] = move.routine;
    reader->depth = move.new_depth;
}

LoggedCalls logged_calls_begin(CallLogReader *reader, Ref location, uint32_t routine, uint64_t from,
                               uint64_t to)
{
    call_log_seek(reader, location, from);
    return (LoggedCalls){.leave = from, reader, routine, to};
}

/* The depth of the outermost open call of a routine, or 0. */
static uint32_t find_open(const CallLogReader *reader, uint32_t routine)
{
    for (uint32_t depth = 1; depth <= reader->depth; depth++)
        if (reader->open[depth] == routine)
            return depth;
    return 0;
}

bool logged_calls_next(LoggedCalls *calls)
{
    CallLogReader *reader = calls->reader;
    uint32_t depth = calls->leave < calls->to ? find_open(reader, calls->routine) : 0;
    calls->enter = calls->leave;
    for (LoggedTransition move = call_log_peek(reader); move.time < calls->to;
         move = call_log_peek(reader)) {
        take_transition(reader, move);
        if (!depth && move.routine == calls->routine) {
            calls->enter = move.time;
            depth = reader->depth;
        } else if (reader->depth < depth) {
            calls->leave = move.time;
            return true;
        }
    }
    calls->leave = calls->to;
    return depth != 0;
}
