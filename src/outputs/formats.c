#include "outputs/formats.h"

const Folder *const output_formats[] = {
    NULL,
};
