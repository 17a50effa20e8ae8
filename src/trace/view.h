/*
 * A view is a trace: definitions, and a cursor over the events of each location.
 *
 * A source makes a view from files, and a step makes one from another view. Either is described
 * by a ViewClass, in which everything is optional: what a step omits passes through. In any view
 * ids are global and dense, times are corrected, and time never runs backwards on a location.
 */
#pragma once

#include "base/lock.h"
#include "base/team.h"
#include "base/text.h"
#include "trace/batch.h"
#include "trace/layout.h"
#include "trace/time_spans.h"

typedef struct View View;
typedef struct Cursor Cursor;

typedef struct {
    uint64_t time, duration;
    bool hidden;
} MarkerTime;

/* What depends on when things happened. It is kept apart from the definitions as it needs reads. */
typedef struct {
    uint64_t start, end;     /* in ticks; every event lies in [start, end] */
    uint64_t date;           /* of `start`, in nanoseconds of Unix time; or NO_DATE */
    VEC(MarkerTime) markers; /* one for each marker definition, whose own times are not used */
} Timing;

#define NO_DATE UINT64_MAX
#define UNKNOWN_COUNT UINT64_MAX
#define ALL_LOCATIONS NO_REF

typedef struct {
    size_t data_size;          /* of view->data, which starts zeroed */
    void (*clear)(void *data); /* frees what that holds, even after `define` has failed */

    /* Edits view->defs, which starts as the input's, and may fill `data`, `origins` and `notes`. */
    bool (*define)(View *view, GError **error);
    bool reads_events; /* `define` is slow, so a lookup must not wait for it */
    bool keeps_counts; /* every location has as many events as its origin */
    bool compares; /* its data is ComparedRuns, and its folder has reports instead of an archive */

    /* For analysis/scope.h. */
    bool cuts;               /* it only leaves out some time or some locations */
    bool commutes_with_cuts; /* it does the same to what a cut keeps, before that or after */
    bool removes_calls;      /* whose time then counts as their callers' */
    /* For a cut that keeps other times on each location: those of one, or of ALL_LOCATIONS. */
    const TimeSpans *(*kept_times)(View *view, Ref location, GError **error);

    /* Edits the timing, which starts as the input's. */
    bool (*retime)(View *view, Timing *timing, GError **error);

    /* Appends lines of plain text about choices that took reads to make, for report/steps.txt. */
    bool (*explain)(View *view, GString *text, GError **error);

    size_t state_size; /* of cursor->state, which starts zeroed; see visit.h */
    VisitFunc *visit;
    /* May set cursor->context, and the state for a start at the beginning. */
    bool (*open)(Cursor *cursor, GError **error);
    void (*close)(Cursor *cursor); /* runs even if `open` has failed */
    /*
     * Changes the input's next batch in place; cursor->ended says that it is the last. Batches come
     * in any size, even empty, and where they end must not affect the result.
     */
    bool (*apply)(Cursor *cursor, Batch *batch, GError **error);
    /* Instead of `apply`: fills the empty batch by its own means, and sets cursor->ended. */
    bool (*fill)(Cursor *cursor, Batch *batch, GError **error);

    /* For sources: see view_quick_count and view_verify. */
    bool (*count)(View *view, Ref location, uint64_t *count, GError **error);
    /* Optional: a location's first and last time without a pass; first > last if it is empty. */
    bool (*ends)(View *view, Ref location, uint64_t *first, uint64_t *last, GError **error);
    bool (*verify)(View *view, Ref location, GError **error);
} ViewClass;

/* Where a location's events come from. With no view, it is new. */
typedef struct {
    View *view;
    Ref location;
} Origin;

struct View {
    const ViewClass *class;
    View *input;        /* NULL for a source */
    const void *config; /* a step's parsed arguments */
    char *label;        /* a step's canonical text, or a source's path */
    char *identity;     /* of this step or source alone; see view_identity */
    bool deferred;      /* defining this view or one before it reads events */
    bool salvaging;     /* the chain holds a step that wants damaged files read as far as they go */
    bool conceals;      /* nothing about the views before this one may show in an output */

    /* From `define`. */
    Defs *defs;
    void *data;
    VEC(Origin) origins; /* by location; empty if each is the input's of the same index */
    VEC(View *) others;  /* further views that it draws on, whose references it holds */
    GString *notes;      /* lines of plain text for the README: what the step matched */

    GString *warnings; /* those of the notes that a user should see unasked */

    /* Private. */
    atomic_int references;
    Once defined;
    Lock lock;
    _Atomic(Layout *) layout;
    _Atomic(GSList *) memos;
    void *owner;
    GDestroyNotify release_owner;
};

/* Takes its own reference to `input`. The caller then sets the fields up to `conceals`. */
View *view_new(const ViewClass *class, View *input, const char *label);
/* The step of a view, on another input. `step` must outlive the new view. */
View *view_apply_again(const View *step, View *input);
/* Has `release` called on `owner` when the view is freed. */
void view_keep(View *view, void *owner, GDestroyNotify release);
View *view_ref(View *view);
void view_unref(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_unref)

/* Is there another reference than the caller's? */
static inline bool view_is_shared(const View *view)
{
    return view->references > 1;
}

/* Must have succeeded before any function below is used. */
bool view_define(View *view, GError **error);

static inline Ref view_location_count(const View *view)
{
    return defs_count(view->defs, SPACE_LOCATION);
}

static inline Shown show_ticks(const View *view, double ticks)
{
    return show_seconds(ticks / (double)view->defs->resolution);
}

Origin view_origin(const View *view, Ref location);
const Layout *view_layout(View *view);
const Timing *view_timing(View *view, GError **error);

/* A location's number of events if that can be had without a pass, or else UNKNOWN_COUNT. */
bool view_quick_count(View *view, Ref location, uint64_t *count, GError **error);

/* Fails if a file behind this location, or behind ALL_LOCATIONS, has changed. */
bool view_verify(View *view, Ref location, GError **error);

/* Appends text that is equal, even across mounts, only for equal views. False if there is none. */
bool view_identity(const View *view, GString *text);

/* Adds a line to the view's notes. Text from the trace is made plain. */
void view_note(View *view, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for what is lawful but likely a mistake. It also goes to `errors` or standard error. */
#define view_warn(view, ...)                                                                       \
    ({                                                                                             \
        size_t before_ = (view)->notes->len;                                                       \
        view_note(view, __VA_ARGS__);                                                              \
        g_string_append((view)->warnings, (view)->notes->str + before_);                           \
    })

/* Moves the start of a clock, and its date with it. */
void timing_move_start(Timing *timing, uint64_t start, uint64_t resolution);

/* team_for, for a loop that is about this view. */
bool view_survey(View *view, const char *label, const LoopResults *results, LoopFunc *body,
                 void *data, GError **error);

/* Something that is computed from a view at its first use, and lives as long as the view. */
typedef struct Memo Memo;
struct Memo {
    size_t size;
    /* Fills `result`, which starts zeroed. It may be cancelled and then called again. */
    bool (*compute)(View *view, const Memo *memo, void *result, GError **error);
    void (*clear)(void *result); /* optional; runs after a failure too */
};

void *view_memo(View *view, const Memo *memo, GError **error);
