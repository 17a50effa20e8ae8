/* The report counters. */
#include "analysis/profile.h"
#include "base/keyed.h"
#include "reports/report.h"
#include "trace/members.h"
#include "trace/values.h"

#include <otf2/otf2.h>

/* A counter may wrap or be reset, but one that falls more often than this is a level. */
enum { RISES_PER_FALL = 8 };

/* The samples of one member of one metric, on one location. */
typedef struct {
    long double previous;
    Ref counter;
    bool synchronous, started;
} CounterSeries;

/* One counter in one routine. */
typedef struct {
    Key key;
    uint64_t samples, rises, falls;
    double min, max, levels, growth;
} CounterTotal;

typedef KEYED(CounterTotal) CounterTotals;

typedef struct {
    Table firsts; /* metric -> the place of its first series + 1 */
    VEC(CounterSeries) series;
    CounterTotals totals;
    CallStack stack;
} CountersState;

typedef struct {
    Indices of_member; /* the counter that a member adds to: the first member of its name */
    CounterTotals totals;
} Counters;

typedef struct {
    CountersState *state;
    const AnalysisInput *input;
    /* The metric of the latest sample. */
    uint64_t metric;
    size_t first_series, members;
} CounterWalk;

static bool applies(View *view)
{
    return defs_count(view->defs, SPACE_METRIC) > 0;
}

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    Counters *counters = result;
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    vec_pad(&counters->of_member, defs_count(view->defs, SPACE_MEMBER));
    for (Ref member = 0; member < counters->of_member.count; member++) {
        char *name = (char *)defs_name(view->defs, SPACE_MEMBER, member);
        const Ref *first = g_hash_table_lookup(firsts, name);
        counters->of_member.at[member] = first ? *first : member;
        if (!first)
            g_hash_table_insert(firsts, name, &counters->of_member.at[member]);
    }
    return true;
}

static void find_series(CounterWalk *walk, uint64_t metric)
{
    CountersState *state = walk->state;
    const Counters *counters = walk->input->result;
    const Def *class = defs_metric_class(walk->input->view->defs, metric);
    walk->metric = metric;
    walk->members = class ? class->count - CLASS_MEMBERS : 0;
    if (!walk->members)
        return;
    size_t place = table_get(&state->firsts, (Key){metric, 0});
    if (!place) {
        table_set(&state->firsts, (Key){metric, 0}, place = state->series.count + 1);
        for (size_t i = CLASS_MEMBERS; i < class->count; i++)
            vec_push(&state->series,
                     {0, counters->of_member.at[class->words[i]],
                      class->words[CLASS_OCCURRENCE] != OTF2_METRIC_ASYNCHRONOUS, false});
    }
    walk->first_series = place - 1;
}

static inline void add_total(CounterTotal *total, const CounterTotal *part)
{
    total->min = total->samples ? MIN(total->min, part->min) : part->min;
    total->max = total->samples ? MAX(total->max, part->max) : part->max;
    total->samples += part->samples;
    total->rises += part->rises;
    total->falls += part->falls;
    total->levels += part->levels;
    total->growth += part->growth;
}

static void add_sample(CounterWalk *walk, const Event *event, uint32_t running)
{
    const Batch *batch = walk->input->batch;
    const uint64_t *fields = event_fields(batch, event), *values = fields + METRIC_VALUES;
    if (fields[METRIC_REF] != walk->metric)
        find_series(walk, fields[METRIC_REF]);
    size_t count = MIN(event_field_count(batch, event) / 2, walk->members);
    for (size_t i = 0; i < count; i++) {
        CounterSeries *series = &walk->state->series.at[walk->first_series + i];
        long double exact = value_as_number(values[2 * i], values[2 * i + 1]);
        double value = (double)exact;
        if (!isfinite(value))
            continue;
        double growth = series->started ? (double)(exact - series->previous) : 0;
        add_total(keyed_row(&walk->state->totals,
                            {series->counter, series->synchronous ? running : OUTSIDE}),
                  &(CounterTotal){
                      {0, 0}, 1, growth > 0, growth < 0, value, value, value, MAX(growth, 0)});
        series->previous = exact;
        series->started = true;
    }
}

