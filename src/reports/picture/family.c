#include "reports/registry.h"

const FileClass *const picture_reports[] = {
    NULL,
};
