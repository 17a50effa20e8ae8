#include "test.h"
#include "verify.h"

#include <inttypes.h>
#include <stdlib.h>

/* Records that pair up: the first kind opens, and the second closes. They belong to a location or
 * to a process, and the named field, if any, tells the pairs apart. */
static const struct {
    Kind opens, closes;
    Defect sort;
    bool by_process;
    const char *key;
} pairs[] = {
    {KIND_MpiIsend, KIND_MpiIsendComplete, UNPAIRED_REQUESTS, true, "request"},
    {KIND_MpiIrecvRequest, KIND_MpiIrecv, UNPAIRED_REQUESTS, true, "request"},
    {KIND_COUNT, KIND_MpiRequestCancelled, UNPAIRED_REQUESTS, true, "request"},
    {KIND_NonBlockingCollectiveRequest, KIND_NonBlockingCollectiveComplete, UNPAIRED_REQUESTS, true,
     "request"},
    {KIND_MpiCollectiveBegin, KIND_MpiCollectiveEnd, PARTIAL_COLLECTIVES, false, NULL},
    {KIND_RmaCollectiveBegin, KIND_RmaCollectiveEnd, UNPAIRED_OTHERS, false, NULL},
    {KIND_OmpFork, KIND_OmpJoin, UNPAIRED_OTHERS, false, NULL},
    {KIND_ThreadFork, KIND_ThreadJoin, UNPAIRED_OTHERS, false, NULL},
    {KIND_ThreadTeamBegin, KIND_ThreadTeamEnd, UNPAIRED_OTHERS, false, "team"},
    {KIND_ThreadBegin, KIND_ThreadEnd, UNPAIRED_OTHERS, false, NULL},
    {KIND_ProgramBegin, KIND_ProgramEnd, UNPAIRED_OTHERS, true, NULL},
    {KIND_OmpAcquireLock, KIND_OmpReleaseLock, UNPAIRED_OTHERS, true, "lock"},
    {KIND_ThreadAcquireLock, KIND_ThreadReleaseLock, UNPAIRED_OTHERS, true, "lock"},
    {KIND_IoCreateHandle, KIND_IoDestroyHandle, UNPAIRED_OTHERS, true, "handle"},
    {KIND_IoOperationBegin, KIND_IoOperationComplete, UNPAIRED_OTHERS, true, "matching"},
};

/* Something that is whole when its balance is zero. */
typedef struct {
    uint64_t key[5]; /* the sort, then whatever tells it from others */
    int64_t balance;
} Account;

typedef struct {
    const Trace *trace;
    GHashTable *accounts;
    GHashTable *collectives; /* Accounts of {comm, process}, counting calls */
    Defects defects;
} Audit;

static unsigned account_hash(const void *data)
{
    const uint64_t *key = data;

    return (unsigned)((((key[0] * 31 + key[1]) * 8191 + key[2]) * 127 + key[3]) * 131071 + key[4]);
}

static int account_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(((Account *)a)->key)) == 0;
}

static void book(GHashTable *accounts, Account entry)
{
    Account *account = g_hash_table_lookup(accounts, &entry);

    if (account) {
        account->balance += entry.balance;
    } else {
        account = g_new(Account, 1);
        *account = entry;
        g_hash_table_add(accounts, account);
    }
}

static void audit_pair(Audit *audit, const Location *location, const Record *event)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (event->kind != pairs[i].opens && event->kind != pairs[i].closes)
            continue;
        /* Requests of all kinds share their ids. */
        book(audit->accounts,
             (Account){{pairs[i].sort, pairs[i].sort == UNPAIRED_REQUESTS ? 0 : i,
                        pairs[i].by_process ? location_process(location) : location->id,
                        pairs[i].key ? record_get(event, pairs[i].key) : 0},
                       event->kind == pairs[i].opens ? 1 : -1});
    }
}

static void audit_message(Audit *audit, const Location *location, const Record *event, bool sends)
{
    uint64_t comm = record_get(event, "comm");
    uint64_t own = location_process(location);
    uint64_t peer = trace_peer(audit->trace, location, comm, record_get(event, "peer"));

    book(audit->accounts, (Account){{UNMATCHED_MESSAGES, sends ? own : peer, sends ? peer : own,
                                     comm, record_get(event, "tag")},
                                    sends ? 1 : -1});
}

