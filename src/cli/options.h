/* The command line, which every front shares. */
#pragma once

#include "tree/tree.h"

enum { EXIT_USAGE = 2 };

typedef struct {
    uint64_t cache;
    unsigned threads;
    GPtrArray *views, *plugins, *inputs; /* of strings */
    char *index;                         /* a folder, or NULL for none */
    char *keep;                          /* the folder of kept files */
    bool foreground, help, version;
    GPtrArray *fuse;     /* the words of -o that are not ours */
    GPtrArray *operands; /* what is no option */
} Options;

/* `arguments` are those after the program's name. Clear `options` in any case. */
bool options_parse(Options *options, char **arguments, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

/* Appends a line for each option. */
void options_describe(GString *text);

/* Applies the options, and opens SOURCE and the INPUTs: all operands but the last `trailing`. */
Tree *options_open_tree(const Options *options, size_t trailing, GError **error);

/* The folder that a CHAIN names, or the file that a PATH does. The tree is frozen from then on. */
Node *options_find(Tree *tree, const char *path, bool folder, GError **error);

/* Prints what the steps of a node's view have warned of. Call it once the view has been read. */
void print_view_warnings(const Node *node);
/* Prints the error, and gives the exit status for it. */
int print_failure(const GError *error);
