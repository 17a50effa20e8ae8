#include "reports/registry.h"

const FileClass *const check_reports[] = {
    NULL,
};
