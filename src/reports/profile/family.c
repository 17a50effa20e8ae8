#include "reports/profile/profile.h"
#include "reports/registry.h"

const FileClass *const profile_reports[] = {
    &summary_report, &profile_report, &profile_csv, &calltree_report, &folded_stacks,   &mpi_report,
    &matrix_csv,     &openmp_report,  &gpu_report,  &io_report,       &counters_report, NULL,
};
