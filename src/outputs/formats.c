#include "outputs/formats.h"

const Folder *const output_formats[] = {
    &text_output, &csv_output, &chrome_output, &tau_output, NULL,
};
