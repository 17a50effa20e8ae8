/* Whether a change has left half of something: what no single location can tell. */
#pragma once

#include "trace/cursor.h"

/* Is it a record of a message, request, collective, or of a scope other than a call? */
static inline bool event_has_partner(const Event *event)
{
    return event_kinds[event->kind].role != ROLE_NONE;
}

/* Sets `complaint` if `after` has more halves of a sort than `before`, of the same locations. */
bool audit_whole(View *before, View *after, char **complaint, GError **error);
