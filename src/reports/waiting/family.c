#include "reports/registry.h"

const FileClass *const waiting_reports[] = {
    NULL,
};
