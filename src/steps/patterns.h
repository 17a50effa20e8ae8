/* Choosing regions and locations by name and by what they are. */
#pragma once

#include "engine/step.h"

typedef struct {
    uint8_t key;
    int value; /* of a key that takes a word */
    char *text, *glob;
    GRegex *regex;
} Pattern;

/* Any of the patterns may match. */
typedef struct {
    VEC(Pattern) items;
    bool inverted;
} Patterns;

extern const ParamType regions_param;   /* Patterns */
extern const ParamType region_param;    /* Patterns, of one item */
extern const ParamType locations_param; /* Patterns */

/* Fills `chosen`, which is empty, with 0 or 1 for each region slot (see Event.slot). */
void regions_choose(const Patterns *patterns, const Defs *defs, Bytes *chosen);
/* Warns of each pattern that matches no region. */
void warn_unmatched(View *view, const Patterns *patterns);
/* As regions_choose, for each location. */
void locations_choose(const Patterns *patterns, const Defs *defs, Bytes *chosen);

/* Lists the regions whose slots are set in the view's notes, under e.g. "Drops 3 regions:". */
void note_regions(View *view, const char *verb, const Bytes *slots);
/* The same for any definitions of the view's input, of which `set` has one byte each. */
void note_definitions(View *view, const char *verb, Space space, const uint8_t *set);
