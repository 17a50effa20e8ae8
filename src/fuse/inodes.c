#include "fuse/inodes.h"

/* The kernel forgets only under memory pressure, and there is no end to the chains it can be shown.
 */
enum { KEPT_VIEWS = 1024 };

typedef struct {
    GList link; /* in `views`, if its data is set */
    uint64_t number, parent, lookups;
    char *name;
    Node *node;
} Inode;

struct Inodes {
    Lock lock;
    uint64_t last_number;
    GHashTable *by_number, *by_name;
    GQueue views; /* the longest unused first */
};

static guint hash_name(const void *key)
{
    const Inode *inode = key;
    return g_str_hash(inode->name) ^ (guint)inode->parent * 0x9e3779b1U;
}

static gboolean equal_names(const void *a, const void *b)
{
    const Inode *x = a, *y = b;
    return x->parent == y->parent && g_str_equal(x->name, y->name);
}

static void free_inode(void *data)
{
    Inode *inode = data;
    node_unref(inode->node);
    g_free(inode->name);
    g_free(inode);
}

Inodes *inodes_new(Node *root)
{
    Inodes *inodes = g_new(Inodes, 1);
    *inodes =
        (Inodes){.by_number = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_inode),
                 .by_name = g_hash_table_new(hash_name, equal_names)};
    inodes_remember(inodes, 0, "", root);
    node_unref(root);
    return inodes;
}

void inodes_free(Inodes *inodes)
{
    g_hash_table_unref(inodes->by_name);
    g_hash_table_unref(inodes->by_number);
    g_free(inodes);
}

static void unqueue(Inodes *inodes, Inode *inode)
{
    if (inode->link.data)
        g_queue_unlink(&inodes->views, &inode->link);
    inode->link.data = NULL;
}

static void touch(Inodes *inodes, Inode *inode)
{
    unqueue(inodes, inode);
    if (node_is_view(inode->node)) {
        inode->link.data = inode;
        g_queue_push_tail_link(&inodes->views, &inode->link);
    }
}

Node *inodes_get(Inodes *inodes, uint64_t number)
{
    HOLD(&inodes->lock);
    Inode *inode = g_hash_table_lookup(inodes->by_number, &number);
    touch(inodes, inode);
    return node_ref(inode->node);
}

uint64_t inodes_remember(Inodes *inodes, uint64_t parent, const char *name, Node *node)
{
    HOLD(&inodes->lock);
    Inode *inode =
        g_hash_table_lookup(inodes->by_name, &(Inode){.parent = parent, .name = (char *)name});
    if (!inode) {
        inode = g_new(Inode, 1);
        *inode = (Inode){{0}, ++inodes->last_number, parent, 0, g_strdup(name), node_ref(node)};
        g_hash_table_insert(inodes->by_number, &inode->number, inode);
        g_hash_table_add(inodes->by_name, inode);
    }
    inode->lookups++;
    touch(inodes, inode);
    return inode->number;
}

void inodes_forget(Inodes *inodes, uint64_t number, uint64_t lookups)
{
    HOLD(&inodes->lock);
    Inode *inode = g_hash_table_lookup(inodes->by_number, &number);
    if (!inode || !inode->parent || (inode->lookups -= MIN(lookups, inode->lookups)))
        return;
    unqueue(inodes, inode);
    g_hash_table_remove(inodes->by_name, inode);
    g_hash_table_remove(inodes->by_number, &number);
}

bool inodes_take_surplus(Inodes *inodes, uint64_t *parent, char **name)
{
    HOLD(&inodes->lock);
    if (inodes->views.length <= KEPT_VIEWS)
        return false;
    Inode *inode = inodes->views.head->data;
    unqueue(inodes, inode);
    *parent = inode->parent;
    *name = g_strdup(inode->name);
    return true;
}
