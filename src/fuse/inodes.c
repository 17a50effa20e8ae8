#include "fuse/inodes.h"

/* The kernel forgets only under memory pressure, and can be shown any number of chains. */
enum { KEPT_VIEWS = 1024, KEPT_FILES = 1 << 16 };

/* Folders, the longest unused first. */
typedef struct {
    GQueue folders;
    size_t load, limit;
} Queue;

typedef struct {
    uint64_t number, parent, lookups;
    const char *name; /* the node's */
    Node *node;
    bool is_admitted;
    size_t load;  /* of a folder: 1 for a view, or else the number of its files of locations */
    Queue *queue; /* that it is in, if any */
    GList link;
} Inode;

struct Inodes {
    Lock lock;
    uint64_t last_number;
    GHashTable *by_number;
    GHashTable *by_name; /* the latest for each name */
    Queue views, location_folders;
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
    g_free(inode);
}

Inodes *inodes_new(Node *root)
{
    Inodes *inodes = g_new(Inodes, 1);
    *inodes =
        (Inodes){.by_number = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_inode),
                 .by_name = g_hash_table_new(hash_name, equal_names),
                 .views.limit = KEPT_VIEWS,
                 .location_folders.limit = KEPT_FILES};
    inodes_remember(inodes, 0, root, false);
    node_unref(root);
    return inodes;
}

void inodes_free(Inodes *inodes)
{
    g_hash_table_unref(inodes->by_name);
    g_hash_table_unref(inodes->by_number);
    g_free(inodes);
}

static Inode *find(const Inodes *inodes, uint64_t number)
{
    return g_hash_table_lookup(inodes->by_number, &number);
}

static void unqueue(Inode *inode)
{
    if (!inode->queue)
        return;
    g_queue_unlink(&inode->queue->folders, &inode->link);
    inode->queue->load -= inode->load;
    inode->queue = NULL;
}

static void touch(Inodes *inodes, Inode *inode)
{
    unqueue(inode);
    if (!inode->load)
        return;
    inode->queue = node_is_view(inode->node) ? &inodes->views : &inodes->location_folders;
    inode->queue->load += inode->load;
    g_queue_push_tail_link(&inode->queue->folders, &inode->link);
}

Node *inodes_get(Inodes *inodes, uint64_t number)
{
    HOLD(&inodes->lock);
    Inode *inode = find(inodes, number);
    touch(inodes, inode);
    return node_ref(inode->node);
}

static Inode *add(Inodes *inodes, uint64_t parent, Node *node)
{
    Inode *inode = g_new(Inode, 1);
    *inode = (Inode){++inodes->last_number,      parent,
                     .name = node_name(node),    .node = node_ref(node),
                     .load = node_is_view(node), .link.data = inode};
    g_hash_table_insert(inodes->by_number, &inode->number, inode);
    g_hash_table_add(inodes->by_name, inode);
    if (node_is_location_file(node)) {
        Inode *folder = find(inodes, parent);
        unqueue(folder);
        folder->load++;
        touch(inodes, folder);
    }
    return inode;
}

uint64_t inodes_remember(Inodes *inodes, uint64_t parent, Node *node, bool may_reuse)
{
    HOLD(&inodes->lock);
    Inode *inode =
        g_hash_table_lookup(inodes->by_name, &(Inode){.parent = parent, .name = node_name(node)});
    if (!inode || !may_reuse || !node_same_version(inode->node, node))
        inode = add(inodes, parent, node);
    inode->lookups++;
    touch(inodes, inode);
    return inode->number;
}

void inodes_forget(Inodes *inodes, uint64_t number, uint64_t lookups)
{
    HOLD(&inodes->lock);
    Inode *inode = find(inodes, number);
    if (!inode || !inode->parent || (inode->lookups -= MIN(lookups, inode->lookups)))
        return;
    unqueue(inode);
    Inode *folder = node_is_location_file(inode->node) ? find(inodes, inode->parent) : NULL;
    if (folder) {
        folder->load--;
        if (folder->queue)
            folder->queue->load--;
    }
    if (g_hash_table_lookup(inodes->by_name, inode) == inode)
        g_hash_table_remove(inodes->by_name, inode);
    g_hash_table_remove(inodes->by_number, &number);
}

void inodes_admit(Inodes *inodes, uint64_t number)
{
    HOLD(&inodes->lock);
    find(inodes, number)->is_admitted = true;
}

bool inodes_is_admitted(Inodes *inodes, uint64_t number)
{
    HOLD(&inodes->lock);
    return find(inodes, number)->is_admitted;
}

static void take_surplus(Queue *queue, Names *names)
{
    /* Two views side by side must not drive each other out, however large they are. */
    while (queue->load > queue->limit && queue->folders.length > 2) {
        Inode *inode = queue->folders.head->data;
        unqueue(inode);
        vec_push(names, {inode->parent, g_strdup(inode->name)});
    }
}

Names inodes_take_surplus(Inodes *inodes)
{
    HOLD(&inodes->lock);
    Names names = {0};
    take_surplus(&inodes->views, &names);
    take_surplus(&inodes->location_folders, &names);
    return names;
}

Names inodes_outdated(Inodes *inodes)
{
    HOLD(&inodes->lock);
    Names names = {0};
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, inodes->by_number);
    for (void *value; g_hash_table_iter_next(&walk, NULL, &value);) {
        const Inode *inode = value;
        if (node_follows_anchor(inode->node) && !node_is_pinned(inode->node))
            vec_push(&names, {inode->parent, g_strdup(inode->name)});
    }
    return names;
}
