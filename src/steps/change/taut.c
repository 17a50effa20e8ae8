/* The funnel algorithm: two hulls fan out from the last knot, and each new point narrows them. */
#include "steps/change/taut.h"

enum { BELOW = -1, ABOVE = 1 };

/* On which side of the line from `a` through `b` is `c`? */
static int side_of(const Knot *a, const Knot *b, const Knot *c)
{
    __int128 to_b = (__int128)(int64_t)(b->offset - a->offset) * (c->time - a->time);
    __int128 to_c = (__int128)(int64_t)(c->offset - a->offset) * (b->time - a->time);
    return ORDER(to_c, to_b);
}

static void hull_reset(Hull *hull)
{
    hull->points.count = hull->head = 0;
}

/* `outside` is the side of the string on which the points of `own` lie. */
static void add_point(Taut *taut, Hull *own, Hull *other, int outside, Knot point)
{
    while (own->points.count > own->head) {
        const Knot *last = vec_last(&own->points);
        const Knot *before = own->points.count - own->head > 1 ? last - 1 : vec_last(&taut->knots);
        if (side_of(before, last, &point) == outside)
            break;
        own->points.count--;
    }
    if (own->points.count == own->head) {
        hull_reset(own);
        while (other->head < other->points.count &&
               side_of(vec_last(&taut->knots), &other->points.at[other->head], &point) == -outside)
            vec_push(&taut->knots, other->points.at[other->head++]);
    }
    vec_push(&own->points, point);
}

static void settle_at(Taut *taut, Knot point)
{
    vec_push(&taut->knots, point);
    hull_reset(&taut->caps);
    hull_reset(&taut->floors);
}

void taut_cap(Taut *taut, Knot point)
{
    /* The string is free at its start, so it is level up to the lowest cap. */
    if (!taut->rises && (!taut->knots.count || point.offset <= taut->knots.at[0].offset)) {
        taut->knots.count = 0;
        settle_at(taut, point);
    } else {
        add_point(taut, &taut->caps, &taut->floors, ABOVE, point);
    }
}

void taut_floor(Taut *taut, Knot point)
{
    if (!taut->knots.count || point.offset <= taut->knots.at[0].offset)
        return;
    taut->rises = true;
    add_point(taut, &taut->floors, &taut->caps, BELOW, point);
    /* Between two events of one time, the string goes straight up. */
    if (vec_last(&taut->knots)->time == point.time)
        settle_at(taut, point);
}

void taut_finish(Taut *taut, uint64_t offset)
{
    for (size_t i = taut->floors.head; i < taut->floors.points.count; i++)
        vec_push(&taut->knots, taut->floors.points.at[i]);
    if (!taut->rises) {
        taut->knots.count = 0;
        vec_push(&taut->knots, {.offset = offset});
    }
}

void taut_clear(Taut *taut)
{
    vec_free(&taut->knots);
    vec_free(&taut->caps.points);
    vec_free(&taut->floors.points);
}
