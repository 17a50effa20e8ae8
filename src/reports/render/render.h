/* The forms of a report for people; data.h has those for programs. Text from a trace stays text in
 * each. */
#pragma once

#include "reports/report.h"

void render_text(const Report *report, GString *text);

/* Parts of a page: all that text shows, and its pieces. */
void render_html(const Report *report, GString *text);
void render_html_sentences(const Sentences *sentences, const char *class, GString *text);
void render_html_facts(const Report *report, GString *text);
/* Gives the number of rows that `most_rows` has left out. */
size_t render_html_table(const Report *report, const ReportTable *table, size_t most_rows,
                         GString *text);

/* For people. */
char *spell_path(const Report *report, uint32_t path);
char *spell_rank(const Report *report, Ref rank);
/* Plain text of at most `width` columns. */
char *shorten(const char *raw, unsigned width);

/* Names that are shortened to one width, and stay apart. They must outlive it. */
typedef GHashTable ShortNames;
ShortNames *short_names_new(void);
void short_names_add(ShortNames *names, const char *raw, unsigned width);
char *short_names_spell(ShortNames *names, const char *raw, unsigned width);

/* A name that is short enough to stand in a sentence or a picture, and unlike the view's others. */
char *short_name(View *view, const char *raw);

#define MINOR_CALLS_NAME "(minor calls)"

/* The last region of a path of the report. */
static inline const char *path_region(const Report *report, uint32_t path)
{
    uint32_t routine = report->paths->all.at[path].routine;
    return path && routine == OUTSIDE ? MINOR_CALLS_NAME : report->routines->all.at[routine].name;
}
