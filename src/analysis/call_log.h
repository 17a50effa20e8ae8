/*
 * The call log: when each location enters and leaves which routine, in four bytes a transition.
 *
 * It tells what a location did between any two times without decoding events again, and is for
 * analyses that learn those times only from the communication model. Call paths are not numbered
 * while it is written, since most are never asked for. The calls of a team's workers lie below the
 * call that forked it.
 */
#pragma once

#include "analysis/analysis.h"
#include "base/spill.h"
#include "trace/walker.h"

/* Calls that lie deeper count as the one around them. */
enum { DEEPEST_LOGGED = 1024 };

/* Where reading can begin. Its words are the depth, the open routines, and then transitions. */
typedef struct {
    uint64_t time; /* of the last transition before it */
    uint64_t first_word;
} CallLogBlock;

typedef struct {
    Spill words;
    VEC(CallLogBlock) blocks;
    uint64_t first, last; /* the times of its transitions, if it has any */
    bool has_calls;
    bool has_forker; /* its outermost calls are those of the thread that has forked it */
} CallLog;

typedef struct {
    VEC(CallLog) locations;
    uint64_t blocks; /* of all locations */
    bool is_too_deep;
} CallLogs;

extern const Analysis call_log_analysis;

static inline const CallLogs *view_call_logs(View *view, GError **error)
{
    return view_analysis(view, &call_log_analysis, error);
}

/* The last block that begins by this time. */
size_t call_log_block(const CallLog *log, uint64_t time);
/* The same, but faster the nearer it is to `hint`, which may be any number. */
size_t call_log_block_near(const CallLog *log, uint64_t time, size_t hint);

/* Set `logs` in a zeroed one. */
typedef struct {
    const CallLogs *logs;
    uint64_t time; /* of the last transition that was read, or 0 */
    size_t hint;   /* for the search of the next seek; it may be set at will */
    uint32_t depth;
    uint32_t open[DEEPEST_LOGGED + 2]; /* routines; the outermost call has the depth 1 */

    /* Private. */
    const CallLog *log;
    size_t block;
    const uint32_t *next, *end;
} CallLogReader;

/* Goes to a location, and past its transitions up to and at `time`. */
void call_log_seek(CallLogReader *reader, Ref location, uint64_t time);
/* Fetches what lies just before a block, for whoever goes through a log backwards. */
void call_log_fetch_earlier(const CallLog *log, size_t block);
/* Goes to before a location's first transition. */
void call_log_rewind(CallLogReader *reader, Ref location);

typedef struct {
    uint64_t time;
    uint64_t ticks;            /* since the transition before */
    uint32_t depth, new_depth; /* before it, and after */
    uint32_t routine;          /* that it enters; NO_REF if it leaves one */
} LoggedTransition;

/* That of the call which it enters or leaves. */
static inline uint32_t logged_call_depth(LoggedTransition move)
{
    return (move.depth + move.new_depth + 1) / 2;
}

/* The next one, which stays unread; its time is UINT64_MAX at the end. */
LoggedTransition call_log_peek(CallLogReader *reader);

/* A location's outermost calls of one routine, clipped to a span of time. */
typedef struct {
    uint64_t enter, leave; /* of the latest */
    CallLogReader *reader;
    uint32_t routine;
    uint64_t to;
} LoggedCalls;

LoggedCalls logged_calls_begin(CallLogReader *reader, Ref location, uint32_t routine, uint64_t from,
                               uint64_t to);
bool logged_calls_next(LoggedCalls *calls);

/* The rest is for call_log_read. */

/* A word has the ticks, and below them 0 to leave or a routine + 1. Or else three more follow. */
enum { LOG_CODE_BITS = 12, LOG_LONG_FORM = (1 << LOG_CODE_BITS) - 1 };

bool call_log_next_block(CallLogReader *reader);

INLINED const uint32_t *call_log_decode(const uint32_t *word, uint64_t *ticks, uint32_t *code)
{
    if (UNLIKELY(*word == LOG_LONG_FORM)) {
        *ticks = (uint64_t)word[1] << 32 | word[2];
        *code = word[3];
        return word + 4;
    }
    *ticks = *word >> LOG_CODE_BITS;
    *code = *word & LOG_LONG_FORM;
    return word + 1;
}

/* It calculates, since a branch on the direction could not be predicted. */
INLINED LoggedTransition logged_transition(uint64_t time, uint64_t ticks, uint32_t depth,
                                           uint32_t code)
{
    uint32_t leaves = (uint32_t)(((uint64_t)code - 1) >> 63);
    return (LoggedTransition){time, ticks, depth, depth + 1 - 2 * leaves, code - 1};
}

/* Hands the transitions up to and at `until` to `step`, which is inlined and may be NULL. */
INLINED void call_log_read(CallLogReader *reader, uint64_t until,
                           void (*step)(void *data, LoggedTransition move), void *data)
{
    do {
        const uint32_t *next = reader->next, *end = reader->end;
        uint64_t time = reader->time;
        uint32_t depth = reader->depth;
        while (next < end) {
            uint64_t ticks;
            uint32_t code;
            const uint32_t *after = call_log_decode(next, &ticks, &code);
            if (time + ticks > until)
                break;
            next = after;
            time += ticks;
            LoggedTransition move = logged_transition(time, ticks, depth, code);
            if (step)
                step(data, move);
            reader->open[depth + 1] = move.routine;
            depth = move.new_depth;
        }
        reader->next = next;
        reader->time = time;
        reader->depth = depth;
    } while (reader->next == reader->end && call_log_next_block(reader));
}
