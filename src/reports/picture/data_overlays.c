/* What the page lays over its rows. It is that of the uncut view, clipped to this one. */
#include "comm/critical_path.h"
#include "reports/picture/data.h"
#include "reports/picture/picture.h"

enum { MOST_MESSAGES = 2000, MOST_WAITS = 4000, MOST_INTERVALS = 2000 };

typedef struct {
    PageData *data;
    const Raster *raster;
    const Scope *scope;
    const WaitStates *states;
    size_t columns;
} Overlay;

static Ref row_of(const Overlay *overlay, Ref uncut_location)
{
    Ref location = uncut_location == NO_REF ? NO_REF : overlay->scope->locations.at[uncut_location];
    return location == NO_REF ? NO_REF : overlay->raster->row_of.at[location];
}

/* It may lie before the view. */
static void put_time(const Overlay *overlay, uint64_t time)
{
    uint64_t start = overlay->raster->start;
    data_real(overlay->data, time < start ? -(double)(start - time) : (double)(time - start), 17);
}

static double column_of(const Overlay *overlay, uint64_t time)
{
    const Raster *raster = overlay->raster;
    return (double)MIN(time - MIN(time, raster->start), raster->length) * (double)overlay->columns /
           (double)MAX(raster->length, 1);
}

/* Adds to each column the part of it that a span covers. */
static void cover(const Overlay *overlay, float *columns, TimeSpan span)
{
    double from = column_of(overlay, span.from), to = column_of(overlay, span.to);
    for (size_t x = (size_t)from; x < overlay->columns && (double)x < to; x++)
        columns[x] += (float)(MIN(to, (double)x + 1) - MAX(from, (double)x));
}

/* Of too many, every second, fourth or eighth one is kept, and so on. */
static void put_messages(const Overlay *overlay)
{
    const CommModel *model = overlay->states->model;
    PageData *data = overlay->data;
    auto_vec VEC(PointRef) sends = {0};
    uint64_t count = 0, every = 1;
    for (Ref location = 0; location < model->locations.count; location++) {
        const Scope own = scope_at(overlay->scope, location);
        if (row_of(overlay, location) == NO_REF)
            continue;
        comm_each_in (ref, model, location, &own) {
            const SyncPoint *point = comm_at(model, ref);
            if (!point_sends(point) && !point_receives(point))
                continue;
            if (!scope_has(&own, point->time) || row_of(overlay, point->partner.location) == NO_REF)
                continue;
            /* A receive stands for its message only where the send is not in the view. */
            if (point_receives(point) && comm_at(model, point->partner)->time >= own.from)
                continue;
            if (count++ % every == 0)
                vec_push(&sends, point_sends(point) ? ref : point->partner);
            if (sends.count > (size_t)MOST_MESSAGES >> data->coarseness) {
                sends.count = (sends.count + 1) / 2;
                for (size_t i = 0; i < sends.count; i++)
                    sends.at[i] = sends.at[2 * i];
                every *= 2;
            }
        }
    }
    data_key(data, "messageCount");
    data_count(data, count);
    data_open(data, "messages", '[');
    vec_each (ref, &sends) {
        const SyncPoint *send = comm_at(model, *ref);
        data_open(data, NULL, '[');
        data_count(data, row_of(overlay, ref->location));
        put_time(overlay, send->time);
        data_count(data, row_of(overlay, send->partner.location));
        put_time(overlay, comm_at(model, send->partner)->time);
        data_count(data, send->bytes);
        data_close(data, ']');
    }
    data_close(data, ']');
}

static void put_wait(const Overlay *overlay, Ref row, const WaitState *state)
{
    PageData *data = overlay->data;
    data_open(data, NULL, '[');
    data_count(data, row);
    put_time(overlay, state->from);
    put_time(overlay, state->to);
    data_text(data, wait_causes[state->cause].name);
    data_ref(data, scope_rank(overlay->scope, data->view, state->source));
    data_close(data, ']');
}

