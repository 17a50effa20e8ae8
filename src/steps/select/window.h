/* Cutting a view to a stretch of time. A step has only to say which. */
#pragma once

#include "engine/step.h"
#include "survey/cut.h"

/* The data of a step's view. */
typedef struct {
    /* Gives the window in ticks, whose end may lie beyond the clock. `to` is not in it. */
    bool (*locate)(View *view, __int128 *from, __int128 *to, GError **error);
    Cut *cut;
} Windowing;

typedef struct {
    OpenScopes opens;
    CutPosition position;
    enum { WINDOW_UNSOUGHT, WINDOW_BEFORE, WINDOW_INSIDE } phase;
} WindowState;

/* Call from `define`. */
void window_prepare(View *view, bool (*locate)(View *, __int128 *, __int128 *, GError **));
void window_clear(void *data);
bool window_retime(View *view, Timing *timing, GError **error);
void window_visit(Visitor *visitor, void *state);
bool window_open(Cursor *cursor, GError **error);
bool window_fill(Cursor *cursor, Batch *batch, GError **error);

#define WINDOW_VIEW(define_function, ...)                                                          \
    {                                                                                              \
        .data_size = sizeof(Windowing), .clear = window_clear, .define = (define_function),        \
        .retime = window_retime, .state_size = sizeof(WindowState), .visit = window_visit,         \
        .cuts = true, .open = window_open, .fill = window_fill, __VA_ARGS__                        \
    }

/* Between window.c and the other files of a window. */
typedef struct {
    uint64_t first, last; /* the ticks whose events are inside; none if first > last */
    uint64_t end;         /* when what is open is closed */
    bool cuts_start, cuts_end;
} Window;

const Window *window_of(View *view, GError **error);
bool window_plan(Cut *cut, View *view, Ref process, GError **error);

/*
 * For a cursor whose `opens` are those at the edge. `strict` gets the samples that go before each
 * call that is entered or left there, and `alone` those that stand by themselves.
 */
bool window_sample_edge(const Cursor *cursor, Edge side, Batch *strict, Batch *alone,
                        GError **error);