INLINED void follow(void *data, CallTransition move)
{
    CounterWalk *walk = data;
    if (move.cause == CALL_RECORDED && move.event->kind == EV_METRIC)
        add_sample(walk, move.event,
                   routine_of(walk->input->routines, ((PlainCall *)move.top)->slot));
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    CounterWalk walk = {state, input, .metric = NO_REF};
    walk_calls(&walk.state->stack, PlainCall, input->batch, follow, &walk);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    for (size_t i = 0; i < rank->count; i++)
        vec_each (part, &((const CountersState *)rank->states)[i].totals.rows)
            add_total(keyed_row(&((Counters *)result)->totals, part->key), part);
}

static bool finish(void *result, View *view G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    keyed_sort(&((Counters *)result)->totals);
    return true;
}

static void visit_counters(Visitor *visitor, void *result)
{
    Counters *counters = result;
    visit_vec(visitor, &counters->of_member);
    keyed_visit(visitor, &counters->totals);
}

static void visit_counters_state(Visitor *visitor, void *data)
{
    CountersState *state = data;
    table_visit(visitor, &state->firsts);
    visit_vec(visitor, &state->series);
    keyed_visit(visitor, &state->totals);
    stack_visit(visitor, &state->stack);
}

static const Analysis counters_analysis = {
    .size = sizeof(Counters),
    .visit = visit_counters,
    .state_size = sizeof(CountersState),
    .visit_state = visit_counters_state,
    .applies = applies,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
    .finish = finish,
};

static const TableClass counters = {
    "counters", COLUMNS({"metric", CELL_TEXT, "counter", COLUMN_KEY}, {"unit", CELL_TEXT, "unit"},
                        {"samples", CELL_COUNT, "samples"}, {"total", CELL_REAL, "total"},
                        {"max", CELL_REAL, "highest"})};

static const TableClass levels = {
    "levels", COLUMNS({"metric", CELL_TEXT, "level", COLUMN_KEY}, {"unit", CELL_TEXT, "unit"},
                      {"samples", CELL_COUNT, "samples"}, {"min", CELL_REAL, "min"},
                      {"mean", CELL_REAL, "mean"}, {"max", CELL_REAL, "max"})};

static const TableClass counter_regions = {
    "counter_regions",
    COLUMNS({"metric", CELL_TEXT, "counter", COLUMN_KEY},
            {"region", CELL_TEXT, "region", COLUMN_KEY}, {"exclusive", CELL_REAL, "exclusive"},
            {"share", CELL_SHARE, "share"}, {"per_s", CELL_REAL, "per second"}),
    "Counters by region"};

static const TableClass level_regions = {
    "level_regions",
    COLUMNS({"metric", CELL_TEXT, "level", COLUMN_KEY}, {"region", CELL_TEXT, "region", COLUMN_KEY},
            {"samples", CELL_COUNT, "samples"}, {"min", CELL_REAL, "min"},
            {"mean", CELL_REAL, "mean"}, {"max", CELL_REAL, "max"}),
    "Levels by region"};

static bool claims_to_accumulate(const Defs *defs, uint64_t member)
{
    return (defs_word(defs, SPACE_MEMBER, member, MEMBER_MODE) & OTF2_METRIC_VALUE_MASK) ==
           OTF2_METRIC_VALUE_ACCUMULATED;
}

/*
 * Score-P declares whatever PAPI reads as accumulated, power and temperature too. A part of the run
 * cannot tell those from counters, so the uncut view decides: it gives the counters' names.
 */
