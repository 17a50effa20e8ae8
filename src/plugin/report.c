/* A plugin's report as a FileClass, and the readers from which it can pull events. */
#include "plugin/host.h"
#include "trace/timeline.h"

struct FroomfsReader {
    Timeline timeline;
    FroomfsEvent event;
    GList link; /* in the context's readers */
};

FroomfsReader *froomfs_open(Froomfs *fs, FroomfsId location, const char *kinds)
{
    FroomfsReader *reader = g_new(FroomfsReader, 1);
    *reader = (FroomfsReader){{.view = fs->script->input}, {.fs = fs}, {.data = reader}};
    g_queue_push_head_link(&fs->readers, &reader->link);
    bool all = location == FROOMFS_ALL_LOCATIONS;
    if (!DEMAND(fs, fs->phase == IN_SETUP && !fs->script->is_step, "is for a report's setup") ||
        !DEMAND(fs, all || location < froomfs_location_count(fs), "needs a location of the view"))
        return reader;
    bool chosen[EV_LIMIT] = {0};
    setup_choose_kinds(fs, kinds, chosen);
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        reader->timeline.skips[kind] = !chosen[kind];
    if (all)
        timeline_add_all(&reader->timeline);
    else
        timeline_add(&reader->timeline, location);
    return reader;
}

const FroomfsEvent *froomfs_next(FroomfsReader *reader)
{
    Froomfs *fs = reader->event.fs;
    MergedEvent now = {0};
    GError *error = NULL;
    if (!fs->error && !timeline_next(&reader->timeline, &now, &error))
        context_take_error(fs, error);
    reader->event = (FroomfsEvent){fs, now.batch, now.event, now.location};
    return now.event ? &reader->event : NULL;
}

void froomfs_close(FroomfsReader *reader)
{
    if (!reader)
        return;
    g_queue_unlink(&reader->event.fs->readers, &reader->link);
    timeline_clear(&reader->timeline);
    g_free(reader);
}

typedef struct {
    Memo memo;
    FileClass class;
    Plugin *plugin;
    const FroomfsReport *report;
} PluginReport;

/* The text is recorded, so the plugin runs once however the file is read. */
static bool record(View *view, const Memo *memo, void *recording, GError **error)
{
    const PluginReport *own = (const PluginReport *)memo;
    Script script = {.plugin = own->plugin, own->report->name, view, view};
    Froomfs fs = {&script, IN_SETUP, .recording = recording};
    recording_begin(recording, view);
    bool ok = setup_run(&fs, own->report->setup, error) && pass_run(&fs, error);
    context_clear(&fs);
    script_clear(&script);
    return ok;
}

typedef struct {
    size_t shelf, piece;
} ReportPosition;

static bool write_report(const Target *target, void *state, Bytes *out, bool *ended, GError **error)
{
    const Recording *recording = view_memo(target->view, target->class->data, error);
    if (!recording)
        return false;
    ReportPosition *at = state;
    const Shelf *shelf = &recording->shelves.at[at->shelf];
    if (at->piece < shelf->count &&
        !spool_get(&recording->spool, &shelf->at[at->piece++], out, error))
        return false;
    while (at->shelf < recording->shelves.count &&
           at->piece == recording->shelves.at[at->shelf].count)
        *at = (ReportPosition){at->shelf + 1, 0};
    *ended = at->shelf == recording->shelves.count;
    return true;
}

const FileClass *plugin_report_new(Plugin *plugin, const FroomfsReport *report)
{
    PluginReport *own = g_new(PluginReport, 1);
    *own = (PluginReport){{sizeof(Recording), record, recording_clear},
                          {report->name, report->summary, .write = write_report,
                           .state_size = sizeof(ReportPosition), .data = &own->memo},
                          plugin,
                          report};
    return &own->class;
}
