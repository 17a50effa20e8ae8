#include "reports/profile/operations.h"

void movement_add(Movements *total, Key key, const Movement *part)
{
    Movement *sum = keyed_row(total, key);
    sum->count += part->count;
    sum->bytes += part->bytes;
    sum->ticks += part->ticks;
}

void movements_add(Movements *total, const Movements *part)
{
    vec_each (row, &part->rows)
        movement_add(total, row->key, row);
}

Ranking movements_rank(const Movements *movements)
{
    Ranking ranking = {0};
    for (size_t i = 0; i < movements->rows.count; i++)
        vec_push(&ranking, {movements->rows.at[i].ticks, i});
    ranking_sort(&ranking);
    return ranking;
}

MovementCells movement_cells(const View *view, const Movement *movement)
{
    MovementCells cells = {show_count(movement->count), {"-"}, {"-"}, {"-"}, {"-"}};
    double bytes = (double)movement->bytes, ticks = (double)movement->ticks;
    if (movement->bytes) {
        cells.bytes = show_bytes(bytes);
        cells.mean = show_bytes(bytes / (double)movement->count);
    }
    if (movement->ticks)
        cells.time = show_ticks(view, ticks);
    if (movement->bytes && movement->ticks) {
        cells.bandwidth = show_bytes(bytes * (double)view->defs->resolution / ticks);
        g_strlcat(cells.bandwidth.text, "/s", sizeof cells.bandwidth.text);
    }
    return cells;
}

/* OTF2 writes a size that is not known as all ones. */
static uint64_t known(uint64_t bytes)
{
    return bytes == UINT64_MAX ? 0 : bytes;
}

void pending_begin(Pending *pending, Movements *totals, Key id, Key key, uint64_t time,
                   uint64_t bytes)
{
    Movement *row = keyed_row(totals, key);
    row->count++;
    row->bytes += known(bytes);
    /* One completion may end several operations, whose time counts from the first. */
    if (!table_set(&pending->rows, id, (uint64_t)(row - totals->rows.at) + 1))
        table_set(&pending->starts, id, time);
    table_set(&pending->bytes, id, known(bytes));
}

void pending_end(Pending *pending, Movements *totals, Key id, uint64_t time, const uint64_t *bytes)
{
    uint64_t place = table_set(&pending->rows, id, 0);
    if (!place)
        return;
    Movement *row = &totals->rows.at[place - 1];
    uint64_t asked = table_set(&pending->bytes, id, 0);
    row->ticks += time - table_set(&pending->starts, id, 0);
    if (bytes)
        row->bytes = row->bytes - asked + known(*bytes);
}

void pending_visit(Visitor *visitor, Pending *pending)
{
    table_visit(visitor, &pending->rows);
    table_visit(visitor, &pending->starts);
    table_visit(visitor, &pending->bytes);
}

void pending_clear(Pending *pending)
{
    pending_visit(&(Visitor){.mode = VISIT_FREE}, pending);
    *pending = (Pending){0};
}
