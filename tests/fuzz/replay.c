/*
 * usage: replay TARGET INPUT...
 *
 * Runs a target on files, in a fixture, without libFuzzer. Prints the name of each file, and then
 * whether anything of it could be read.
 */
#include "targets.h"

#include <glib.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const FuzzTarget *target = fuzz_begin(argv[1]);
    for (int i = 2; i < argc; i++) {
        g_autofree char *input = NULL;
        gsize size;
        if (!g_file_get_contents(argv[i], &input, &size, NULL))
            return 1;
        g_print("%s ", argv[i]);
        g_print("%s\n", fuzz_run(target, (const uint8_t *)input, size) ? "read" : "refused");
    }
    return 0;
}
