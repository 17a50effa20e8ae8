#include "reports/registry.h"

extern const FileClass similar_report;

const FileClass *const similarity_reports[] = {
    &similar_report,
    NULL,
};
