/* The named views: text files GROUP/NAME.view below a few folders, read anew at each scan. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    char *name, *path;
    char *group; /* NULL for a file directly in one of the folders */
} NamedView;

typedef struct {
    VEC(NamedView) views; /* by name */
    GPtrArray *refusals;  /* of messages */
} Catalog;

/* Is this name, of a view or else of a group, needed for something else? */
typedef bool TakenFunc(const char *name, bool is_group);

/* The folder of the user's own views. */
char *catalog_user_folder(void);

/* `folders` ends with NULL. Of equal names, that in the earliest folder counts. */
Catalog *catalog_scan(char *const *folders, TakenFunc *is_taken);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

const NamedView *catalog_find(const Catalog *catalog, const char *name);

/* The lines of a view's file, without blanks at their ends; free with g_strfreev. */
char **named_view_lines(const NamedView *view, GError **error);
/* The comment that the file begins with, on one line. */
char *named_view_description(const NamedView *view);
