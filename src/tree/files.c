/* Sizes and contents. */
#include "engine/reading.h"
#include "tree/nodes.h"

struct OpenFile {
    GString *text; /* which follows what `reading` gives, if there are both */
    Listing *listing;
    ListedFile *listed;
    Reading *reading;
};

/* Fills in the listing and the file, which live as long as the view that it gives. */
static View *find_file(const Node *node, OpenFile *found, GError **error)
{
    g_autoptr(View) view = views_get(node->tree->views, node->version, error);
    if (!view || !(found->listing = folder_list(node->folder, view, error)))
        return NULL;
    if (!(found->listed = listing_find(found->listing, node->name)))
        (void)fail(error, ERROR_NOT_FOUND, "the view has changed, and has no \"%s\" now",
                   node->name);
    return found->listed ? g_steal_pointer(&view) : NULL;
}

/* The same where that takes no wait. The reader will meet any error itself. */
static View *find_defined_file(const Node *node, OpenFile *found)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(View) view = views_get(node->tree->views, node->version, &error);
    return view && once_is_done(&view->defined) ? find_file(node, found, &error) : NULL;
}

bool node_verify(const Node *node, GError **error)
{
    if (!node->version)
        return true;
    OpenFile found = {0};
    g_autoptr(View) view = find_file(node, &found, error);
    return view && view_verify(view, found.listed->stream.target.location, error);
}

static size_t text_size(const Node *node)
{
    return node->text ? node->text->len : 0;
}

bool node_size(const Node *node, uint64_t *size, GError **error)
{
    if (!node->version)
        return node_known_size(node, size);
    OpenFile found = {0};
    g_autoptr(View) view = find_file(node, &found, error);
    if (!view)
        return false;
    listing_read_ahead(found.listing, found.listed);
    if (!stream_size(&found.listed->stream, size, error))
        return false;
    *size += text_size(node);
    return true;
}

bool node_known_size(const Node *node, uint64_t *size)
{
    if (!node->version) {
        *size = text_size(node);
        return true;
    }
    OpenFile found = {0};
    g_autoptr(View) view = find_defined_file(node, &found);
    if (!view || !once_is_done(&found.listed->stream.measured))
        return false;
    *size = *vec_last(&found.listed->stream.ends) + text_size(node);
    return true;
}

/* Gives the first of the files that have the class of the one that was found. */
static const ListedFile *find_siblings(const OpenFile *found, Siblings *siblings)
{
    const FileClass *class = found->listed->stream.target.class;
    const ListedFile *self = found->listed, *all = found->listing->files.at;
    size_t first =
        vec_bisect(&found->listing->files, file, file < self && file->stream.target.class != class);
    size_t end =
        vec_bisect(&found->listing->files, file, file < self || file->stream.target.class == class);
    *siblings = (Siblings){class, (size_t)(self - all) - first, end - first};
    return all + first;
}

bool node_siblings(const Node *node, Siblings *siblings)
{
    OpenFile found = {0};
    g_autoptr(View) view = node_is_location_file(node) ? find_defined_file(node, &found) : NULL;
    return view && find_siblings(&found, siblings);
}

Node *node_sibling(const Node *node, size_t index, GError **error)
{
    OpenFile found = {0};
    g_autoptr(View) view = find_file(node, &found, error);
    if (!view)
        return NULL;
    const ListedFile *sibling = find_siblings(&found, &(Siblings){0}) + index;
    return file_node_new(node->parent, sibling->name, node->class, node->version);
}

OpenFile *node_open(const Node *node, GError **error)
{
    g_autoptr(OpenFile) file = g_new0(OpenFile, 1);
    if (node->text)
        file->text = g_string_new_len(node->text->str, (gssize)node->text->len);
    if (!node->version)
        return g_steal_pointer(&file);
    g_autoptr(View) view = find_file(node, file, error);
    if (!view)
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

bool open_file_read(OpenFile *file, uint64_t offset, size_t size, Loan *loan, GError **error)
{
    uint64_t text_start = 0;
    if (file->reading) {
        listing_read_ahead(file->listing, file->listed);
        if (!reading_read(file->reading, offset, size, loan, error))
            return false;
        text_start = *vec_last(&file->listed->stream.ends);
    }
    uint64_t start = MAX(offset, text_start);
    uint64_t end = file->text ? MIN(offset + size, text_start + file->text->len) : 0;
    if (start < end)
        loan_add_copy(loan, file->text->str + (start - text_start), end - start);
    return true;
}

const Target *open_file_target(const OpenFile *file)
{
    return file->listed ? &file->listed->stream.target : NULL;
}
