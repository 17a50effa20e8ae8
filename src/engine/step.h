/*
 * What a step is: a table of parameters, which drives parsing and the canonical form, and a
 * ViewClass. froomfs-internals(7) shows how to add one.
 */
#pragma once

#include "engine/inputs.h"
#include "trace/cursor.h"

/* One comma-separated part of a step's argument, without the key that chose its parameter. */
typedef struct {
    const char *raw;  /* with its escapes */
    const char *text; /* decoded */
} Item;

typedef struct {
    const Inputs *inputs;
    GString *canonical; /* the item's usual spelling; if this stays empty, it is taken as typed */
    GString *version;   /* whatever else the step's result depends on, such as a file's digest */
} Parsing;

typedef struct {
    /* Stores the item in `value`, which starts zeroed. */
    bool (*parse)(const Item *item, void *value, Parsing *parsing, GError **error);
    void (*clear)(void *value); /* optional */
    bool is_list;               /* `parse` is called for each further item too */
} ParamType;

typedef struct {
    const char *key; /* NULL for the next item that has none */
    const ParamType *type;
    size_t offset;        /* of its value in the step's config */
    const char *fallback; /* parsed if it is not given; OPTIONAL leaves zeros; NULL demands it */
} Param;

#define OPTIONAL ""

typedef struct StepClass StepClass;
struct StepClass {
    const char *name;
    const char *usage, *example, *summary; /* for the mount's README */
    const Param *params;                   /* ends with a zeroed one; may be NULL */
    size_t config_size;
    /* Optional: checks the parameters together, and may complete the config. */
    bool (*check)(void *config, Parsing *parsing, GError **error);
    void (*clear_config)(void *config); /* frees what `check` has added */

    /* If set, a chain with this step reads its sources for salvaging, and through this class. */
    const ViewClass *salvage;
    /* Optional: with these arguments, does `define` read events, whatever the ViewClass says? */
    bool (*defers)(const void *config);
    /* It came after 0.1.0, so a user's named view or plugin may have its name, and keeps it. */
    bool yields_to_views;
    bool conceals;    /* see View.conceals */
    bool is_volatile; /* its result may differ in another process, so no index of it is stored */
    ViewClass view;
};

/* A step with its arguments. It never changes. */
typedef struct {
    const StepClass *class;
    void *config;
    char *text;     /* canonical */
    char *identity; /* that, and the versions of the files that it has read */
    atomic_int references;
} Step;

/* `arguments` is what follows the "=", or NULL. */
Step *step_parse(const StepClass *class, const char *arguments, const Inputs *inputs,
                 GError **error);
Step *step_ref(Step *step);
void step_unref(Step *step);

/* Decodes %XX; with `for_glob`, so that a glob takes the decoded characters literally. */
char *item_decode(const char *raw, bool for_glob);
