#include "sources/table/intervals.h"

#include "base/text.h"
#include "trace/names.h"

#include <otf2/otf2.h>

enum { MOST_COLUMNS = 1024 };

#define UNFINISHED INT64_MAX

/* Each list has the clearest name first. */
#define START_NAMES                                                                                \
    NAMES("start", "starttime", "starttimestamp", "startdate", "startedat", "started", "startts",  \
          "tstart", "begin", "begintime", "launchtime", "timestamp", "ts", "time")
#define END_NAMES                                                                                  \
    NAMES("end", "endtime", "endtimestamp", "enddate", "endedat", "ended", "endts", "tend",        \
          "stop", "stoptime", "finish", "finishtime", "finishedat", "finished", "complete",        \
          "completed", "completedat", "completiontime")
#define DURATION_NAMES NAMES("duration", "dur", "elapsed", "elapsedtime", "runtime", "walltime")
#define NAME_NAMES                                                                                 \
    NAMES("name", "region", "taskname", "task", "jobname", "function", "operation", "operator",    \
          "event", "label", "key", "stagename", "stage", "job", "taskid")
#define RANK_NAMES                                                                                 \
    NAMES("rank", "mpirank", "pid", "executor", "executorid", "worker", "workerid", "taskmanager")

typedef struct {
    size_t name, end, duration, rank, thread, location, depth;
} IntervalColumns;

typedef struct {
    size_t column;
    Ref attribute;
    OTF2_Type type;
} AttributeColumn;

typedef struct {
    Intervals *intervals;
    Defs *defs;
    Sheet *sheet;
    IntervalColumns columns;
    VEC(AttributeColumn) attributes;
    Table regions, threads; /* their numbers + 1 */
    size_t unstarted, unfinished;
    bool assumes_seconds;
} IntervalReader;

static IntervalColumns find_columns(const Header *header)
{
    IntervalColumns columns = {header_column(header, NAME_NAMES),
                               header_column(header, END_NAMES),
                               header_column(header, DURATION_NAMES),
                               header_column(header, RANK_NAMES),
                               header_column(header, NAMES("thread", "threadid", "tid", "slot")),
                               header_column(header, NAMES("location")),
                               header_column(header, NAMES("depth"))};
    /* Outside calls.csv, these words may mean anything. */
    if (columns.thread == NO_COLUMN)
        columns.location = columns.depth = NO_COLUMN;
    if (columns.end != NO_COLUMN)
        columns.duration = NO_COLUMN;
    return columns;
}

bool intervals_find_header(Header *header, const char *text, GError **error)
{
    bool has_start = header_find(header, text, START_NAMES);
    IntervalColumns columns = find_columns(header);
    const char *lack = !has_start                  ? "start"
                       : columns.name == NO_COLUMN ? "name"
                       : columns.end == NO_COLUMN && columns.duration == NO_COLUMN
                           ? "end or duration"
                           : NULL;
    return !lack || fail(error, ERROR_DAMAGED,
                         "no header has a column called %s; a table of intervals has one like "
                         "\"name,start,end\"",
                         lack);
}

/* A column with any text in it is text, so that one name has one type. */
static void define_attributes(IntervalReader *reader)
{
    enum { MOST_EXACT_DIGITS = 18 };
    const Header *header = reader->sheet->header;
    const IntervalColumns *own = &reader->columns;
    for (size_t i = 0; i < header->columns.count; i++) {
        const SheetColumn *column = &reader->sheet->columns.at[i];
        const Heading *heading = &header->columns.at[i];
        if (!*heading->name || i == header->time || i == header->day || i == header->host ||
            i == own->name || i == own->end || i == own->duration || i == own->rank ||
            i == own->thread || i == own->location || i == own->depth)
            continue;
        bool is_text = column->texts || column->with_unit || !column->conventions ||
                       (!column->has_fractions && column->most_digits > MOST_EXACT_DIGITS);
        OTF2_Type type = is_text                 ? OTF2_TYPE_STRING
                         : column->has_fractions ? OTF2_TYPE_DOUBLE
                                                 : OTF2_TYPE_INT64;
        Ref name = defs_intern(reader->defs, heading->name);
        Ref unit = defs_intern(reader->defs, heading->unit);
        vec_push(&reader->attributes,
                 {i, defs_add(reader->defs, DEF_ATTRIBUTE, name, unit, type), type});
    }
}

