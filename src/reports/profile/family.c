#include "reports/profile/profile.h"
#include "reports/registry.h"

const FileClass *const profile_reports[] = {
    &summary_report,
    &profile_report,
    &profile_csv,
    NULL,
};
