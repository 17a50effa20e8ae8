#include "tree/formats.h"

#include "outputs/calls/calls.h"
#include "outputs/formats.h"

extern const Folder tau_output; /* with the reports, whose profile it prints */

const Folder *const output_formats[] = {
    &text_output, &csv_output, &chrome_output, &tau_output, &calls_folder, NULL,
};
