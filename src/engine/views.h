/* From chains to views. Equal chains, and equal beginnings of chains, share their views. */
#pragma once

#include "engine/chain.h"

typedef struct Views Views;

Views *views_new(Input *source);
void views_free(Views *views);

/* A new reference to the chain's view, which may not be defined yet. */
View *views_get(Views *views, const Chain *chain, GError **error);

/* A new view of a trace that is an input of `step`, read as that step's own source is. */
View *views_open_other(const View *step, Input *input, GError **error);

/* Appends the canonical chain of a view, from the last step that conceals those before it. */
void view_spell_chain(const View *view, GString *text);
