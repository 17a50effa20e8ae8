/*
 * What lies behind the installed header.
 *
 * A plugin's setup leaves a Script. Running that over a location never touches the events: it gives
 * Edits, or a report's text. A parallel step's cursor carries its edits out as they come, and a
 * parallel report is an analysis (parallel.h). All else runs once in a pass of its own, so that
 * state which locations share sees one fixed order.
 */
#pragma once

#include "engine/producer.h"
#include "plugin/editor.h"
#include "plugin/froomfs/plugin.h"
#include "plugin/spool.h"
#include "steps/params.h"

typedef struct {
    char *path;
    const FroomfsPlugin *entry;
    Lock lock; /* held during callbacks that cannot bear company */
} Plugin;

typedef struct {
    void (*release)(void *data);
    void *data;
} Deferred;

/* A plugin's state. */
typedef struct {
    Bytes bytes;
    VEC(Deferred) deferred;
} PluginStore;

void plugin_store_release(PluginStore *store);

typedef struct {
    FroomfsEventFunc *on_event; /* either this */
    FroomfsFunc *on_region;     /* or that */
    const uint8_t *regions;     /* by slot; NULL for all */
    bool on_call;               /* its kind enters or leaves */
} Hook;

/* The hooks of a kind as one callback, which is due if `chosen[event->slot & mask]` is 1. */
typedef struct {
    FroomfsEventFunc *callback;
    const uint8_t *chosen;
    uint32_t mask;
} Route;

/* It does not change after the setup. */
typedef struct {
    Duration interval;
    Plugin *plugin;
    const char *name;
    View *view;  /* that has the definitions */
    View *input; /* that has the events */
    PluginStore settings;
    VEC(Hook) hooks[EV_LIMIT];
    Route routes[EV_LIMIT];
    FroomfsFunc *on_begin, *on_end, *on_interval, *on_finish;
    FroomfsOrder order;
    bool is_step, has_callbacks;
    bool wanted[EV_LIMIT];
    bool has_masks;     /* else `wanted` alone tells which callbacks are due */
    bool watches_calls; /* some hook is on a kind that enters or leaves */
} Script;

void script_clear(void *script);
/* Fails with the complaint, after the names of the step or report, its plugin and the location. */
bool script_fail(const Script *script, Ref location, const char *complaint, GError **error);

/* What the edits of a location have touched, and so what must be checked. */
enum { TOUCHES_CALLS = 1, TOUCHES_PAIRS = 2 };

/* How far a script has come on one location. */
typedef struct {
    Ref location;
    bool begun;
    bool follows_calls; /* from when the plugin first needs them */
    Calls calls;
    uint64_t followed; /* the events that `calls` has behind it */
    uint64_t interval_end, intervals_left, interval_ticks;
    PluginStore local;
    uint64_t first;  /* the ordinal of the present batch's first event */
    uint64_t edited; /* where the latest edit leaves the input */
    Edits edits;
    uint8_t touches;
} PluginTrack;

/* It refuses to be saved once the plugin has state on it. */
void track_visit(Visitor *visitor, void *track);

/* A list of pieces in a spool: the edits of a location, or a part of a report. */
typedef VEC(SpoolPiece) Section;

typedef struct {
    Spool spool;
    /* That of a location has its number + 1. The first and the last are for a report's own text. */
    VEC(Section) sections;
    Bytes touches; /* by location */
} Recording;

struct FroomfsEvent {
    Froomfs *fs;
    const Batch *batch;
    const Event *event;
    Ref location;
};

/* A step's arguments. */
typedef VEC(char *) Items;

typedef struct {
    Items raw;       /* of the items without a key */
    char *options[]; /* for each key */
} Arguments;

typedef enum { IN_SETUP, IN_CALLBACK, IN_FINISH } Phase;

struct Froomfs {
    Script *script;
    Phase phase;
    GError *error;
    GStringChunk *texts;
    const Timing *timing; /* once it has been needed */
    PluginStore shared;

    /* In a setup. */
    const char *const *keys;
    const Arguments *arguments;
    size_t arguments_used;
    const char *last_regions; /* the latest patterns, and what they chose */
    const uint8_t *last_chosen;
    GQueue readers;
    bool has_read, must_not_read; /* events, other than through callbacks */

