#include "steps/analyse/ledger.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

/* In changes: what the ranks' open pages hold together, and what stays in memory of the others. */
enum {
    OPEN_CHANGES = 1 << 19,
    RESIDENT_CHANGES = 1 << 19,
    SMALLEST_PAGE = 16,
    LARGEST_PAGE = 1024
};

typedef struct {
    uint64_t time;  /* of its earliest change */
    uint64_t place; /* of its first change among all: the resident ones, then those in the file */
    Ref rank;
    uint32_t count;
} Page;

struct Ledger {
    VEC(Page) pages; /* by rank and time, once the sweep has ended */
    QueueChanges resident;
    uint64_t stored;
    char *path; /* where the file was made, if there is one */
    int descriptor;
};

static int compare_pages(const void *a, const void *b)
{
    const Page *x = a, *y = b;
    return x->rank != y->rank ? ORDER(x->rank, y->rank)
                              : key_compare((Key){x->time, x->place}, (Key){y->time, y->place});
}

static bool fail_file(const Ledger *ledger, GError **error)
{
    error_from_errno(error, ledger->path);
    g_prefix_error(error, "queues: needs a temporary file, in a folder that TMPDIR may name: ");
    return false;
}

static bool spill(Ledger *ledger, const QueueChanges *changes, GError **error)
{
    if (!ledger->path) {
        ledger->path = g_build_filename(g_get_tmp_dir(), "froomfs-XXXXXX", NULL);
        ledger->descriptor = mkostemp(ledger->path, O_CLOEXEC);
        if (ledger->descriptor < 0 || unlink(ledger->path) != 0)
            return fail_file(ledger, error);
    }
    return write_fully(ledger->descriptor, changes->at, changes->count * sizeof *changes->at) ||
           fail_file(ledger, error);
}

static bool close_page(Ledger *ledger, Ref rank, QueueChanges *changes, GError **error)
{
    if (!changes->count)
        return true;
    uint64_t earliest = UINT64_MAX;
    vec_each (change, changes)
        earliest = MIN(earliest, change->time);
    vec_push(&ledger->pages, {earliest, ledger->stored, rank, (uint32_t)changes->count});
    ledger->stored += changes->count;
    if (ledger->stored <= RESIDENT_CHANGES)
        vec_append(&ledger->resident, changes->at, changes->count);
    else if (!spill(ledger, changes, error))
        return false;
    changes->count = 0;
    return true;
}

static bool sweep(Ledger *ledger, View *view, QueueChanges *open, Ref ranks, GError **error)
{
    size_t page_size = CLAMP(OPEN_CHANGES / MAX(ranks, 1), SMALLEST_PAGE, LARGEST_PAGE);
    g_auto(Exchange) exchange = {.view = view};
    for (;;) {
        Transfer transfer;
        Stay stay;
        bool more;
        if (!exchange_next(&exchange, &transfer, &more, error))
            return false;
        if (!more)
            return true;
        if (stay_of(&exchange, &transfer, &stay) && stay.from < stay.to) {
            QueueChanges *changes = &open[stay.rank];
            QueueChange enters = {.time = stay.from}, leaves = {.time = stay.to};
            enters.by[stay.queue] = 1;
            leaves.by[stay.queue] = -1;
            vec_push(changes, enters);
            vec_push(changes, leaves);
            if (changes->count >= page_size && !close_page(ledger, stay.rank, changes, error))
                return false;
        }
        exchange_release(&exchange, &transfer.send);
        exchange_release(&exchange, &transfer.receive);
    }
}

static bool fill_ledger(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Ledger *ledger = result;
    Ref ranks = layout_rank_count(view_layout(view));
    auto_vec VEC(QueueChanges) open = {0};
    vec_pad(&open, ranks);
    bool ok = sweep(ledger, view, open.at, ranks, error);
    for (Ref rank = 0; rank < ranks; rank++) {
        ok = ok && close_page(ledger, rank, &open.at[rank], error);
        vec_free(&open.at[rank]);
    }
    vec_sort(&ledger->pages, compare_pages);
    return ok;
}

static void clear_ledger(void *result)
{
    Ledger *ledger = result;
    if (ledger->path && ledger->descriptor >= 0)
        close(ledger->descriptor);
    g_free(ledger->path);
    vec_free(&ledger->pages);
    vec_free(&ledger->resident);
}

const Ledger *view_ledger(View *view, GError **error)
{
    static const Memo memo = {sizeof(Ledger), fill_ledger, clear_ledger};
    return view_memo(view, &memo, error);
}

static void push_change(QueueChanges *heap, QueueChange change)
{
    size_t hole = heap->count;
    vec_extend(heap, 1);
    for (; hole && heap->at[(hole - 1) / 2].time > change.time; hole = (hole - 1) / 2)
        heap->at[hole] = heap->at[(hole - 1) / 2];
    heap->at[hole] = change;
}

static void pop_change(QueueChanges *heap)
{
    QueueChange *at = heap->at, last = at[--heap->count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < heap->count; hole = child) {
        child += child + 1 < heap->count && at[child + 1].time < at[child].time;
        if (at[child].time >= last.time)
            break;
        at[hole] = at[child];
    }
    at[hole] = last;
}

static bool load_page(const Ledger *ledger, const Page *page, QueueChanges *heap, GError **error)
{
    QueueChange changes[LARGEST_PAGE];
    size_t size = page->count * sizeof *changes, resident = ledger->resident.count;
    if (page->place < resident)
        memcpy(changes, ledger->resident.at + page->place, size);
    else if (pread(ledger->descriptor, changes, size,
                   (off_t)((page->place - resident) * sizeof *changes)) != (ssize_t)size)
        return fail_file(ledger, error);
    for (size_t i = 0; i < page->count; i++)
        push_change(heap, changes[i]);
    return true;
}

bool ledger_next(const Ledger *ledger, Ref rank, LedgerPosition *position, QueueChange *sum,
                 GError **error)
{
    QueueChanges *heap = &position->loaded;
    if (!position->page)
        position->page = vec_bisect(&ledger->pages, page, page->rank < rank);
    for (; position->page < ledger->pages.count; position->page++) {
        const Page *page = &ledger->pages.at[position->page];
        if (page->rank != rank || (heap->count && page->time > heap->at[0].time))
            break;
        if (!load_page(ledger, page, heap, error))
            return false;
    }
    *sum = (QueueChange){.time = heap->count ? heap->at[0].time : NO_MORE_CHANGES};
    for (; heap->count && heap->at[0].time == sum->time; pop_change(heap))
        for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
            sum->by[queue] += heap->at[0].by[queue];
    return true;
}
