/* as=text: every definition and event on a line of its own. */
#include "outputs/formats.h"
#include "outputs/text/fields.h"
#include "trace/timeline.h"

static bool write_events(const Target *target, void *state, Bytes *out, bool *ended, GError **error)
{
    Timeline *timeline = state;
    const Lexicon *lexicon = view_lexicon(target->view, error);
    if (!lexicon)
        return false;
    if (!timeline->view) {
        timeline->view = target->view;
        if (target->location == ALL_LOCATIONS)
            timeline_add_all(timeline);
        else
            timeline_add(timeline, target->location);
    }
    while (out->count < BLOCK_SIZE && !*ended) {
        MergedEvent now;
        if (!timeline_next(timeline, &now, error))
            return false;
        *ended = !now.event;
        if (now.event)
            put_event(out, lexicon, now.location, now.batch, now.event);
    }
    return true;
}

static void put_quoted(Bytes *out, const char *label, const char *raw)
{
    g_autoptr(GString) text = g_string_new(label);
    append_quoted(text, raw);
    put_text(out, text->str);
}

static void put_anchor(Bytes *out, const Lexicon *lexicon, const Timing *timing)
{
    const Defs *defs = lexicon->defs;
    put_quoted(out, "Archive creator=", defs->creator);
    put_quoted(out, " machine=", defs->machine);
    put_quoted(out, " description=", defs->description);
    vec_each (property, &defs->properties) {
        put_quoted(out, "\nProperty name=", property->name);
        put_quoted(out, " value=", property->value);
    }
    put_text(out, "\nClock ticksPerSecond=");
    put_unsigned(out, defs->resolution);
    put_text(out, " startTick=");
    put_unsigned(out, timing->start);
    put_text(out, " seconds=");
    put_seconds(out, ticks_to_nanoseconds(&lexicon->converter, timing->end));
    if (timing->date != NO_DATE) {
        put_text(out, " unixTime=");
        put_seconds(out, timing->date);
    }
    put_char(out, '\n');
}

static void put_marker(Bytes *out, const Lexicon *lexicon, Ref ref, const MarkerTime *time)
{
    uint64_t words[MARKER_TEXT + 1];
    memcpy(words, defs_at(lexicon->defs, SPACE_MARKER, ref)->words, sizeof words);
    words[MARKER_TIME] = time->time;
    words[MARKER_DURATION] = time->duration;
    if (!time->hidden)
        put_definition(out, lexicon, SPACE_MARKER, ref, words);
}

typedef struct {
    Space space;
    Ref ref;
} DefinitionsState;

static bool write_definitions(const Target *target, void *data, Bytes *out, bool *ended,
                              GError **error)
{
    DefinitionsState *next = data;
    const Defs *defs = target->view->defs;
    const Lexicon *lexicon = view_lexicon(target->view, error);
    const Timing *timing = lexicon ? view_timing(target->view, error) : NULL;
    if (!timing)
        return false;
    /* Strings and texts show where they are used. */
    if (next->space == SPACE_STRING)
        put_anchor(out, lexicon, timing);
    bool is_listed = next->space != SPACE_STRING && next->space != SPACE_TEXT;
    for (; is_listed && next->ref < defs_count(defs, next->space); next->ref++) {
        if (out->count >= BLOCK_SIZE)
            return true;
        if (next->space == SPACE_MARKER)
            put_marker(out, lexicon, next->ref, &timing->markers.at[next->ref]);
        else
            put_definition(out, lexicon, next->space, next->ref,
                           defs_at(defs, next->space, next->ref)->words);
    }
    *next = (DefinitionsState){next->space + 1, 0};
    *ended = next->space == SPACE_COUNT;
    return true;
}

static const FileClass definitions_file = {
    .name = "definitions.txt",
    .write = write_definitions,
    .state_size = sizeof(DefinitionsState),
};

static const FileClass events_file = {
    .name = "events.txt",
    .write = write_events,
    .state_size = sizeof(Timeline),
    .visit = timeline_visit,
};

static const FileClass location_file = {
    .name = ".txt",
    .per_location = true,
    .write = write_events,
    .state_size = sizeof(Timeline),
    .visit = timeline_visit,
};

static const FileClass *const *classes(void)
{
    static const FileClass *const all[] = {&definitions_file, &events_file, &location_file, NULL};
    return all;
}

const Folder text_output = {FOLDER_MEMO, "as=text",
                            "definitions.txt, events.txt and LOCATION.txt: a record on each line",
                            .classes = classes};