/* Each column's share of waiting as a digit, and the waits that are wide enough to point at. */
static void put_waits(const Overlay *overlay)
{
    const Raster *raster = overlay->raster;
    const WaitStates *states = overlay->states;
    PageData *data = overlay->data;
    g_autofree float *shares = g_new0(float, raster->rows.count * overlay->columns + 1);
    size_t room = raster->per_row == 1 ? MOST_WAITS >> data->coarseness : 0;
    uint64_t least = raster->length / MIN(RASTER_WIDTH, 4 * room / MAX(raster->rows.count, 1) + 1);
    data_open(data, "waits", '[');
    for (Ref location = 0; location < states->locations.count; location++) {
        const Scope own = scope_at(overlay->scope, location);
        const WaitState *all = wait_states_of(states, location);
        Ref row = row_of(overlay, location);
        for (size_t i = wait_states_seek(states, location, own.from);
             row != NO_REF && i < wait_state_count(states, location) && all[i].from < own.to; i++) {
            if (all[i].kind != STATE_WAITING)
                continue;
            scope_each_part (span, &own, all[i].from, all[i].to)
                cover(overlay, shares + row * overlay->columns, span);
            if (room && scope_clip(&own, all[i].from, all[i].to) > least) {
                put_wait(overlay, row, &all[i]);
                room--;
            }
        }
    }
    data_close(data, ']');
    data_open(data, "waiting", '[');
    for (size_t row = 0; row < raster->rows.count; row++) {
        g_string_append(data->text, row ? ",\"" : "\"");
        for (size_t x = 0; x < overlay->columns; x++) {
            float share =
                shares[row * overlay->columns + x] / (float)MAX(raster->rows.at[row].callers, 1);
            g_string_append_c(data->text, (char)('0' + lrintf(MIN(share, 1) * 9)));
        }
        g_string_append_c(data->text, '"');
    }
    data_close(data, ']');
}

static void put_interval(const Overlay *overlay, Ref row, uint64_t from, uint64_t to)
{
    data_open(overlay->data, NULL, '[');
    data_ref(overlay->data, row);
    put_time(overlay, from);
    put_time(overlay, to);
    data_close(overlay->data, ']');
}

/* Where it changes rows too often to draw, each column has the row with most of it. */
static void put_critical_columns(const Overlay *overlay, const CriticalPath *path, size_t first,
                                 size_t end)
{
    const Raster *raster = overlay->raster;
    size_t columns = overlay->columns;
    g_autofree float *shares = g_new0(float, raster->rows.count *columns + 1);
    for (size_t i = first; i < end; i++) {
        CriticalInterval interval = critical_interval(path, i);
        Ref row = row_of(overlay, interval.location);
        if (row != NO_REF)
            cover(overlay, shares + row * columns, (TimeSpan){interval.from, interval.to});
    }
    for (size_t x = 0; x < columns; x++) {
        Ref best = NO_REF;
        for (Ref row = 0; row < raster->rows.count; row++)
            if (shares[row * columns + x] > (best == NO_REF ? 0 : shares[best * columns + x]))
                best = row;
        put_interval(overlay, best, raster->start + (uint64_t)((Sum)raster->length * x / columns),
                     raster->start + (uint64_t)((Sum)raster->length * (x + 1) / columns));
    }
}

static void put_critical_path(const Overlay *overlay, const CriticalPath *path)
{
    /* They are kept from the latest to the earliest. */
    const struct {
        const CriticalInterval *at;
        size_t count;
    } all = {(const CriticalInterval *)path->intervals.tail.at, critical_count(path)};
    size_t first = all.count - vec_bisect(&all, each, each->to > overlay->scope->from);
    size_t end = all.count - vec_bisect(&all, each, each->from >= overlay->scope->to);
    data_open(overlay->data, "critical", '[');
    if (end > first + (MOST_INTERVALS >> overlay->data->coarseness)) {
        put_critical_columns(overlay, path, first, end);
    } else {
        for (size_t i = first; i < end; i++) {
            CriticalInterval interval = critical_interval(path, i);
            put_interval(overlay, row_of(overlay, interval.location), interval.from, interval.to);
        }
    }
    data_close(overlay->data, ']');
}

bool data_overlays(PageData *data, GError **error)
{
    View *view = data->view;
    const Scope *scope =
        picture_analyse(view, ANALYSES(NULL), error) ? view_scope(view, error) : NULL;
    const CriticalPath *path = scope ? scope_critical_path(scope, error) : NULL;
    if (!path)
        return false;
    Overlay overlay = {data, view_analysis(view, &raster_analysis, NULL), scope, path->states,
                       RASTER_WIDTH >> data->coarseness};
    put_messages(&overlay);
    put_critical_path(&overlay, path);
    put_waits(&overlay);
    return job_continues(error);
}
