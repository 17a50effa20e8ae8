#include "base/recent.h"

typedef struct {
    GList link; /* its data is the value */
    char *key;
} Slot;

struct Recent {
    unsigned limit;
    GDestroyNotify release;
    GHashTable *slots;
    GQueue order; /* the longest unused first */
};

Recent *recent_new(unsigned limit, GDestroyNotify release)
{
    Recent *recent = g_new(Recent, 1);
    *recent = (Recent){limit, release, g_hash_table_new(g_str_hash, g_str_equal), G_QUEUE_INIT};
    return recent;
}

static void *take(Recent *recent, Slot *slot)
{
    void *value = slot->link.data;
    g_hash_table_remove(recent->slots, slot->key);
    g_queue_unlink(&recent->order, &slot->link);
    g_free(slot->key);
    g_free(slot);
    return value;
}

static void forget(Recent *recent, Slot *slot)
{
    recent->release(take(recent, slot));
}

void recent_free(Recent *recent)
{
    for (GList *link = recent->order.head, *next; link; link = next) {
        next = link->next;
        forget(recent, (Slot *)link);
    }
    g_hash_table_unref(recent->slots);
    g_free(recent);
}

void *recent_get(Recent *recent, const char *key)
{
    Slot *slot = g_hash_table_lookup(recent->slots, key);
    if (!slot)
        return NULL;
    g_queue_unlink(&recent->order, &slot->link);
    g_queue_push_tail_link(&recent->order, &slot->link);
    return slot->link.data;
}

void recent_put(Recent *recent, const char *key, void *value)
{
    Slot *slot = g_hash_table_lookup(recent->slots, key);
    if (slot || recent->order.length == recent->limit)
        forget(recent, slot ? slot : (Slot *)recent->order.head);
    slot = g_new(Slot, 1);
    *slot = (Slot){{.data = value}, g_strdup(key)};
    g_hash_table_insert(recent->slots, slot->key, slot);
    g_queue_push_tail_link(&recent->order, &slot->link);
}

unsigned recent_count(const Recent *recent)
{
    return recent->order.length;
}

void *recent_take(Recent *recent, RecentTest *test, void *data)
{
    for (GList *link = recent->order.head; link; link = link->next)
        if (test(((Slot *)link)->key, link->data, data))
            return take(recent, (Slot *)link);
    return NULL;
}
