#include "fuse/parked.h"

enum { MOST_PARKED = 256, PARKING_SECONDS = 5 };

typedef struct {
    uint64_t inode;
    OpenFile *file;
    int64_t expires;
} ParkedFile;

static Lock lock;
static VEC(ParkedFile) parked; /* the oldest first */

static OpenFile *take_at(size_t index)
{
    OpenFile *file = parked.at[index].file;
    vec_remove(&parked, index, 1);
    return file;
}

static OpenFile *take_expired(void)
{
    HOLD(&lock);
    bool is_due = parked.count > MOST_PARKED ||
                  (parked.count && parked.at[0].expires < g_get_monotonic_time());
    return is_due ? take_at(0) : NULL;
}

void parked_expire(void)
{
    for (OpenFile *file; (file = take_expired());)
        open_file_close(file);
}

void parked_put(uint64_t inode, OpenFile *file)
{
    parked_expire();
    HOLD(&lock);
    vec_push(&parked,
             {inode, file, g_get_monotonic_time() + (int64_t)PARKING_SECONDS * G_USEC_PER_SEC});
}

OpenFile *parked_take(uint64_t inode)
{
    HOLD(&lock);
    for (size_t i = parked.count; i--;)
        if (parked.at[i].inode == inode)
            return take_at(i);
    return NULL;
}
