#include "reports/registry.h"

extern const FileClass waits_report, queues_report;

const FileClass *const waiting_reports[] = {
    &waits_report,
    &queues_report,
    NULL,
};
