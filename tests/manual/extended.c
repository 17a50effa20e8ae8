/* Stands for the lines in the registries that the examples of froomfs-internals(7) would get. */
#include "reports/registry.h"
#include "steps/registry.h"

extern const StepClass thin_step;
extern const ReportClass nesting_report;

__attribute__((constructor)) static void add_examples(void)
{
    step_register(&thin_step);
    report_register(&nesting_report);
}
