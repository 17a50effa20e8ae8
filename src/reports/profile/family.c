#include "reports/registry.h"

const FileClass *const profile_reports[] = {
    NULL,
};
