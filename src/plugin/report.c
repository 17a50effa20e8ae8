/* A plugin's report as a FileClass, and the readers from which it can pull events. */
#include "plugin/parallel.h"
#include "reports/registry.h"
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
        !DEMAND(fs, all || location < froomfs_location_count(fs), "needs a location of the view") ||
        !context_may_read(fs))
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
    ParallelRun initial;
    Analysis analysis;
} PluginReport;

typedef struct {
    const Recording *recording; /* that of the analysis, or `own` */
    Recording own;
} ReportText;

static bool share_pass(View *view, const PluginReport *report, ReportText *text, GError **error)
{
    if (!reports_analyse(view, ANALYSES(&report->analysis), error))
        return false;
    const ParallelRun *run = view_analysis(view, &report->analysis, NULL);
    text->recording = &run->recording;
    return !run->failure.count || fail(error, ERROR_DAMAGED, "%s", (const char *)run->failure.at);
}

/* The text is recorded, so the callbacks run once however the file is read. */
static bool record(View *view, const Memo *memo, void *result, GError **error)
{
    const PluginReport *own = (const PluginReport *)memo;
    ReportText *text = result;
    Script script = {.plugin = own->initial.plugin, own->class.name, view, view};
    Froomfs fs = {&script, IN_SETUP, .recording = &text->own};
    text->recording = &text->own;
    recording_begin(&text->own, view);
    bool ok =
        setup_run(&fs, own->initial.report->setup, error) &&
        (context_is_shareable(&fs) ? share_pass(view, own, text, error) : pass_run(&fs, error));
    context_clear(&fs);
    script_clear(&script);
    return ok;
}

static void clear_text(void *text)
{
    recording_clear(&((ReportText *)text)->own);
}

typedef struct {
    size_t section, piece;
} ReportPosition;

static bool write_report(const Target *target, void *state, Bytes *out, bool *ended, GError **error)
{
    const ReportText *text = view_memo(target->view, target->class->data, error);
    if (!text)
        return false;
    const Recording *recording = text->recording;
    ReportPosition *at = state;
    const Section *section = &recording->sections.at[at->section];
    if (at->piece < section->count &&
        !spool_get(&recording->spool, &section->at[at->piece++], out, error))
        return false;
    while (at->section < recording->sections.count &&
           at->piece == recording->sections.at[at->section].count)
        *at = (ReportPosition){at->section + 1, 0};
    *ended = at->section == recording->sections.count;
    return true;
}

const FileClass *plugin_report_new(Plugin *plugin, const FroomfsReport *report)
{
    PluginReport *own = g_new(PluginReport, 1);
    *own = (PluginReport){{sizeof(ReportText), record, clear_text},
                          {report->name, report->summary, .write = write_report,
                           .state_size = sizeof(ReportPosition), .data = &own->memo},
                          {.plugin = plugin, .report = report},
                          parallel_analysis(&own->initial)};
    report_register_analysis(&own->analysis);
    return &own->class;
}
