/* Sums over locations, which 64 bits cannot always hold. */
#pragma once

#include "base/text.h"
#include "trace/view.h"

typedef unsigned __int128 Sum;

static inline Sum sum_nanoseconds(Sum ticks, Sum per_second)
{
    return (ticks * 1000000000 + per_second / 2) / per_second;
}

/* Plain digits, for programs. */
static inline Shown show_sum(Sum sum)
{
    Shown shown = {0};
    for (char *digit = shown.text; sum || digit == shown.text; sum /= 10)
        *digit++ = (char)('0' + sum % 10);
    g_strreverse(shown.text);
    return shown;
}

static inline Shown show_ticks(const View *view, double ticks)
{
    return show_seconds(ticks / (double)view->defs->resolution);
}
