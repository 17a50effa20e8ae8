#include "analysis/power_curve.h"

/* The state of a knot's piece at a later time. */
static PowerKnot advance(PowerKnot knot, uint64_t time)
{
    double ticks = (double)(time - knot.time), watts = knot.watts + knot.slope * ticks;
    return (PowerKnot){time, watts, knot.slope, knot.energy + (knot.watts + watts) / 2 * ticks};
}

/* `passed` knots lie no later than `time`. */
static PowerKnot state_at(const PowerCurve *curve, size_t passed, uint64_t time)
{
    return passed ? advance(curve->at[passed - 1], time) : (PowerKnot){.time = time};
}

static void add_knot(PowerCurve *curve, uint64_t time, double watts, double slope)
{
    PowerKnot before = state_at(curve, curve->count, time);
    if (before.watts == watts && before.slope == slope)
        return;
    curve->count -= curve->count && vec_last(curve)->time == time;
    vec_push(curve, {time, watts, slope, before.energy});
}

void power_append(PowerCurve *curve, TimeSpan piece, double first_watts, double last_watts)
{
    add_knot(curve, piece.from, first_watts,
             (last_watts - first_watts) / (double)(piece.to - piece.from));
    add_knot(curve, piece.to, 0, 0);
}

/* For a product, `b` must have no slopes. */
static PowerCurve combine(const PowerCurve *a, const PowerCurve *b, bool multiplies)
{
    PowerCurve both = {0};
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        uint64_t time = MIN(i < a->count ? a->at[i].time : UINT64_MAX,
                            j < b->count ? b->at[j].time : UINT64_MAX);
        i += i < a->count && a->at[i].time == time;
        j += j < b->count && b->at[j].time == time;
        PowerKnot x = state_at(a, i, time), y = state_at(b, j, time);
        if (multiplies)
            add_knot(&both, time, x.watts * y.watts, x.slope * y.watts);
        else
            add_knot(&both, time, x.watts + y.watts, x.slope + y.slope);
    }
    return both;
}

PowerCurve power_sum(PowerCurve *curves, size_t count)
{
    PowerCurve sum = {0};
    if (count == 1) {
        sum = *curves;
        *curves = (PowerCurve){0};
    } else if (count) {
        auto_vec PowerCurve low = power_sum(curves, count / 2);
        auto_vec PowerCurve high = power_sum(curves + count / 2, count - count / 2);
        sum = combine(&low, &high, false);
    }
    return sum;
}

PowerCurve power_share(const PowerCurve *curve, const TimeSpans *spans)
{
    auto_vec VEC(struct {
        uint64_t time;
        int64_t change;
    }) edges = {0};
    vec_each (span, spans) {
        vec_push(&edges, {span->from, 1});
        vec_push(&edges, {span->to, -1});
    }
    vec_sort(&edges, compare_words);
    auto_vec PowerCurve shares = {0};
    int64_t open = 0;
    vec_each (edge, &edges) {
        open += edge->change;
        if (edge == vec_last(&edges) || edge[1].time != edge->time)
            add_knot(&shares, edge->time, open ? 1.0 / (double)open : 0, 0);
    }
    return combine(curve, &shares, true);
}

static double energy_until(const PowerCurve *curve, uint64_t time)
{
    return state_at(curve, vec_bisect(curve, knot, knot->time <= time), time).energy;
}

double power_energy(const PowerCurve *curve, uint64_t from, uint64_t to)
{
    return from < to ? energy_until(curve, to) - energy_until(curve, from) : 0;
}
