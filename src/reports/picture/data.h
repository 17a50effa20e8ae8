/*
 * The data of index.html, as JSON; page/types.d.ts describes it. The page holds that of its own
 * view, and loads that of a window from the window's folder report/page/.
 */
#pragma once

#include "reports/picture/raster.h"

/* Each step in `coarseness` makes the data about half as large. */
enum { COARSEST = 7 };

typedef struct {
    View *view;
    GString *text;
    unsigned coarseness;
    Bytes is_named; /* by routine: the data refers to it */
} PageData;

typedef bool PagePartFunc(PageData *data, GError **error);

/* Each appends the members of an object. */
PagePartFunc data_timeline, data_tables, data_overlays, data_findings;

/* Appends the object, with the names of the routines that it refers to. */
bool data_append(View *view, PagePartFunc *part, unsigned coarseness, GString *text,
                 GError **error);

/* For those functions. A value gets a comma before it unless it is the first. */
void data_open(PageData *data, const char *key, char bracket); /* `key` may be NULL */
void data_close(PageData *data, char bracket);
void data_key(PageData *data, const char *key);
void data_count(PageData *data, uint64_t count);
void data_ref(PageData *data, Ref ref); /* null for NO_REF */
void data_real(PageData *data, double number, int digits);
void data_seconds(PageData *data, double ticks);
void data_text(PageData *data, const char *raw); /* plain, and shortened */
void data_routine(PageData *data, uint32_t routine);
