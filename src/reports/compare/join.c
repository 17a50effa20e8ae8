#include "base/keyed.h"
#include "reports/compare/compare.h"

/* The call paths of all runs. Runs number their regions differently, so those go by name. */
typedef struct {
    CallPaths paths;
    Routines routines;
    GHashTable *numbers; /* a name -> its routine + 1 */
} JoinedPaths;

static void free_paths(void *data)
{
    JoinedPaths *joined = data;
    call_paths_clear(&joined->paths);
    vec_free(&joined->routines.all);
    g_hash_table_unref(joined->numbers);
    g_free(joined);
}

static JoinedPaths *joined_paths(Report *report)
{
    if (!report->owned) {
        JoinedPaths *joined = report->owned = g_new0(JoinedPaths, 1);
        joined->numbers = g_hash_table_new(g_str_hash, g_str_equal);
        call_paths_begin(&joined->paths);
        report->free_owned = free_paths;
        report->paths = &joined->paths;
        report->routines = &joined->routines;
    }
    return report->owned;
}

static Indices import_paths(Report *report, const Report *part)
{
    JoinedPaths *joined = joined_paths(report);
    Indices numbers = {0};
    auto_vec Indices routines = {0};
    vec_each (routine, &part->routines->all) {
        if (!g_hash_table_contains(joined->numbers, routine->name)) {
            vec_push(&joined->routines.all, *routine);
            g_hash_table_insert(joined->numbers, (char *)routine->name,
                                GSIZE_TO_POINTER(joined->routines.all.count));
        }
        vec_push(&routines,
                 GPOINTER_TO_UINT(g_hash_table_lookup(joined->numbers, routine->name)) - 1);
    }
    vec_push(&numbers, ROOT_PATH);
    for (size_t i = 1; routines.count && i < part->paths->all.count; i++) {
        const CallPath *path = &part->paths->all.at[i];
        vec_push(&numbers, call_paths_child(&joined->paths, numbers.at[path->parent],
                                            routines.at[path->routine]));
    }
    return numbers;
}

static void warn_once(Report *report, const char *run, const char *warning)
{
    /* In a run's own report, "source" means that run. */
    if (g_str_has_prefix(warning, "source: "))
        warning += strlen("source: ");
    g_autofree char *sentence = g_strconcat(run, ": ", warning, NULL);
    vec_each (known, &report->warnings)
        if (g_str_equal(*known, sentence))
            return;
    report_warn(report, "%s", sentence);
}

typedef struct {
    RunJoin *join;
    const ReportClass *class;
} PartRequest;

static bool build_part(void *data, size_t index, GError **error)
{
    const PartRequest *request = data;
    const ComparedRun *run = &request->join->runs->at[index];
    if (request->class->applies && !request->class->applies(run->view))
        return true;
    const Report *part = request->join->parts.at[index] =
        view_report(run->view, request->class, error);
    if (!part)
        g_prefix_error(error, "%s: ", run->name);
    return part != NULL;
}

bool join_begin(RunJoin *join, Report *report, const char *name, GError **error)
{
    *join = (RunJoin){report, report->view->data};
    vec_pad(&join->parts, join->runs->count);
    if (!pool_for(NULL, join->runs->count, build_part, &(PartRequest){join, report_named(name)},
                  error))
        return false;
    vec_each (run, join->runs) {
        const Report *part = join->parts.at[run - join->runs->at];
        vec_push(&join->paths, part && part->paths ? import_paths(report, part) : (Indices){0});
        for (size_t i = 0; part && i < part->warnings.count; i++)
            warn_once(report, run->name, part->warnings.at[i]);
    }
    for (const View *step = report->view; step; step = step->input)
        if (step->conceals)
            warn_once(report, "anonymize",
                      "Names are numbered within each run, so they match only if the runs define "
                      "the same regions.");
    return true;
}

void join_clear(RunJoin *join)
{
    vec_each (paths, &join->paths)
        vec_free(paths);
    vec_free(&join->paths);
    vec_free(&join->parts);
}