static bool read_attribute(const IntervalReader *reader, const AttributeColumn *column,
                           GError **error)
{
    const char *cell = sheet_cell(reader->sheet, column->column);
    Attribute attribute = {column->attribute, column->type, 0};
    Number number;
    if (column->type == OTF2_TYPE_STRING ? !*cell : cell_is_missing(cell))
        return true;
    if (column->type == OTF2_TYPE_STRING) {
        attribute.value = defs_intern(reader->defs, cell);
    } else if (!sheet_number(reader->sheet, column->column, &number, error)) {
        return false;
    } else if (column->type == OTF2_TYPE_DOUBLE) {
        memcpy(&attribute.value, &(double){number_value(&number)}, sizeof attribute.value);
    } else {
        int64_t whole;
        number_times(&number, 1, &whole);
        attribute.value = (uint64_t)whole;
    }
    vec_push(&reader->intervals->attributes, attribute);
    return true;
}

static Ref intern_cell(const IntervalReader *reader, size_t column)
{
    const char *cell = sheet_cell(reader->sheet, column);
    return *cell ? defs_intern(reader->defs, cell) : NO_REF;
}

static Ref read_region(IntervalReader *reader)
{
    Defs *defs = reader->defs;
    const char *cell = sheet_cell(reader->sheet, reader->columns.name);
    Key name = {defs_intern(defs, *cell ? cell : "unnamed"), 0};
    if (!table_get(&reader->regions, name)) {
        Ref none = defs_intern(defs, "");
        Ref region = defs_add(defs, DEF_REGION, name.a, name.a, none, OTF2_REGION_ROLE_FUNCTION,
                              OTF2_PARADIGM_USER, OTF2_REGION_FLAG_NONE, NO_REF, 0, 0);
        table_set(&reader->regions, name, (uint64_t)region + 1);
    }
    return (Ref)table_get(&reader->regions, name) - 1;
}

static Ref read_thread(IntervalReader *reader)
{
    const IntervalColumns *columns = &reader->columns;
    TableThread thread = {intern_cell(reader, reader->sheet->header->host),
                          intern_cell(reader, columns->rank), intern_cell(reader, columns->thread),
                          intern_cell(reader, columns->location)};
    Key key = {(uint64_t)thread.host << 32 | thread.rank,
               (uint64_t)thread.thread << 32 | thread.location};
    if (!table_get(&reader->threads, key)) {
        vec_push(&reader->intervals->threads, thread);
        table_set(&reader->threads, key, reader->intervals->threads.count);
    }
    return (Ref)table_get(&reader->threads, key) - 1;
}

/* Slurm writes "Unknown" for a time that is still to come. */
static bool has_no_time(const Sheet *sheet, size_t column)
{
    const char *cell = sheet_cell(sheet, column);
    return cell_is_missing(cell) || !g_ascii_strcasecmp(cell, "unknown");
}

static bool read_end(IntervalReader *reader, IntervalRow *interval, GError **error)
{
    Sheet *sheet = reader->sheet;
    size_t column = MIN(reader->columns.end, reader->columns.duration);
    const char *cell = sheet_cell(sheet, column);
    if (has_no_time(sheet, column)) {
        reader->unfinished++;
        interval->end = UNFINISHED;
        return true;
    }
    if (column == reader->columns.end) {
        return sheet_time(sheet, column, &interval->end, error) &&
               (interval->end >= interval->start ||
                cell_refuse(cell, "ends before its start", error));
    }
    int64_t duration;
    Number number;
    reader->assumes_seconds |= !sheet->unit && number_scan(cell, &number) && !*number.unit &&
                               !*heading_time_unit(&sheet->header->columns.at[column]);
    return sheet_duration(sheet, column, sheet->unit ? sheet->unit : NANOSECONDS, &duration,
                          error) &&
           (duration >= 0 || cell_refuse(cell, "is a negative duration", error)) &&
           (!__builtin_add_overflow(interval->start, duration, &interval->end) ||
            cell_refuse(cell, "is too large for a duration", error));
}

