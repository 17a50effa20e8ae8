/* What the cursors of a view's chain have counted. */
#pragma once

#include "analysis/analysis.h"

/* One view of the chain. */
typedef struct {
    View *view;
    Tally total;
    Ref missing; /* the locations whose cursors the pass has not taken to their end */
} Stage;

typedef struct {
    VEC(Stage) stages;  /* the view itself, which has none missing, then its input, and so on */
    bool has_undefined; /* a source has met undefined references */
    bool has_unknown;   /* or records of unknown kind */
    Table counted;      /* until it is finished: the pairs of a stage and its location */
} Tallies;

extern const Analysis tally_analysis;

static inline const Tallies *view_tallies(View *view, GError **error)
{
    return view_analysis(view, &tally_analysis, error);
}