static bool find_running_totals(View *view, GHashTable *names, GError **error)
{
    bool has_claims = false;
    for (Ref member = 0; member < defs_count(view->defs, SPACE_MEMBER); member++)
        has_claims |= claims_to_accumulate(view->defs, member);
    if (!has_claims)
        return true;
    const Scope *scope = view_scope(view, error);
    const Counters *whole = scope ? view_analysis(scope->uncut, &counters_analysis, error) : NULL;
    if (!whole)
        return false;
    const Defs *defs = scope->uncut->defs;
    const CounterTotal *rows = whole->totals.rows.at;
    for (size_t first = 0, end = 0; first < whole->totals.rows.count; first = end) {
        CounterTotal total = {0};
        for (; end < whole->totals.rows.count && rows[end].key.a == rows[first].key.a; end++)
            add_total(&total, &rows[end]);
        if (claims_to_accumulate(defs, rows[first].key.a) &&
            total.falls * RISES_PER_FALL < total.rises)
            g_hash_table_add(names, (char *)defs_name(defs, SPACE_MEMBER, rows[first].key.a));
    }
    return true;
}

static void add_counter(Report *report, GHashTable *running_totals, const CounterTotal *first,
                        const CounterTotal *end)
{
    View *view = report->view;
    const Def *member = defs_at(view->defs, SPACE_MEMBER, first->key.a);
    Cell name = TEXT(defs_string(view->defs, member->words[DEF_NAME]));
    Cell unit = TEXT(defs_string(view->defs, member->words[MEMBER_UNIT]));
    long double scale = member_scale(member->words);
    CounterTotal total = {0};
    for (const CounterTotal *row = first; row < end; row++)
        add_total(&total, row);
    bool counts = g_hash_table_contains(running_totals, name.text);
    if (counts)
        report_row(report, &counters, name, unit, NUMBER(total.samples),
                   NUMBER(total.growth * scale), NUMBER(total.max * scale));
    else
        report_row(report, &levels, name, unit, NUMBER(total.samples), NUMBER(total.min * scale),
                   NUMBER(total.levels * scale / total.samples), NUMBER(total.max * scale));
    const TableClass *table = counts ? &counter_regions : &level_regions;
    size_t before = report_table(report, table->name)->rows;
    for (const CounterTotal *row = first; row < end && end[-1].key.b != OUTSIDE; row++) {
        Cell region = TEXT(view_routines(view, NULL)->all.at[row->key.b].name);
        double ticks = (double)view_profile(view, NULL)->routines.at[row->key.b].by_location.sum;
        if (!counts)
            report_row(report, table, name, region, NUMBER(row->samples), NUMBER(row->min * scale),
                       NUMBER(row->levels * scale / row->samples), NUMBER(row->max * scale));
        else if (row->growth > 0)
            report_row(report, table, name, region, NUMBER(row->growth * scale),
                       cell_ratio(row->growth, total.growth),
                       cell_ratio(row->growth * scale * view->defs->resolution, ticks));
    }
    report_sort_from(report, table, before, counts ? "exclusive" : "samples");
}

static bool build(Report *report, View *view, GError **error)
{
    const Counters *all = view_analysis(view, &counters_analysis, error);
    g_autoptr(GHashTable) running_totals = g_hash_table_new(g_str_hash, g_str_equal);
    if (!all || !find_running_totals(view, running_totals, error))
        return false;
    const CounterTotal *rows = all->totals.rows.at;
    for (size_t first = 0, end; first < all->totals.rows.count; first = end) {
        end = vec_bisect(&all->totals.rows, row, row->key.a <= rows[first].key.a);
        add_counter(report, running_totals, rows + first, rows + end);
    }
    if (!all->totals.rows.count)
        report_say(report, "This view has no metric samples.");
    return true;
}

const ReportClass counters_report = {
    .name = "counters",
    .summary = "hardware counters and other metrics, in all and by region",
    .applies = applies,
    .analyses = ANALYSES(&counters_analysis),
    .tables = TABLES(&counters, &levels, &counter_regions, &level_regions),
    .build = build,
};
