/* A view as an OTF2 archive. */
#pragma once

#include "engine/folder.h"

extern const Folder archive_folder;   /* README, the anchor, the definitions, the markers */
extern const Folder locations_folder; /* traces/ */

extern const FileClass event_file, local_definitions_file, view_readme_file;

/* Each location's number of events. It runs the pass of an event file if nothing quicker tells. */
bool archive_counts(View *view, Words *counts, GError **error);
