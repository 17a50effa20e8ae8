/* The types of argument that several steps take. */
#pragma once

#include "engine/step.h"

/* A length of time, or a share of a view's length. It is exact, however it was spelt. */
typedef struct {
    __int128 amount; /* in units of 1e-15 seconds, or of 1e-15 percent */
    bool is_percent;
    bool given;
} Duration;

extern const ParamType duration_param;        /* Duration, not negative */
extern const ParamType signed_duration_param; /* Duration */

/* In ticks of `view`'s clock, rounded away from zero. Only a percentage needs the view's timing. */
bool duration_ticks(const Duration *duration, View *view, __int128 *ticks, GError **error);

/* From 0 to a million. It is exact, in units of its twelfth decimal. */
typedef struct {
    uint64_t amount;
    bool given;
} Factor;

#define FACTOR_ONE UINT64_C(1000000000000)

extern const ParamType factor_param;

/* "A..B", where either may be left out; or "A..+LENGTH". */
typedef struct {
    Duration from, to;
    bool by_length; /* `to` counts from `from` */
} WindowBounds;

extern const ParamType interval_param;

/* "0-3,8,16-", or "not:" and such a list. */
typedef struct {
    Words bounds; /* pairs of first and last */
    bool inverted;
} NumberList;

extern const ParamType list_param;
bool list_has(const NumberList *list, uint64_t number);

extern const ParamType count_param; /* uint64_t */
extern const ParamType size_param;  /* uint64_t bytes, from "500M" */
extern const ParamType text_param;  /* char *, decoded; may be empty */
extern const ParamType glob_param;  /* char *, for glob_matches */
extern const ParamType regex_param; /* GRegex * */

typedef VEC(Input *) InputList;
extern const ParamType traces_param; /* InputList, of inputs that are traces */

/* An input that is a file of text, as it was when the chain was resolved. */
typedef struct {
    const Input *input;
    char *text;
} InputText;

extern const ParamType input_text_param;

/* Sizes count in powers of 1024, and may have a fraction and a "B" or "iB". */
bool parse_size(const char *text, uint64_t *size, GError **error);
bool parse_count(const char *text, uint64_t *count, GError **error);
GRegex *parse_regex(const char *text, GError **error);
