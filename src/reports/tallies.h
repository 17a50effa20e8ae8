/* What the cursors of a view's chain have counted. It is the result of tally_consumer. */
#pragma once

#include "reports/pass.h"

/* One view of the chain. */
typedef struct {
    View *view;
    Tally total;
    Bytes counted; /* by location: has the pass taken its cursor to the end? */
    Ref missing;   /* the locations of which that is not so */
} Stage;

typedef struct {
    VEC(Stage) stages; /* the view itself, which has none missing, then its input, and so on */
    bool mended;       /* a source has met undefined references */
} Tallies;

static inline const Tallies *view_tallies(View *view, GError **error)
{
    return pass_result(view, &tally_consumer, error);
}
