/*
 * A named view or an input can be edited while a reader is between the anchor and the events. So
 * each chain is pinned to a version, which moves only when its anchor or a report is opened.
 */
#include "tree/nodes.h"

static Chain *pinned_version(Tree *tree, const char *path)
{
    HOLD(&tree->lock);
    Chain *chain = recent_get(tree->versions, path);
    return chain ? chain_ref(chain) : NULL;
}

/* Gives a new reference to the version that is pinned afterwards. */
static Chain *pin(Tree *tree, const char *path, Chain *chain, bool replace)
{
    HOLD(&tree->lock);
    Chain *pinned = recent_get(tree->versions, path);
    if (pinned && (!replace || chain_equal(pinned, chain)))
        return chain_ref(pinned);
    tree->edits += pinned != NULL;
    recent_put(tree->versions, path, chain_ref(chain));
    return chain_ref(chain);
}

Chain *node_chain(const Node *node, Version version, GError **error)
{
    Tree *tree = node->tree;
    if (version == VERSION_CURRENT && !tree->frozen)
        return chain_parse(&tree->vocabulary, node->chain, error);
    Chain *pinned = pinned_version(tree, node->chain);
    if (pinned)
        return pinned;
    g_autoptr(Chain) chain = chain_parse(&tree->vocabulary, node->chain, error);
    if (chain && version != VERSION_PINNED_OR_CURRENT)
        return pin(tree, node->chain, chain, false);
    return g_steal_pointer(&chain);
}

View *node_view(const Node *node, Version version, GError **error)
{
    g_autoptr(Chain) chain = node_chain(node, version, error);
    return chain ? views_get(node->tree->views, chain, error) : NULL;
}

View *node_pinned_view(const Node *node, GError **error)
{
    return node_view(node, VERSION_PINNED, error);
}

bool node_follows_anchor(const Node *file)
{
    return file->class && file->class->follows_anchor;
}

bool node_same_version(const Node *a, const Node *b)
{
    if (a->type != b->type || (a->version && !chain_equal(a->version, b->version)))
        return false;
    return a->text && b->text ? g_string_equal(a->text, b->text) : a->text == b->text;
}

bool node_is_pinned(const Node *file)
{
    g_autoptr(Chain) pinned = file->version ? pinned_version(file->tree, file->chain) : NULL;
    return !file->version || (pinned && chain_equal(pinned, file->version));
}

void node_pin(const Node *file)
{
    if (file->version && !node_follows_anchor(file))
        chain_unref(pin(file->tree, file->chain, file->version, true));
}

uint64_t tree_edits(const Tree *tree)
{
    return tree->edits;
}
