#include "reports/registry.h"

extern const FileClass check_report;
extern const FileClass steps_report;

const FileClass *const check_reports[] = {
    &check_report,
    &steps_report,
    NULL,
};