static bool take_row(void *data, GError **error)
{
    IntervalReader *reader = data;
    Intervals *intervals = reader->intervals;
    Sheet *sheet = reader->sheet;
    if (has_no_time(sheet, sheet->header->time)) {
        reader->unstarted++;
        return true;
    }
    const char *depth = sheet_cell(sheet, reader->columns.depth);
    IntervalRow interval = {
        .region = read_region(reader),
        .thread = read_thread(reader),
        .depth = g_ascii_isdigit(*depth) ? (uint32_t)g_ascii_strtoull(depth, NULL, 10) + 1 : 0,
        .row = (uint32_t)intervals->all.count};
    if (!sheet_time(sheet, sheet->header->time, &interval.start, error) ||
        !read_end(reader, &interval, error))
        return false;
    vec_push(&intervals->all, interval);
    vec_each (column, &reader->attributes)
        if (!read_attribute(reader, column, error))
            return false;
    vec_push(&intervals->first_attributes, intervals->attributes.count);
    return true;
}

/* What a spreadsheet leaves in a table reads like any other row. */
static void warn_of_spreadsheets(const IntervalReader *reader, View *view)
{
    enum { DAY_IN_2009 = 40000, DAY_IN_2064 = 60000, MOST_DAYS = 100 };
    const Sheet *sheet = reader->sheet;
    const char *last =
        defs_name(view->defs, SPACE_REGION, vec_last(&reader->intervals->all)->region);
    if (sheet->unit && !*heading_time_unit(&sheet->header->columns.at[sheet->header->time]) &&
        sheet->first > DAY_IN_2009 * NANOSECONDS && sheet->last < DAY_IN_2064 * NANOSECONDS &&
        sheet->last - sheet->first < MOST_DAYS * NANOSECONDS)
        view_warn(view, "The times are taken for seconds, but may be a spreadsheet's days. Save "
                        "them as dates, or name their unit, as in \"start [s]\".");
    if (name_find(NAMES("total", "sum", "grand total"), last) >= 0)
        view_warn(view, "The last row, \"%s\", is taken for an interval like the others.", last);
}

static void finish(const IntervalReader *reader, View *view)
{
    Intervals *intervals = reader->intervals;
    intervals->nest = reader->columns.thread != NO_COLUMN;
    intervals->dated = reader->sheet->dated;
    intervals->first = reader->sheet->first;
    intervals->last = reader->sheet->last;
    /* The times of calls.csv count from the start of its trace, which may lie before any call. */
    if (reader->columns.location != NO_COLUMN && reader->columns.depth != NO_COLUMN &&
        !intervals->dated)
        intervals->first = MIN(intervals->first, 0);
    vec_each (interval, &intervals->all)
        if (interval->end != UNFINISHED)
            intervals->last = MAX(intervals->last, interval->end);
    vec_each (interval, &intervals->all)
        interval->end = MIN(interval->end, intervals->last);
    if (intervals->all.count)
        warn_of_spreadsheets(reader, view);
    else
        view_warn(view, "The table has no intervals.");
    if (reader->unstarted)
        view_warn(view, "Rows without a start, which are left out: %s.",
                  show_count(reader->unstarted).text);
    if (reader->unfinished)
        view_warn(view, "Rows without an end, which last as long as the trace: %s.",
                  show_count(reader->unfinished).text);
    if (reader->assumes_seconds)
        view_warn(view,
                  "Durations are taken for seconds. Name their unit, as in \"duration [ms]\".");
}

bool intervals_read(Intervals *intervals, View *view, const char *text, GError **error)
{
    g_auto(Header) header = {0};
    if (!intervals_find_header(&header, text, error) ||
        !(header.columns.count <= MOST_COLUMNS ||
          fail(error, ERROR_DAMAGED, "has more than the limit of %d columns", MOST_COLUMNS))) {
        g_prefix_error(error, "%s: ", view->label);
        return false;
    }
    IntervalColumns columns = find_columns(&header);
    g_auto(Sheet) sheet = {.view = view,
                           .path = view->label,
                           .header = &header,
                           .end = columns.end,
                           .names_lead = columns.name == 0};
    if (!sheet_survey(&sheet, text, error))
        return false;
    IntervalReader reader = {intervals, view->defs, &sheet, .columns = columns};
    define_attributes(&reader);
    vec_push(&intervals->first_attributes, 0);
    bool ok = sheet_each_row(&sheet, take_row, &reader, error);
    if (ok)
        finish(&reader, view);
    vec_free(&reader.attributes);
    table_clear(&reader.regions);
    table_clear(&reader.threads);
    return ok;
}

void intervals_clear(Intervals *intervals)
{
    vec_free(&intervals->all);
    vec_free(&intervals->threads);
    vec_free(&intervals->attributes);
    vec_free(&intervals->first_attributes);
    vec_free(&intervals->first_intervals);
}
