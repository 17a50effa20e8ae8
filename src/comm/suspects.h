/* Problems that might be worth mending, each with the change that would mend it. */
#pragma once

#include "comm/findings.h"

typedef struct {
    Finding finding; /* without its gains and its place */
    WhatIf remedy;   /* without pointers; it refers to the members below */
    Indices routines;
    Bytes locations;
    LocatedStretches stretches;
} Suspect;

typedef VEC(Suspect) Suspects;

/* Adds the network, and a few of each other kind that have cost more than `least` ticks. */
bool suspects_find(Suspects *suspects, View *view, double least, GError **error);
void suspects_clear(Suspects *suspects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suspects, suspects_clear)

/* Valid as long as the suspect. */
WhatIf suspect_remedy(const Suspect *suspect);
