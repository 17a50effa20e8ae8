/*
 * Numbers and dates as people and spreadsheets write them.
 *
 * Some cannot be read on their own, such as 1,234 and 01/02/2024. So a cell is first scanned, which
 * tells what it gives away about its writer's conventions, and gets its value once those are known.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    CONVENTION_POINT = 1 << 0,
    CONVENTION_COMMA = 1 << 1,
    CONVENTION_DAY_FIRST = 1 << 2,
    CONVENTION_MONTH_FIRST = 1 << 3,
    NUMBER_CONVENTIONS = CONVENTION_POINT | CONVENTION_COMMA,
};

#define NANOSECONDS INT64_C(1000000000)

/* Empty, or a word such as N/A. */
bool cell_is_missing(const char *cell);

/* The digits of a cell that has no more, apart from the ".0" that data frames add; or else 0. */
size_t cell_whole_digits(const char *cell);

enum { MOST_DIGITS = 80 };

typedef struct {
    char digits[MOST_DIGITS];
    int count, exponent; /* the value is those digits times ten to the exponent */
    bool negative;
    unsigned shows;   /* the convention that it gives away, if any */
    unsigned assumes; /* the convention under which that is its value, if it depends on one */
    const char *unit; /* the rest of the cell; may be empty */
} Number;

bool number_scan(const char *cell, Number *number);
/* Makes the value right for a writer with these conventions. False if they do not settle it. */
bool number_settle(Number *number, unsigned conventions);
double number_value(const Number *number);
/* The value times `factor`, without any rounding but that to a whole number. False if too large. */
bool number_times(const Number *number, int64_t factor, int64_t *product);

typedef struct {
    int year, month, day; /* all 0 for a time of day alone */
    int64_t time;         /* nanoseconds since midnight */
    int offset;           /* seconds ahead of UTC */
    bool zoned;
    unsigned shows;
    bool may_swap; /* day and month */
} Date;

bool date_scan(const char *cell, Date *date);
/* In nanoseconds of Unix time, or from midnight if there is no day. The error follows the cell. */
bool date_value(Date date, unsigned conventions, GTimeZone *zone, int64_t *time, GError **error);
