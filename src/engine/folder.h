/* The folders of generated files that a view has, and the streams behind their names. */
#pragma once

#include "engine/stream.h"

typedef struct Folder {
    Memo memo; /* FOLDER_MEMO */
    const char *name, *summary;
    /* The kinds of file in it, ending with NULL. */
    const FileClass *const *(*classes)(void);
    /* Optional: the folders in it, ending with NULL. */
    const struct Folder *const *subfolders;
    bool reads_ahead; /* whoever reads several of its files is likely to want all */
    bool is_unlisted; /* it is found by its name only, and so is not copied or exported */
} Folder;

typedef struct {
    char *name;
    Stream stream;
    atomic_bool asked_for, queued; /* for reading ahead */
} ListedFile;

typedef struct {
    VEC(ListedFile) files; /* by class, then by location */
    GHashTable *by_name;
    const Folder *folder;
    atomic_size_t asked_for, started; /* files; for reading ahead */
} Listing;

bool listing_compute(View *view, const Memo *memo, void *listing, GError **error);
void listing_clear(void *listing);
#define FOLDER_MEMO                                                                                \
    {                                                                                              \
        sizeof(Listing), listing_compute, listing_clear                                            \
    }

/* Defines the view if need be. The listing lives as long as the view. */
Listing *folder_list(const Folder *folder, View *view, GError **error);

/* NULL if there is no such file. */
ListedFile *listing_find(const Listing *listing, const char *name);

/* The class of this name that every view has, whatever it defines; or NULL. */
const FileClass *folder_certain_class(const Folder *folder, const char *name);

/* Tells of a file that is about to be measured. From the second on, the passes of others start. */
void listing_read_ahead(Listing *listing, ListedFile *file);