static void audit_location(Audit *audit, const Location *location)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();

    for (unsigned i = 0; i < location->events->len; i++) {
        Record *event = location->events->pdata[i];
        Kind kind = event->kind;

        if (kind == KIND_Enter || kind == KIND_CallingContextEnter) {
            g_ptr_array_add(stack, event);
        } else if (kind == KIND_Leave || kind == KIND_CallingContextLeave) {
            Record *enter = stack->len ? g_ptr_array_remove_index(stack, stack->len - 1) : NULL;
            audit->defects.count[UNBALANCED_CALLS] += !enter || enter->field[0] != event->field[0];
        } else if (kind == KIND_MpiSend || kind == KIND_MpiIsend) {
            audit_message(audit, location, event, true);
        } else if (kind == KIND_MpiRecv || kind == KIND_MpiIrecv) {
            audit_message(audit, location, event, false);
        } else if (kind == KIND_MpiCollectiveEnd || kind == KIND_NonBlockingCollectiveComplete) {
            book(audit->collectives,
                 (Account){{record_get(event, "comm"), location_process(location)}, 1});
        }
        audit_pair(audit, location, event);
    }
    audit->defects.count[UNBALANCED_CALLS] += stack->len;
}

static int64_t comm_size(const Trace *trace, const Record *comm)
{
    int64_t size = 0;

    for (unsigned slot = 2; slot < (comm->kind == KIND_InterComm ? 4U : 3U); slot++) {
        const Record *group = trace_find(trace, TYPE_GROUP, comm->field[slot]);
        const uint64_t *members;

        size += group ? record_list(group, &members) : 0;
    }
    return size;
}

/* Every member must have called as often as the one that called most. */
static uint64_t missing_calls(const Audit *audit, const Record *comm)
{
    int64_t size = comm_size(audit->trace, comm), most = 0, sum = 0;
    GHashTableIter iterator;
    Account *account;

    g_hash_table_iter_init(&iterator, audit->collectives);
    while (g_hash_table_iter_next(&iterator, (void **)&account, NULL))
        if (account->key[0] == comm->field[0]) {
            most = MAX(most, account->balance);
            sum += account->balance;
        }
    return size ? (uint64_t)llabs(size * most - sum) : 0;
}

static void add_balance(void *data, void *same G_GNUC_UNUSED, void *defects)
{
    const Account *account = data;

    ((Defects *)defects)->count[account->key[0]] += (uint64_t)llabs(account->balance);
}

Defects trace_defects(const Trace *trace)
{
    g_autoptr(GHashTable) accounts =
        g_hash_table_new_full(account_hash, account_equal, g_free, NULL);
    g_autoptr(GHashTable) calls = g_hash_table_new_full(account_hash, account_equal, g_free, NULL);
    Audit audit = {trace, accounts, calls, {{0}}};

    for (unsigned i = 0; i < trace->locations->len; i++)
        audit_location(&audit, trace->locations->pdata[i]);
    g_hash_table_foreach(accounts, add_balance, &audit.defects);
    for (unsigned i = 0; i < trace->definitions->len; i++) {
        const Record *definition = trace->definitions->pdata[i];

        if (layout_of(definition->kind)->space == TYPE_COMM)
            audit.defects.count[PARTIAL_COLLECTIVES] += missing_calls(&audit, definition);
    }
    return audit.defects;
}

void assert_stays_whole_at(const char *file, int line, const Trace *source, const char *anchor)
{
    static const char *const sorts[] = {"unbalanced calls", "unmatched messages",
                                        "unpaired requests", "partial collectives",
                                        "other unpaired records"};
    g_autoptr(Trace) trace = trace_read(anchor);
    Defects before = source ? trace_defects(source) : (Defects){{0}};
    Defects after = trace_defects(trace);

    for (Defect sort = 0; sort < DEFECT_SORTS; sort++)
        if (after.count[sort] && !before.count[sort])
            test_fail(file, line, "%s has %" PRIu64 " %s", anchor, after.count[sort], sorts[sort]);
}
