/* counters.txt. */
#include "reports/profile/profile.h"

#include <math.h>
#include <otf2/otf2.h>

/* Sums over locations are integers in these units, so that their order does not matter. */
#define FIXED_UNIT 0x1p-40L
#define LARGEST_SUM 0x1p70L

/* A counter may wrap or be reset, but one that falls more often than this is a level. */
enum { RISES_PER_FALL = 8 };

/* The samples of one member of one metric, on one location. */
typedef struct {
    long double previous;
    Ref counter;
    bool synchronous, started;
} Series;

/* One counter in one routine, on one location. */
typedef struct {
    Key key;
    uint64_t samples, rises, falls;
    long double least, most, levels, growth;
} LocalReading;

typedef struct {
    Table firsts; /* metric -> the place of its first series + 1 */
    VEC(Series) series;
    KEYED(LocalReading) readings;
} CountersState;

typedef struct {
    Key key;
    uint64_t samples, rises, falls;
    long double least, most;
    Sum levels, growth; /* in two's complement */
} Reading;

typedef struct {
    Indices of_member; /* the counter that a member adds to: the first member of its name */
    KEYED(Reading) readings;
} Counters;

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

/* Such values are running totals, whatever interval their timing says they are valid for. */
static bool accumulates(uint64_t mode)
{
    return (mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ACCUMULATED;
}

static Series *find_series(CountersState *state, const Stretch *stretch, uint64_t metric,
                           const Def *class)
{
    const Counters *counters = stretch->result;
    size_t place = table_get(&state->firsts, (Key){metric, 0});
    if (place)
        return &state->series.at[place - 1];
    place = state->series.count;
    table_set(&state->firsts, (Key){metric, 0}, place + 1);
    for (size_t i = CLASS_MEMBERS; i < class->count; i++) {
        vec_push(&state->series,
                 {0, counters->of_member.at[class->words[i]],
                  class->words[CLASS_OCCURRENCE] != OTF2_METRIC_ASYNCHRONOUS, false});
    }
    return state->series.at + place;
}

static long double decode_value(uint64_t type, uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    if (type == OTF2_TYPE_DOUBLE)
        return real;
    return type == OTF2_TYPE_INT64 ? (long double)(int64_t)bits : (long double)bits;
}

static void add_value(CountersState *state, Series *series, uint32_t running, long double value)
{
    LocalReading *reading =
        keyed_row(&state->readings, {series->counter, series->synchronous ? running : OUTSIDE});
    if (!reading->samples++)
        reading->least = reading->most = value;
    reading->least = MIN(reading->least, value);
    reading->most = MAX(reading->most, value);
    reading->levels += value;
    long double growth = series->started ? value - series->previous : 0;
    reading->rises += growth > 0;
    reading->falls += growth < 0;
    reading->growth += MAX(growth, 0);
    series->previous = value;
    series->started = true;
}

static void add_sample(CountersState *state, const Stretch *stretch, const Move *move)
{
    const uint64_t *fields = move_fields(stretch, move), *values = fields + METRIC_VALUES;
    const Def *class = defs_metric_class(stretch->view->defs, fields[METRIC_REF]);
    if (!class)
        return;
    size_t count = event_field_count(stretch->batch, &stretch->batch->events.at[move->event]) / 2;
    Series *series = find_series(state, stretch, fields[METRIC_REF], class);
    for (size_t i = 0; i < MIN(count, class->count - CLASS_MEMBERS); i++) {
        long double value = decode_value(values[2 * i], values[2 * i + 1]);
        if (isfinite(value))
            add_value(state, &series[i], move->running, value);
    }
}

static void feed(void *state, const Stretch *stretch)
{
    stretch_each (move, stretch)
        if (move->kind == EV_METRIC)
            add_sample(state, stretch, move);
}

static Sum to_fixed(long double sum)
{
    return (Sum)(__int128)(CLAMP(sum, -LARGEST_SUM, LARGEST_SUM) / FIXED_UNIT);
}

static long double from_fixed(Sum sum)
{
    return (long double)(__int128)sum * FIXED_UNIT;
}

static void add_reading(Reading *total, const Reading *part)
{
    total->least = total->samples ? MIN(total->least, part->least) : part->least;
    total->most = total->samples ? MAX(total->most, part->most) : part->most;
    total->samples += part->samples;
    total->rises += part->rises;
    total->falls += part->falls;
    total->levels += part->levels;
    total->growth += part->growth;
}

static void visit_counters_state(Visitor *visitor, void *data)
{
    CountersState *state = data;
    table_visit(visitor, &state->firsts);
    visit_vec(visitor, &state->series);
    keyed_visit(visitor, &state->readings);
}

static void flush(void *result, void *data, const Stretch *stretch G_GNUC_UNUSED)
{
    CountersState *state = data;
    vec_each (local, &state->readings.rows) {
        /* Adding zero removes the sign of a negative zero. */
        Reading part = {local->key,
                        local->samples,
                        local->rises,
                        local->falls,
                        local->least + 0,
                        local->most + 0,
                        to_fixed(local->levels),
                        to_fixed(local->growth)};
        add_reading(keyed_row(&((Counters *)result)->readings, part.key), &part);
    }
    state_clear(state, sizeof *state, visit_counters_state);
}

static void finish(void *result)
{
    keyed_sort(&((Counters *)result)->readings);
}

static void visit_counters(Visitor *visitor, void *result)
{
    Counters *counters = result;
    visit_vec(visitor, &counters->of_member);
    keyed_visit(visitor, &counters->readings);
}

const Consumer counters_consumer = {
    .result_size = sizeof(Counters),
    .state_size = sizeof(CountersState),
    .visit_result = visit_counters,
    .visit_state = visit_counters_state,
    .applies = applies,
    .begin = begin,
    .feed = feed,
    .flush = flush,
    .finish = finish,
};

/* A value in the counter's unit: in full if it is a whole number, else to four digits. */
static Shown show_value(const Def *member, long double raw)
{
    long double base = member->words[MEMBER_BASE] == OTF2_BASE_BINARY ? 2 : 10;
    long double value = raw * powl(base, (int64_t)member->words[MEMBER_EXPONENT]);
    if (value >= 0 && value < 0x1p63L && (value >= 1000 || value == floorl(value)))
        return show_count((uint64_t)llroundl(value));
    Shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%.4Lg", value);
    return shown;
}

static Shown show_level(const Def *member, const Reading *reading)
{
    return show_value(member, from_fixed(reading->levels) / reading->samples);
}

typedef struct {
    const View *view;
    const Profile *profile;
    Grid *totals, *levels;
    GString *details;
} Sheet;

static void append_regions(const Sheet *sheet, const Reading *first, const Reading *end,
                           const Reading *total, bool counts)
{
    const Def *member = defs_at(sheet->view->defs, SPACE_MEMBER, first->key.a);
    auto_vec Ranking ranking = {0};
    for (const Reading *row = first; row < end; row++)
        if (!counts || row->growth)
            vec_push(&ranking, {counts ? row->growth : row->samples, (uint64_t)(row - first)});
    ranking_sort(&ranking);
    g_autoptr(Grid) grid = counts ? grid_new("<region", "exclusive", "share", "per second")
                                  : grid_new("<region", "samples", "least", "mean", "most");
    vec_each (ranked, &ranking) {
        const Reading *row = first + ranked->index;
        const Cost *cost = &sheet->profile->costs.at[row->key.b];
        long double seconds = (long double)cost->exclusive.sum / sheet->view->defs->resolution;
        if (counts)
            grid_row(grid, cost->routine->name, show_value(member, from_fixed(row->growth)).text,
                     show_percent(row->growth, total->growth).text,
                     seconds > 0 ? show_value(member, from_fixed(row->growth) / seconds).text
                                 : "-");
        else
            grid_row(grid, cost->routine->name, show_count(row->samples).text,
                     show_value(member, row->least).text, show_level(member, row).text,
                     show_value(member, row->most).text);
    }
    g_autofree char *name = short_name(defs_name(sheet->view->defs, SPACE_MEMBER, first->key.a));
    g_autofree char *heading = g_strdup_printf("%s by region", name);
    grid_append_section(grid, sheet->details, heading);
}

static void add_counter(const Sheet *sheet, const Reading *first, const Reading *end)
{
    const Defs *defs = sheet->view->defs;
    const Def *member = defs_at(defs, SPACE_MEMBER, first->key.a);
    const char *name = defs_string(defs, member->words[DEF_NAME]);
    const char *unit = defs_string(defs, member->words[MEMBER_UNIT]);
    Reading total = {0};
    for (const Reading *row = first; row < end; row++)
        add_reading(&total, row);
    /* Score-P declares whatever PAPI reads as accumulated, power and temperature too. */
    bool counts =
        accumulates(member->words[MEMBER_MODE]) && total.falls * RISES_PER_FALL < total.rises;
    if (counts)
        grid_row(sheet->totals, name, unit, show_count(total.samples).text,
                 show_value(member, from_fixed(total.growth)).text,
                 show_value(member, total.most).text);
    else
        grid_row(sheet->levels, name, unit, show_count(total.samples).text,
                 show_value(member, total.least).text, show_level(member, &total).text,
                 show_value(member, total.most).text);
    if (end[-1].key.b != OUTSIDE)
        append_regions(sheet, first, end, &total, counts);
}

static bool render(const Target *target, GString *text, GError **error)
{
    const Counters *counters = pass_result(target->view, &counters_consumer, error);
    const Profile *profile = counters ? view_profile(target->view, error) : NULL;
    if (!profile)
        return false;
    g_autoptr(Grid) totals = grid_new("<counter", "<unit", "samples", "total", "highest");
    g_autoptr(Grid) levels = grid_new("<level", "<unit", "samples", "least", "mean", "most");
    g_autoptr(GString) details = g_string_new(NULL);
    Sheet sheet = {target->view, profile, totals, levels, details};
    const Reading *rows = counters->readings.rows.at;
    for (size_t first = 0, end; first < counters->readings.rows.count; first = end) {
        end = vec_bisect(&counters->readings.rows, row, row->key.a <= rows[first].key.a);
        add_counter(&sheet, rows + first, rows + end);
    }
    if (!counters->readings.rows.count)
        report_say(text, "This view has no metric samples.");
    grid_append(totals, text);
    size_t length = text->len;
    grid_append(levels, text);
    if (length && text->len > length)
        g_string_insert_c(text, (gssize)length, '\n');
    g_string_append(text, details->str);
    return true;
}

const FileClass counters_report = {
    .name = "counters.txt",
    .summary = "hardware counters and other metrics, in all and by region",
    .applies = applies,
    .render = render,
};
