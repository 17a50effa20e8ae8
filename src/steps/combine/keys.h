/*
 * The columns of a CSV file that tell its series apart, as opposed to those that hold values.
 * Some are known by their names. Any other is a key if its values take turns as devices do.
 */
#pragma once

#include "csv/sheet.h"

typedef struct {
    int64_t time;
    uint32_t row;   /* in the order of the file */
    uint32_t group; /* rows of one host that agree in all keys */
} TimedRow;

typedef VEC(TimedRow) TimedRows;

typedef struct {
    Words columns;
    Words identities; /* columns that name a device, but are not needed as keys */
    Bytes unused;     /* by column: it is no key, but holds no measurements either */
    TimedRows rows;   /* in the order of the file */
} Keys;

/* Fills zeroed keys. It reads each row's time. */
bool keys_find(Keys *keys, Sheet *sheet, GError **error);
void keys_clear(Keys *keys);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Keys, keys_clear)

/* Is it none of the keys, the time or the host, and in use? */
bool keys_leave_value(const Keys *keys, const Header *header, size_t column);
