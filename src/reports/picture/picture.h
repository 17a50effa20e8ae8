/* Pictures as <svg> elements, which stand alone or in a page and load nothing. */
#pragma once

#include "comm/volumes.h"
#include "engine/folder.h"
#include "reports/render/render.h"

/* Runs what a timeline needs in one pass with `others`, which ends with NULL. */
bool picture_analyse(View *view, const Analysis *const *others, GError **error);

enum { MOST_CELLS = 64 };

/* The messages between ranks, of which neighbours may share a cell. */
typedef struct {
    unsigned ranks, per_cell, cells;
    Volume *volumes; /* sender by sender; the caller frees them */
    Sum most;        /* bytes */
} Matrix;

Matrix matrix_make(View *view, const CommVolumes *messages, unsigned most_cells);

bool picture_append_timeline(View *view, GString *text, GError **error);
/* Appends nothing if there are no messages. */
void picture_append_matrix(View *view, const CommVolumes *messages, GString *text);

/* Opens an <svg> element of so many pixels, with a white ground. */
void svg_open(GString *text, unsigned width, unsigned height, const char *description);

typedef enum { ALIGN_START, ALIGN_MIDDLE, ALIGN_END } Align;

/* A line of text that is centred on `y`. It may hold text from the trace. */
void svg_text(GString *text, unsigned x, unsigned y, Align align, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

void svg_box(GString *text, unsigned x, unsigned y, unsigned width, unsigned height,
             const char *rgb);

extern const FileClass timeline_picture, index_page;
/* index.html with all its parts, however long they take. */
extern const FileClass standalone_page;

/* A page that was opened as a file cannot fetch, but it can load a script that calls this. */
#define PAGE_CALLBACK "froomfsLoaded"

/* What index.html loads from other views of the mount. */
extern const Folder page_folder;
