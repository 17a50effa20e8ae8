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

typedef struct {
    const char *name;
    PagePartFunc *write;
    bool shrinks;
} PagePart;

/*
 * Appends a <script> element for each part, with the id PREFIX NAME "-data". They are as fine as
 * the room allows, and exceed it if the coarsest do. `parts` ends with a zeroed one.
 */
bool data_embed(View *view, const char *prefix, const PagePart *parts, size_t room, GString *text,
                GError **error);

/*
 * Outside a mount, a page cannot load the window that a finding leads to. So it holds those that
 * its own timeline is too coarse for. The view's findings and raster must have been made.
 */
size_t findings_count_windows(View *view);
bool findings_embed_windows(View *view, size_t room, GString *text, GError **error);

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
