/* Reading reports: their JSON for figures, and their text for sentences.
 *
 *     Json *waits = read_report(source, "time=1s../report/waits");
 *     assert_near(report_fact(waits, "waiting_s"), 30.02, 0.01);
 *     assert_near(report_sum(waits, "paths", "waiting_s", "rank=1", "region=MPI_Recv"), 9, 0.01);
 *     assert_text(report_rows(waits, "causes", "cause waiting_ns"), "late_sender 30\n");
 *
 * A source is a path or a trace in the notation. A key that ends in _ns reads the one that
 * ends in _s, in whole nanoseconds, which are the notation's ticks. A path reads as main/solve, and
 * null as "-" or NaN. A table or key that is not there fails the test. */
#pragma once

#include "process.h"
#include "test.h"

#include <json.h>

typedef struct json_object Json;

/* Strictly. */
Json *parse_json(const char *text);
Json *json_member(Json *object, const char *key);

/* Strictly, too. The rows, and the cells of each, end with NULL. */
char *const *const *parse_csv(const char *text);

/* `path` is without .json. */
Json *read_report(const char *source, const char *path);

/* Of a row, or of a report's "facts". */
double cell_number(Json *row, const char *key);
const char *cell_text(Json *row, const char *key);

#define report_fact(report, key) cell_number(json_member(report, "facts"), key)

/* A table's rows, ended by NULL: for (Json *const *row = report_table(...); *row; row++). */
Json *const *report_table(Json *report, const char *table);

/* The arguments that follow are conditions, "KEY=TEXT"; "" holds for every row. report_row()
 * requires that exactly one row meets them all. */
#define report_row(report, table, ...) report_row_where(report, table, WORDS(__VA_ARGS__))
#define report_sum(report, table, key, ...) report_sum_where(report, table, key, WORDS(__VA_ARGS__))

/* A line for each row, with the cells of these keys; both are parted by spaces. */
const char *report_rows(Json *report, const char *table, const char *keys);

/* A line for each of its "warnings", "summary" or "notes". */
const char *report_sentences(Json *report, const char *list);

/* A report as text, which must fit a terminal. The gaps between columns become `|`, and lines lose
 * their indentation. `path` has its extension. */
const char *report_text(const char *source, const char *path);

/* At most 100 columns of UTF-8, without control characters. */
void assert_fits_terminal(const char *text);

/* Requires these whole lines, one after the other. */
#define assert_lines(text, lines) assert_contains(format("\n%s", text), "\n" lines "\n")

#define assert_near(actual, expected, tolerance)                                                   \
    assert_near_at(__FILE__, __LINE__, #actual, actual, expected, tolerance)

/* For the macros. */
Json *report_row_where(Json *report, const char *table, const char *const *conditions);
double report_sum_where(Json *report, const char *table, const char *key,
                        const char *const *conditions);
void assert_near_at(const char *file, int line, const char *what, double actual, double expected,
                    double tolerance);
