/* The folder report/ of every view. */
#pragma once

#include "engine/folder.h"
#include "reports/report.h"

extern const Folder report_folder;

/* Builds the report at first. It lives as long as the view. */
const Report *view_report(View *view, const ReportClass *class, GError **error);

/* NULL if there is none. */
const ReportClass *report_named(const char *name);

/* view_analyse, for a file of the folder that is not made from a report. */
bool reports_analyse(View *view, const Analysis *const *wanted, GError **error);

/* Runs all that the view's reports need at once. */
bool reports_analyse_all(View *view, GError **error);

/* These add classes, which must live to the end, at run time before the first view is listed. */
void report_register(const ReportClass *class);
void report_register_file(const FileClass *class);
/* For such a file: it joins the pass that the reports share. */
void report_register_analysis(const Analysis *analysis);
