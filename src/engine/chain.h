/* A path of steps and named views, resolved into steps as they are at that moment. */
#pragma once

#include "engine/catalog.h"
#include "engine/step.h"

enum { MAX_STEPS = 64 };

typedef struct {
    VEC(Step *) steps;
    atomic_int references;
} Chain;

/* What the names in a chain can mean. */
typedef struct {
    const StepClass *(*find_step)(const char *name);
    const Inputs *inputs;
    char *const *view_folders;
    TakenFunc *is_taken;
} Vocabulary;

/* The parts of `path` are separated by "/". An unknown one gives ERROR_NOT_FOUND. */
Chain *chain_parse(const Vocabulary *vocabulary, const char *path, GError **error);
Chain *chain_ref(Chain *chain);
void chain_unref(Chain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chain, chain_unref)

/* The same steps, on the same content of the files that they read? */
bool chain_equal(const Chain *a, const Chain *b);
