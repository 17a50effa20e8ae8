/* Any record as words on a line, by its schema. */
#pragma once

#include "outputs/text/put.h"

/* The phrases of one view. */
typedef struct {
    const Defs *defs;
    TickConverter converter;
    Phrases names[SPACE_COUNT]; /* by slot, in quotes; or else the number, as in #7 */
    Phrases locations;          /* each id, between spaces */
    /* For each kind of event, its name; then " NAME=" for each of MAX_FIELDS. */
    Phrases kinds;
} Lexicon;

const Lexicon *view_lexicon(View *view, GError **error);

/* Plain text in quotes; within it, a backslash precedes each quote. */
void append_quoted(GString *text, const char *raw);

/* Each is one line. */
void put_event(Bytes *out, const Lexicon *lexicon, Ref location, const Batch *batch,
               const Event *event);
/* `words` stand in for those of the definition. */
void put_definition(Bytes *out, const Lexicon *lexicon, Space space, Ref ref,
                    const uint64_t *words);
