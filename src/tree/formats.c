#include "tree/formats.h"

#include "outputs/calls/calls.h"
#include "outputs/formats.h"

const Folder *const output_formats[] = {
    &text_output, &csv_output, &chrome_output, &kineto_output, &tau_output, &calls_output, NULL,
};
