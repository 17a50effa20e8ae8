/* The rules of a Score-P filter file or a TAU selective-instrumentation file. */
#pragma once

#include "base/error.h"
#include "trace/defs.h"

/* What a pattern is held against. */
typedef enum { ON_PATH, ON_BASE_NAME, ON_NAME, ON_MANGLED_NAME, SUBJECT_COUNT } Subject;

/* Of the rules that match a region's file, or its name, the heaviest decides. Odd ones exclude. */
typedef size_t Weight;

typedef struct {
    char *glob;
    Weight weight;
} Wildcard;

typedef struct {
    GHashTable *names; /* the patterns without wildcards, which generated files have thousands of */
    VEC(Wildcard) wildcards;
} RuleSet;

typedef struct {
    RuleSet on[SUBJECT_COUNT];
    Weight any_file, any_name; /* where no rule matches */
} Rules;

/* Fills zeroed rules from either kind of file. An error begins with "line N: ". */
bool rules_parse(Rules *rules, const char *text, GError **error);
void rules_clear(Rules *rules);

bool rules_exclude(const Rules *rules, const Defs *defs, Ref region);

/* For the two parsers. They may change `lines`, and leave the index of a bad one in `line`. */
void rules_add(Rules *rules, Subject subject, const char *glob, Weight weight);
bool rules_parse_scorep(Rules *rules, char **lines, size_t *line, GError **error);
bool rules_parse_tau(Rules *rules, char **lines, size_t *line, GError **error);