    /* For a report. */
    Recording *recording;
    size_t section;
    GString *text; /* not spooled yet */

    /* In a callback. */
    PluginTrack *track;
    const Batch *batch; /* of the input; NULL between batches */
    size_t index;       /* in it, of the callback's event or else of the next one */
    bool has_event;
    uint64_t now;
    FroomfsEvent current, newest;
    Batch added[2]; /* by FroomfsSide */
    Batch changed;  /* a copy of the current event, once that has been written to */
    bool eventful;  /* there is a change, an addition or an error to look at */
};

/* context.c */

void context_close_readers(Froomfs *fs);
void context_clear(Froomfs *fs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Froomfs, context_clear)
/* Takes an error of the host's own, or NULL, unless the context has failed already. */
void context_take_error(Froomfs *fs, GError *error);
/* Hands over the context's error, if it has one. */
bool context_check(Froomfs *fs, GError **error);

/* Fails the context over a wrong call unless `allowed`, which it returns. */
static inline bool context_allows(Froomfs *fs, bool allowed, const char *function,
                                  const char *complaint)
{
    if (UNLIKELY(!allowed))
        froomfs_fail(fs, "%s %s; see froomfs-plugin(3)", function, complaint);
    return allowed;
}

#define DEMAND(fs, allowed, complaint) context_allows(fs, allowed, __func__, complaint)

/* NULL if the context has failed over it. */
const Timing *context_timing(Froomfs *fs);
/* Takes a text, and gives one that lives as long as the context. */
const char *context_keep(Froomfs *fs, char *text);
/* Moves a report's text to its section. */
void context_spool_text(Froomfs *fs);
void context_spool(Froomfs *fs, const void *text, size_t size);
/* Call before reading events for the plugin. False if that has failed the context. */
bool context_may_read(Froomfs *fs);

/* setup.c */

bool setup_run(Froomfs *fs, FroomfsFunc *setup, GError **error);
/* Sets `chosen`, which has EV_LIMIT zeros, for a list of kinds. */
void setup_choose_kinds(Froomfs *fs, const char *kinds, bool *chosen);

/* introspect.c */

/* To a plugin, the region of an Enter or Leave is a value like any other. */
static inline bool event_is_plain_call(const Event *event)
{
    return event->kind == EV_ENTER || event->kind == EV_LEAVE;
}

static inline uint64_t value_word(const Batch *batch, const Event *event, size_t index)
{
    return event_is_plain_call(event) ? event_region(event) : event_fields(batch, event)[index];
}

static inline const Field *value_field(const Event *event, size_t index)
{
    return schema_field(&event_kinds[event->kind].schema, index);
}

FroomfsType value_type(const FroomfsEvent *event, size_t index);

/* change.c */

/* Turns what the latest callbacks have done into edits. */
void change_commit(Froomfs *fs, FroomfsVerdict verdict);

/* dispatch.c */

/* Fills the routes from the hooks. */
void dispatch_plan(Script *script);

/* These run callbacks on fs->track, and do nothing once the context has failed. */

void dispatch_begin(Froomfs *fs);
void dispatch_interval(Froomfs *fs);
/* For one event, with no regard to intervals. Set the track's `first` for its batch. */
void dispatch_event(Froomfs *fs, const Batch *batch, size_t index);
void dispatch_end(Froomfs *fs);
/* All of these in their order, for the location's next batch. */
void dispatch_batch(Froomfs *fs, const Batch *batch, bool is_last);

/* The calls that are open where the callback is. */
const CallStack *dispatch_stack(Froomfs *fs);

/* pass.c */

/* Gives a zeroed recording its sections. */
void recording_begin(Recording *recording, const View *view);
void recording_clear(void *recording);
/* Runs the script's callbacks over all locations, one at a time, into fs->recording. */
bool pass_run(Froomfs *fs, GError **error);
/* The last part of that, after all locations. */
void pass_finish(Froomfs *fs);

/* step.c and report.c. A class lives to the end of the program. */

const StepClass *plugin_step_new(Plugin *plugin, const FroomfsStep *step);
const FileClass *plugin_report_new(Plugin *plugin, const FroomfsReport *report);