double join_fact(const RunJoin *join, size_t run, const char *key)
{
    const Value *value = join->parts.at[run] ? report_find_fact(join->parts.at[run], key) : NULL;
    return value ? value->number : NAN;
}

const TableClass *joined_table_new(const TableClass *table)
{
    VEC(Column) columns = {0};
    vec_push(&columns, {"run", CELL_TEXT, NULL, COLUMN_KEY});
    /* Each run has ranks of its own, which the comparison cannot trace to a source. */
    for (const Column *column = table->columns; column->key; column++)
        vec_push(&columns, {column->key, column->type == CELL_RANK ? CELL_NUMBER : column->type,
                            NULL, column->flags & COLUMN_KEY});
    vec_push(&columns, {0});
    TableClass *joined = g_new(TableClass, 1);
    *joined = (TableClass){table->name, columns.at};
    return joined;
}

static Cell cell_of(const RunJoin *join, size_t run, CellType type, Value value)
{
    if (type == CELL_TEXT)
        return TEXT(value.text);
    bool is_path = type == CELL_PATH && !isnan(value.number);
    return is_path ? NUMBER(join->paths.at[run].at[(size_t)value.number]) : NUMBER(value.number);
}

static const ReportTable *table_of(const RunJoin *join, size_t run, const char *name)
{
    return join->parts.at[run] ? report_table(join->parts.at[run], name) : NULL;
}

void join_tables(const RunJoin *join)
{
    auto_vec VEC(Cell) cells = {0};
    vec_each (joined, &join->report->tables) {
        for (size_t run = 0; run < join->runs->count && !joined->class->columns->title; run++) {
            const ReportTable *table = table_of(join, run, joined->class->name);
            for (size_t row = 0; table && row < table->rows; row++) {
                cells.count = 0;
                vec_push(&cells, TEXT(join->runs->at[run].name));
                for (size_t i = 0; i < table->width; i++)
                    vec_push(&cells, cell_of(join, run, table->class->columns[i].type,
                                             table->values.at[row * table->width + i]));
                report_add_row(join->report, joined->class, cells.at);
            }
        }
    }
}

typedef struct {
    Key key; /* the other run, and the key's path or interned text */
    Cell name;
    double before, after;
} Change;

typedef KEYED(Change) Changes;

/* Adds the figures of run `from` to the changes of run `to`. */
static void add_figures(const RunJoin *join, const ReportTable *table, const Column *key,
                        const char *value, RankTotal total, size_t from, size_t to,
                        Changes *changes)
{
    for (size_t row = 0; table && row < table->rows; row++) {
        Cell name = cell_of(join, from, key->type, table_value(table, row, key->key));
        uint64_t id = name.text
                          ? (uintptr_t)g_string_chunk_insert_const(join->report->strings, name.text)
                          : (uint64_t)name.number;
        Change *change = keyed_row(changes, {to, id});
        change->name = name;
        *(from ? &change->after : &change->before) +=
            table_value(table, row, value).number /
            (total == MEAN_OVER_RANKS ? run_ranks(join, from) : 1);
    }
}

static int compare_changes(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Change *x = a, *y = b;
    return ORDER(fabs(y->after - y->before), fabs(x->after - x->before));
}

void join_changes(const RunJoin *join, const char *table, const char *value, RankTotal total,
                  const TableClass *changes)
{
    enum { KEY_COLUMN = 4 };
    Changes found = {0};
    for (size_t run = 1; run < join->runs->count; run++) {
        add_figures(join, table_of(join, 0, table), &changes->columns[KEY_COLUMN], value, total, 0,
                    run, &found);
        add_figures(join, table_of(join, run, table), &changes->columns[KEY_COLUMN], value, total,
                    run, run, &found);
    }
    g_qsort_with_data(found.rows.at, (int)found.rows.count, sizeof(Change), compare_changes, NULL);
    vec_each (change, &found.rows)
        if (change->after != change->before)
            report_row(join->report, changes, TEXT(join->runs->at[change->key.a].name),
                       NUMBER(change->after - change->before), NUMBER(change->before),
                       NUMBER(change->after), change->name);
    keyed_clear(&found);
}
