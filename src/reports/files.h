/* The files of reports: NAME.txt, NAME.json, and NAME-TABLE.csv for a folder of their own. */
#pragma once

#include "reports/report.h"

/* Each list ends with NULL. */
typedef struct {
    VEC(const FileClass *) files, csv_files;
    VEC(const FileClass *) hidden_files; /* whose places others have taken */
    VEC(const Analysis *) analyses;      /* that its reports name */
} ReportFiles;

/* These are for the time before the folder is first listed. Classes must live to the end. */
void report_files_add(ReportFiles *files, const ReportClass *class);
/* It takes the place of a file of its name. */
void report_files_add_other(ReportFiles *files, const FileClass *class);
void report_files_add_analysis(ReportFiles *files, const Analysis *analysis);

/* Builds a report that has been added, at first. It lives as long as the view. */
const Report *report_files_build(View *view, const ReportClass *class, GError **error);
