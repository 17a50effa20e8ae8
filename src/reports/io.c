/* The report io. */
#include "analysis/spread.h"
#include "comm/model.h"
#include "reports/report.h"

#include <otf2/otf2.h>

/* OTF2's modes of operation, then our own. */
enum { MODE_OTHER = OTF2_IO_OPERATION_MODE_FLUSH + 1, MODE_OPEN, MODE_SEEK, MODE_COUNT };
static const char *const mode_names[MODE_COUNT] = {"read",  "write", "flush",
                                                   "other", "open",  "seek"};

static const Column columns[] = {
    {"file", CELL_TEXT, "file", COLUMN_KEY},
    {"interface", CELL_TEXT, "interface", COLUMN_KEY},
    {"operation", CELL_TEXT, "operation", COLUMN_KEY},
    {"count", CELL_COUNT, "count"},
    {"total_bytes", CELL_BYTES, "bytes"},
    {"mean_bytes", CELL_BYTES, "mean"},
    {"time_s", CELL_SECONDS, "in calls"},
    {"in_flight_s", CELL_SECONDS, "in flight"},
    {"bytes_per_s", CELL_BANDWIDTH, "bandwidth"},
    {0},
};

static const TableClass interfaces = {"interfaces", columns + 1};
static const TableClass files = {"files", columns, "By file"};

typedef struct {
    Key key; /* a handle and a mode */
    uint64_t count;
    Sum bytes, in_calls, in_flight;
} IoTotal;

typedef KEYED(IoTotal) IoTotals;

static void add_total(IoTotal *total, const IoTotal *part)
{
    total->count += part->count;
    total->bytes += part->bytes;
    total->in_calls += part->in_calls;
    total->in_flight += part->in_flight;
}

/* OTF2 writes a size that is not known as all ones. One that never ends has what it asked for. */
static uint64_t bytes_of(const SyncPoint *begin, const SyncPoint *end)
{
    uint64_t bytes = end ? end->bytes : begin->bytes;
    return bytes == UINT64_MAX ? 0 : bytes;
}

static void add_location(const CommModel *model, const Scope *all, Ref location, IoTotals *totals)
{
    const Scope own = scope_at(all, location), *scope = &own;
    const SyncPoint *charged = NULL;
    for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
        const SyncPoint *point = comm_at(model, ref), *mate = comm_find(model, point->mate);
        bool begins = point->kind == EV_IO_OPERATION_BEGIN,
             is_bare = point->kind < EV_IO_OPERATION_BEGIN;
        if (point->kind >= EV_LIMIT || event_kinds[point->kind].classes != CLASS_IO ||
            (!begins && !is_bare && !mate))
            continue;
        unsigned mode = is_bare ? point->kind == EV_IO_SEEK ? MODE_SEEK : MODE_OPEN
                                : MIN(begins ? point->mode : mate->mode, MODE_OTHER);
        IoTotal part = {.count = (begins || is_bare) && scope_has(scope, point->time)};
        if (begins && part.count)
            part.bytes = bytes_of(point, mate);
        if (begins && mate)
            part.in_flight = scope_clip(scope, point->time, mate->time);
        /* A call counts once, for the first operation that it begins or completes. */
        if (!(point->flags & POINT_IN_CALL))
            part.in_calls = mate && point_equal(point->mate, (PointRef){location, ref.index + 1})
                                ? part.in_flight
                                : 0;
        else if (!charged || !points_share_call(charged, point))
            part.in_calls = scope_clip(scope, point->enter, point->leave);
        charged = point;
        if (part.count || part.in_calls || part.in_flight)
            add_total(keyed_row(totals, {point->object, mode}), &part);
    }
}

static const char *file_name(const Defs *defs, uint64_t handle)
{
    const char *name =
        defs_name(defs, SPACE_FILE, defs_word(defs, SPACE_HANDLE, handle, HANDLE_FILE));
    if (!*name)
        name = defs_name(defs, SPACE_HANDLE, handle);
    return *name ? name : "(unnamed)";
}

/* Adds up by interface and mode and, for `files`, by the file's name. */
static void add_groups(Report *report, const Defs *defs, const IoTotals *by_handle,
                       const TableClass *table)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    IoTotals groups = {0};
    vec_each (row, &by_handle->rows) {
        char *name = (char *)(table == &files ? file_name(defs, row->key.a) : "");
        if (!g_hash_table_contains(firsts, name))
            g_hash_table_insert(firsts, name, row);
        const IoTotal *first = g_hash_table_lookup(firsts, name);
        uint64_t interface = defs_word(defs, SPACE_HANDLE, row->key.a, HANDLE_PARADIGM);
        add_total(keyed_row(&groups, {first->key.a, interface * MODE_COUNT + row->key.b}), row);
    }
    vec_each (row, &groups.rows) {
        double bytes = row->bytes ? (double)row->bytes : NAN;
        const Cell cells[] = {TEXT(file_name(defs, row->key.a)),
                              TEXT(defs_name(defs, SPACE_IO_PARADIGM, row->key.b / MODE_COUNT)),
                              TEXT(mode_names[row->key.b % MODE_COUNT]),
                              NUMBER(row->count),
                              NUMBER(row->bytes),
                              cell_ratio(bytes, row->count),
                              TICKS(row->in_calls),
                              TICKS(row->in_flight),
                              cell_ratio(bytes * (double)defs->resolution, row->in_flight)};
        report_add_row(report, table, cells + (table != &files));
    }
    report_sort(report, table, "time_s");
    keyed_clear(&groups);
}

static bool build(Report *report, View *view, GError **error)
{
    const Scope *scope = view_scope(view, error);
    const CommModel *model = scope ? view_comm(scope->uncut, error) : NULL;
    if (!model)
        return false;
    IoTotals by_handle = {0};
    for (Ref location = 0; location < model->locations.count; location++) {
        if (scope->locations.at[location] != NO_REF)
            add_location(model, scope, location, &by_handle);
    }
    keyed_sort(&by_handle);
    add_groups(report, scope->uncut->defs, &by_handle, &interfaces);
    add_groups(report, scope->uncut->defs, &by_handle, &files);
    keyed_clear(&by_handle);
    const ReportTable *top = report_table(report, "files");
    if (!top->rows) {
        report_say(report, "This view has no I/O operations.");
        return true;
    }
    report_say(report, "The most time in I/O calls goes to %s of %s: %s.",
               table_value(top, 0, "operation").text,
               report_name(report, table_value(top, 0, "file").text),
               show_seconds(table_value(top, 0, "time_s").number).text);
    report_note(report, "An operation is in flight from its begin until it is seen to be complete, "
                        "and the program may work meanwhile. Times are summed over operations, so "
                        "bandwidth is that of one at a time. An interface that is built on another "
                        "shows the same bytes again.");
    return true;
}

static bool applies(View *view)
{
    return defs_count(view->defs, SPACE_HANDLE) > 0;
}

const ReportClass io_report = {
    .name = "io",
    .summary = "operations, bytes and bandwidth by file",
    .applies = applies,
    .analyses = ANALYSES(&comm_analysis),
    .tables = TABLES(&interfaces, &files),
    .build = build,
};
