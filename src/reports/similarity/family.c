#include "reports/registry.h"

const FileClass *const similarity_reports[] = {
    NULL,
};
