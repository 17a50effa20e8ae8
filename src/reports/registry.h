/* The folder report/ of every view. Each family's folder lists its own reports. */
#pragma once

#include "engine/folder.h"

extern const Folder report_folder;

/* Each ends with NULL. */
extern const FileClass *const profile_reports[];
extern const FileClass *const waiting_reports[];
extern const FileClass *const size_reports[];
extern const FileClass *const similarity_reports[];
extern const FileClass *const check_reports[];
extern const FileClass *const picture_reports[];

/* Adds a report at run time, before the first view is listed. It must live to the end. */
void report_register(const FileClass *class);
