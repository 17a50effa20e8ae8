/* Sizes and contents. */
#include "engine/reading.h"
#include "tree/nodes.h"

struct OpenFile {
    GString *text; /* of a file of the mount */
    Listing *listing;
    ListedFile *listed;
    Reading *reading;
};

static GString *write_mount_file(const Node *node)
{
    GString *text = g_string_new(NULL);
    node->mount_file->write(node->tree, node->name, text);
    return text;
}

static View *file_view(const Node *node, Version version, GError **error)
{
    return node_view(node, node->class->follows_anchor ? VERSION_KEPT : version, error);
}

/* Fills in the listing and the file, which live as long as the view that it gives. */
static View *find_file(const Node *node, Version version, OpenFile *found, GError **error)
{
    g_autoptr(View) view = file_view(node, version, error);
    if (!view || !(found->listing = folder_list(node->folder, view, error)))
        return NULL;
    if (!(found->listed = listing_find(found->listing, node->name)))
        (void)fail(error, ERROR_NOT_FOUND, "the view has changed, and has no \"%s\" now",
                   node->name);
    return found->listed ? g_steal_pointer(&view) : NULL;
}

bool node_size(Node *node, uint64_t *size, GError **error)
{
    if (node->mount_file) {
        g_autoptr(GString) text = write_mount_file(node);
        *size = text->len;
        return true;
    }
    OpenFile found = {0};
    g_autoptr(View) view = find_file(node, VERSION_CURRENT, &found, error);
    return view && open_file_size(&found, size, error);
}

void node_known_size(Node *node, uint64_t *size)
{
    g_autoptr(GError) error = NULL; /* the reader will meet it itself */
    g_autoptr(View) view = node->mount_file ? NULL : file_view(node, VERSION_CURRENT, &error);
    const Listing *listing =
        view && once_is_done(&view->defined) ? folder_list(node->folder, view, &error) : NULL;
    const ListedFile *file = listing ? listing_find(listing, node->name) : NULL;
    if (file && once_is_done(&file->stream.measured))
        *size = *vec_last(&file->stream.ends);
}

OpenFile *node_open(Node *node, GError **error)
{
    g_autoptr(OpenFile) file = g_new0(OpenFile, 1);
    if (node->mount_file) {
        file->text = write_mount_file(node);
        return g_steal_pointer(&file);
    }
    g_autoptr(View) view = find_file(node, VERSION_RENEWED, file, error);
    /* A frozen tree is read just once, and each read of an input checks that input. */
    if (!view ||
        (!node->tree->frozen && !view_verify(view, file->listed->stream.target.location, error)))
        return NULL;
    file->reading = reading_new(&file->listed->stream);
    return g_steal_pointer(&file);
}

void open_file_close(OpenFile *file)
{
    if (file->text)
        g_string_free(file->text, TRUE);
    g_clear_pointer(&file->reading, reading_close);
    g_free(file);
}

bool open_file_size(OpenFile *file, uint64_t *size, GError **error)
{
    if (file->text) {
        *size = file->text->len;
        return true;
    }
    listing_read_ahead(file->listing, file->listed);
    return stream_size(&file->listed->stream, size, error);
}

bool open_file_read(OpenFile *file, uint64_t offset, size_t size, Loan *loan, GError **error)
{
    if (file->reading) {
        listing_read_ahead(file->listing, file->listed);
        return reading_read(file->reading, offset, size, loan, error);
    }
    if (offset < file->text->len)
        loan_add_copy(loan, file->text->str + offset, MIN(size, file->text->len - offset));
    return true;
}

const Target *open_file_target(const OpenFile *file)
{
    return file->listed ? &file->listed->stream.target : NULL;
}
