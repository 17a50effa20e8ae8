/*
 * The model behind call streams, version 1: it predicts a location's next call or return.
 *
 * A site is a place in a program: the running region, and the region that it called last. Most
 * sites only ever go on in one way, and cost a multiplication. At the others a choice is made,
 * which is predicted from the call stack, from earlier choices, and from the last time that the
 * same choices were made. Every constant is part of the stored format.
 */
#pragma once

#include "base/table.h"
#include "codec/mixer.h"

/* A region's slot times two, + 1 for a return. */
typedef uint32_t Symbol;
enum { SYMBOL_END = 1 << 25 };

/* One way in which a site has gone on. */
typedef struct {
    Symbol symbol;
    uint32_t count;
    uint32_t inside, after; /* for a call: the sites at its start and after its return */
} Way;

typedef struct {
    Way latest;          /* a copy, for the quick path */
    uint32_t streak;     /* how often in a row that was taken */
    uint32_t streaks[2]; /* the last long ones */
    uint32_t total;      /* of the ways' counts, and `forgotten` */
    uint32_t forgotten;  /* the counts of ways that have made room for others */
    int32_t credit;      /* the bits that mixing has saved of late */
    uint32_t rest;       /* how many more choices go by the counts alone */
    uint64_t choices;    /* a hash of the last ones here */
    VEC(Way) ways;       /* the most frequent first */
} Site;

typedef struct {
    uint32_t slot, after;
    uint32_t path, callees; /* hashes: of the stack, and of all that this call has called */
} ModelFrame;

/* The longest repetition in the choices. */
typedef struct {
    VEC(uint16_t) ring;
    Indices index; /* a hash of the last choices -> how many had been made then */
    uint32_t made, next, length;
} Match;

/* A zeroed model is at the start of a stream. It starts afresh rather than grow past 32 MiB. */
typedef struct {
    VEC(Site) sites;
    Table site_index;
    size_t way_count;
    uint32_t site, callee;
    ModelFrame top;
    VEC(ModelFrame) callers;

    Indices regions; /* slots, in the order of their first use */
    Table region_index;
    uint32_t anchors[2]; /* slots near which new regions have been */

    uint64_t choices[3], turns[2], novelties; /* hashes of the recent past */
    uint32_t since_turn;
    Match match;
    Mixer mixer;
} CallModel;

/* The most bytes that one symbol can take. */
enum { LONGEST_SYMBOL = 1024 };

/* Encodes `symbol`, or ignores it and decodes one. Gives the symbol. */
Symbol call_model_code(CallModel *model, Coder *coder, Symbol symbol);
void call_model_visit(Visitor *visitor, void *model);
