#include "steps/combine/turns.h"

static int compare_rows(const void *a, const void *b)
{
    const TimedRow *x = a, *y = b;
    if (x->group != y->group)
        return ORDER(x->group, y->group);
    return x->time != y->time ? ORDER(x->time, y->time) : ORDER(x->row, y->row);
}

void turns_sort(TimedRows *rows)
{
    vec_sort(rows, compare_rows);
}

void turns_split(TimedRows *rows, const Indices *labels)
{
    g_auto(Table) groups = {0};
    vec_each (row, rows) {
        Key key = {row->group, labels->at[row->row]};
        if (!table_get(&groups, key))
            table_set(&groups, key, groups.count + 1);
        row->group = (uint32_t)table_get(&groups, key);
    }
    turns_sort(rows);
}

size_t turns_changes(const TimedRows *rows, const Indices *labels)
{
    size_t changes = 0;
    for (size_t i = 1; i < rows->count; i++)
        changes += rows->at[i].group == rows->at[i - 1].group &&
                   labels->at[rows->at[i].row] != labels->at[rows->at[i - 1].row];
    return changes;
}

static size_t group_end(const TimedRows *rows, size_t first)
{
    return vec_bisect(rows, row, row->group <= rows->at[first].group);
}

static uint64_t gap_before(const TimedRows *rows, size_t index)
{
    return (uint64_t)rows->at[index].time - (uint64_t)rows->at[index - 1].time;
}

static bool fill_moments(const TimedRows *rows, const Indices *labels, bool exactly)
{
    size_t grid = 0, moment = 0;
    for (size_t first = 0, end; first < rows->count; first = end) {
        g_auto(Table) latest = {0}; /* a label -> the last moment that had it */
        end = group_end(rows, first);
        uint64_t length =
            exactly ? 0 : moment_length(rows->at[first].time, rows->at[end - 1].time, end - first);
        size_t earlier = moment;
        for (size_t i = first; i < end; i++) {
            moment += i == first || gap_before(rows, i) > length;
            if (table_set(&latest, (Key){labels->at[rows->at[i].row], 0}, moment) == moment ||
                (grid + (moment - earlier) * latest.count) / 2 > rows->count)
                return false;
        }
        grid += (moment - earlier) * latest.count;
    }
    return moment > 1 && moment < rows->count && grid - grid / 10 <= rows->count;
}

bool turns_fill_moments(const TimedRows *rows, const Indices *labels)
{
    return fill_moments(rows, labels, true) || fill_moments(rows, labels, false);
}

/* Sums over the groups: their length, and how much of that passes at their usual rate. */
typedef struct {
    double length, steady;
} Pace;

static Pace measure_pace(const TimedRows *rows)
{
    Pace pace = {0};
    auto_vec Words gaps = {0};
    for (size_t first = 0, end; first < rows->count; first = end) {
        end = group_end(rows, first);
        gaps.count = 0;
        for (size_t i = first + 1; i < end; i++)
            vec_push(&gaps, gap_before(rows, i));
        vec_sort(&gaps, compare_words);
        vec_each (gap, &gaps) {
            uint64_t usual = gaps.at[(gaps.count - 1) / 2];
            pace.length += (double)*gap;
            pace.steady += MAX(*gap, usual) - MIN(*gap, usual) <= usual / 4 ? (double)*gap : 0;
        }
    }
    return pace;
}

bool turns_run_side_by_side(const TimedRows *rows, const Indices *labels)
{
    auto_vec TimedRows apart = {0};
    vec_append(&apart, rows->at, rows->count);
    turns_split(&apart, labels);
    /* A value that recurs once by chance has a steady rate too. */
    if (!apart.count || vec_last(&apart)->group > rows->count / 2)
        return false;
    Pace own = measure_pace(&apart);
    return own.steady > 0.75 * own.length && own.steady > 1.25 * measure_pace(rows).length;
}
