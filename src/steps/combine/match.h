/* What the two halves of the step `match` share. */
#pragma once

#include "steps/patterns.h"

typedef struct {
    Patterns send, receive;
    char *key; /* NULL to pair in time order alone */
} MatchConfig;

typedef enum { SIDE_SEND, SIDE_RECEIVE, SIDE_NEITHER } Side;

/* The data of the view. */
typedef struct {
    Bytes sides;                  /* by region slot */
    Bytes attributes, parameters; /* is it the key? */
    Ref comm;
    Indices ranks; /* by location: its process's rank in `comm`, or NO_REF */
} CallMatching;

/* A call that is, or could have been, one end of a message. */
typedef struct {
    Key key;
    uint64_t start, time; /* of the call, and of the record that it gets */
    /* Where that goes: twice an ordinal for before that event, and one more for after it. */
    uint64_t position;
    Ref location;
    Ref peer; /* the rank at the other end */
    uint32_t tag;
    uint8_t side;
} MessageEnd;

typedef VEC(MessageEnd) MessageEnds;

typedef struct {
    MessageEnds ends;  /* those with a partner, by position */
    uint64_t calls[2]; /* by side, with or without one */
} LocationMatches;

typedef struct {
    VEC(LocationMatches) locations;
    uint64_t messages;
    uint64_t early; /* received before they are sent */
} Matches;

/* Runs the pass over the view's input, once. */
const Matches *matches_of(View *view, GError **error);
