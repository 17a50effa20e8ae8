#include "reports/registry.h"

const FileClass *const size_reports[] = {
    NULL,
};
