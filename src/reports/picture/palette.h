/* The colours of a view's routines: a hue for each kind of work, and shades for the costliest. */
#pragma once

#include "analysis/profile.h"

enum { MOST_COLOURS = 28 };

/* One of the most expensive routines, or all others that do the same kind of work. */
typedef struct {
    const char *name, *rgb;
    Sum ticks;
    uint32_t routine; /* OUTSIDE if it stands for several */
} Colour;

typedef struct {
    VEC(Colour) colours;       /* the first is for no work, and is not drawn */
    Bytes colour_of;           /* by routine */
    uint8_t others[WORK_NONE]; /* the colour of minor routines */
} Palette;

/* Lives as long as the view. */
const Palette *view_palette(View *view, GError **error);

/* For the routines that have no colour of their own. */
Colour palette_others(Work work);
