#include "plugin/audit.h"

#include "base/text.h"
#include "comm/model.h"
#include "faults/nesting.h"

typedef enum { MESSAGES, REQUESTS, COLLECTIVES, SCOPES, SORTS } Sort;

static const char *const sort_names[SORTS] = {
    "a send without its receive, or a receive without its send",
    "a request, transfer or collective with only one of its two records",
    "a collective that some of its members take no part in",
    "a fork, team, lock, handle, thread or program with only one of its two records",
};

/* Also the halves that are no fault: a plugin must not add to them. */
static bool count_halves(View *view, uint64_t *halves, GError **error)
{
    const CommModel *model =
        view_analyse(view, ANALYSES(&nesting_analysis, &comm_analysis), NULL, error)
            ? view_comm(view, error)
            : NULL;
    if (!model)
        return false;
    for (Ref location = 0; location < model->locations.count; location++) {
        for (PointRef ref = {location, 0}; ref.index < comm_count(model, location); ref.index++) {
            halves[MESSAGES] += comm_lacks_other_end(model, comm_at(model, ref));
            halves[REQUESTS] += point_lacks_mate(comm_at(model, ref));
        }
    }
    halves[COLLECTIVES] = model->totals.partial_collectives;
    halves[SCOPES] = view_nesting(view, NULL)->unpaired_scopes;
    return true;
}

bool audit_whole(View *before, View *after, char **complaint, GError **error)
{
    uint64_t had[SORTS] = {0}, has[SORTS] = {0};
    if (!count_halves(before, had, error) || !count_halves(after, has, error))
        return false;
    for (Sort sort = 0; !*complaint && sort < SORTS; sort++)
        if (has[sort] > had[sort])
            *complaint = g_strdup_printf("it leaves %s, %s time%s", sort_names[sort],
                                         show_count(has[sort] - had[sort]).text,
                                         plural(has[sort] - had[sort]));
    return true;
}
