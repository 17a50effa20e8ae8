#include "reports/picture/picture.h"
#include "reports/registry.h"

const FileClass *const picture_reports[] = {
    &timeline_picture,
    &index_page,
    NULL,
};
