#include "reports/registry.h"
#include "reports/size/advice.h"

const FileClass *const size_reports[] = {
    &size_report,
    &filter_report,
    NULL,
};
