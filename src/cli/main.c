/* The froomfs program: mount, export or cat. */
#include "base/spill.h"
#include "cli/options.h"
#include "cli/watch.h"
#include "engine/budget.h"
#include "fuse/mount.h"
#include "tree/copy.h"
#include "tree/keep.h"

#include <stdio.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: froomfs [OPTION...] SOURCE [INPUT...] MOUNTPOINT\n"
    "       froomfs export [OPTION...] SOURCE [INPUT...] CHAIN DEST\n"
    "       froomfs cat [OPTION...] SOURCE [INPUT...] PATH\n"
    "\n"
    "Mounts a trace so that each path below view/ is a changed copy of it, made when it is read.\n"
    "Without FUSE, export writes one such view to the new folder DEST, and cat prints one file.\n"
    "\n"
    "  froomfs traces.otf2 /mnt/t && otf2-print /mnt/t/view/nompi/time=1s..2s/traces.otf2\n"
    "  froomfs export traces.otf2 nompi/ranks=0-3 small\n"
    "  froomfs cat traces.otf2 source/report/profile.txt\n"
    "\n"
    "SOURCE is an OTF2 anchor file or its folder, a Chrome trace or a folder of them, a CSV table\n"
    "of intervals, or a folder of call streams.\n"
    "An INPUT is a further trace, a CSV file or a filter file, for steps that name it.\n"
    "\n";

static const char *operand_from_end(const Options *options, size_t place)
{
    return options->operands->pdata[options->operands->len - place];
}

static bool run_export(const Options *options, GError **error)
{
    watch_begin(true);
    g_autoptr(Tree) tree = options_open_tree(options, 2, error);
    g_autoptr(Node) node =
        tree ? options_find(tree, operand_from_end(options, 2), true, error) : NULL;
    bool ok = node && export_folder(node, operand_from_end(options, 1), error);
    watch_end();
    if (ok)
        print_view_warnings(node);
    return ok;
}

static bool run_cat(const Options *options, GError **error)
{
    g_autoptr(Tree) tree = options_open_tree(options, 1, error);
    if (tree && g_str_equal(operand_from_end(options, 1), "../README"))
        return copy_manual(tree, STDOUT_FILENO, "standard output", error);
    g_autoptr(Node) node =
        tree ? options_find(tree, operand_from_end(options, 1), false, error) : NULL;
    bool ok = node && copy_file(node, STDOUT_FILENO, "standard output", error);
    if (ok)
        print_view_warnings(node);
    return ok;
}

static Tree *open_for_mount(const void *data, GError **error)
{
    const Options *options = data;
    Tree *tree = budget_init(options->cache, error) ? options_open_tree(options, 1, error) : NULL;
    if (tree)
        tree_set_keep(tree, options->keep);
    /* Blocks can claim the other half. */
    spill_set_limit(options->cache / 2);
    return tree;
}

static bool run_mount(const Options *options, GError **error)
{
    MountRequest request = {.source = options->operands->pdata[0],
                            .mountpoint = operand_from_end(options, 1),
                            .fuse_options = options->fuse,
                            .foreground = options->foreground,
                            .open_tree = open_for_mount,
                            .data = options};
    return mount_serve(&request, error);
}

static const struct {
    const char *name, *operands;
    size_t fewest;
    bool (*run)(const Options *options, GError **error);
} commands[] = {
    {"", "SOURCE and MOUNTPOINT", 2, run_mount},
    {"mount", "SOURCE and MOUNTPOINT", 2, run_mount},
    {"export", "SOURCE, CHAIN and DEST", 3, run_export},
    {"cat", "SOURCE and PATH", 2, run_cat},
};

static bool print_help(const Options *options)
{
    g_autoptr(GString) text = g_string_new(options->help ? USAGE : "froomfs " PACKAGE_VERSION "\n");
    if (options->help) {
        options_describe(text);
        g_string_append(text,
                        "\nSee froomfs-tutorial(7), froomfs(1), and the README in any mount.\n");
    }
    (void)fputs(text->str, stdout);
    return true;
}

static bool run(char **arguments, GError **error)
{
    g_auto(Options) options;
    if (!options_parse(&options, arguments, error))
        return false;
    if (options.help || options.version)
        return print_help(&options);
    size_t command = G_N_ELEMENTS(commands) - 1;
    while (command && !(options.operands->len &&
                        g_str_equal(options.operands->pdata[0], commands[command].name)))
        command--;
    if (command)
        g_ptr_array_remove_index(options.operands, 0);
    if (options.operands->len < commands[command].fewest)
        return fail(error, ERROR_USAGE, "give %s; see froomfs --help", commands[command].operands);
    if (commands[command].run != run_mount && options.fuse->len)
        return fail(error, ERROR_USAGE, "there is no option -o %s; see froomfs --help",
                    (const char *)options.fuse->pdata[0]);
    return commands[command].run(&options, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GError) error = NULL;
    Job job = {0};
    job_enter(&job);
    bool ok = run(argv + 1, &error);
    job_leave();
    return ok ? EXIT_SUCCESS : print_failure(error);
}
