/*
 * From chains to views. Equal chains, and equal beginnings of chains, share their views. One that
 * nobody holds a reference to is kept while the budget allows, and else made again when it is
 * needed.
 */
#pragma once

#include "engine/chain.h"

typedef struct Views Views;

Views *views_new(Input *source);
void views_free(Views *views);

/* A new reference to the chain's view, which may not be defined yet. */
View *views_get(Views *views, const Chain *chain, GError **error);

typedef struct {
    uint64_t kept, evicted;
} ViewFigures;

ViewFigures views_figures(Views *views);

/* A new view that is not defined yet, and that no chain shares. */
View *step_view_new(Step *step, View *input);

/* A new view of a trace that is an input of `step`, read as that step's own source is. */
View *views_open_other(const View *step, Input *input, GError **error);

/* Appends the canonical chain of a view, from the last step that conceals those before it. */
void view_spell_chain(const View *view, GString *text);
