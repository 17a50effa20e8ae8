/* The profile against one that is made from what libotf2 reads, in the plainest way. */
#include "../support/support.h"

typedef struct {
    uint64_t calls, inclusive, exclusive;
    const Record *charged; /* the last event for which `inclusive` has grown */
} Expected;

/* Stacks are arrays of Expected. */
typedef struct {
    GPtrArray *stack;
    const char *interrupted;
} Task;

typedef struct {
    const Trace *trace;
    GHashTable *regions; /* by name */
    GHashTable *tasks;   /* by a text of their id; the thread's own code is "" */
    const char *running;
} Walk;

static Expected *region_of(const Walk *walk, uint64_t region)
{
    char *name = (char *)(trace_find(walk->trace, TYPE_REGION, region)
                              ? trace_name(walk->trace, TYPE_REGION, region)
                              : "(undefined)");
    if (!g_hash_table_contains(walk->regions, name))
        g_hash_table_insert(walk->regions, name, g_new0(Expected, 1));
    return g_hash_table_lookup(walk->regions, name);
}

static Task *task_of(const Walk *walk, const char *id)
{
    Task *task = g_hash_table_lookup(walk->tasks, id);
    if (!task) {
        task = test_keep(g_new(Task, 1));
        *task = (Task){test_keep(g_ptr_array_new()), ""};
        g_hash_table_insert(walk->tasks, (char *)id, task);
    }
    return task;
}

/* The time before an event belongs to the running task's calls, and to the thread's below them. */
static void charge(const Walk *walk, const Record *event, uint64_t ticks)
{
    const GPtrArray *stacks[] = {task_of(walk, "")->stack, task_of(walk, walk->running)->stack};
    Expected *region = NULL;
    for (int s = 0; s < 1 + !!*walk->running; s++) {
        for (unsigned depth = 0; depth < stacks[s]->len; depth++) {
            region = stacks[s]->pdata[depth];
            region->inclusive += region->charged == event ? 0 : ticks;
            region->charged = event;
        }
    }
    if (region)
        region->exclusive += ticks;
}

static void enter_context(const Walk *walk, GPtrArray *stack, uint64_t id)
{
    const Record *context = trace_find(walk->trace, TYPE_CONTEXT, id);
    if (!context) {
        g_ptr_array_set_size(stack, 0);
        return;
    }
    enter_context(walk, stack, record_get(context, "parent"));
    g_ptr_array_add(stack, region_of(walk, record_get(context, "region")));
}

static void follow(Walk *walk, const Record *event)
{
    Task *task = task_of(walk, walk->running);
    GPtrArray *stack = task->stack;
    if (event->kind == KIND_Enter) {
        g_ptr_array_add(stack, region_of(walk, event->field[0]));
        region_of(walk, event->field[0])->calls++;
    } else if (event->kind == KIND_Leave) {
        unsigned depth = stack->len;
        while (depth && stack->pdata[depth - 1] != region_of(walk, event->field[0]))
            depth--;
        g_ptr_array_set_size(stack, (int)(depth ? depth - 1 : stack->len));
    } else if (event->kind >= KIND_CallingContextEnter &&
               event->kind <= KIND_CallingContextSample) {
        enter_context(walk, stack, event->field[0]);
        if (event->kind == KIND_CallingContextLeave && stack->len)
            g_ptr_array_set_size(stack, (int)stack->len - 1);
    } else if (event->kind == KIND_ThreadTaskSwitch || event->kind == KIND_ThreadTaskComplete) {
        const char *id = event->field[2]
                             ? format("%u %u %u", (unsigned)event->field[0],
                                      (unsigned)event->field[1], (unsigned)event->field[2])
                             : "";
        if (event->kind == KIND_ThreadTaskComplete) {
            walk->running = g_str_equal(id, walk->running) ? task->interrupted : walk->running;
            return;
        }
        if (!g_hash_table_contains(walk->tasks, id))
            task_of(walk, id)->interrupted = walk->running;
        walk->running = id;
    }
}

static void assert_profile(const char *anchor)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    g_autoptr(GHashTable) regions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (unsigned l = 0; l < trace->locations->len; l++) {
        const GPtrArray *events = ((const Location *)trace->locations->pdata[l])->events;
        g_autoptr(GHashTable) tasks = g_hash_table_new(g_str_hash, g_str_equal);
        Walk walk = {trace, regions, tasks, ""};
        for (unsigned e = 0; e < events->len; e++) {
            const Record *event = events->pdata[e], *before = events->pdata[e ? e - 1 : 0];
            charge(&walk, event, event->time - before->time);
            follow(&walk, event);
        }
    }
    const Record *clock = trace_first(trace, KIND_ClockProperties);
    double resolution = clock ? (double)record_get(clock, "resolution") : 1e9;
    Json *profile = read_report(anchor, "report/profile");
    for (Json *const *row = report_table(profile, "regions"); *row; row++) {
        const char *name = cell_text(*row, "region");
        const Expected *expected = g_hash_table_lookup(regions, name);
        test_note("%s in %s", name, anchor);
        require(expected, "no such region");
        /* Most calls of the context tree have no record. */
        if (!trace_count(trace, KIND_CallingContext))
            assert_near(cell_number(*row, "calls"), (double)expected->calls, 0);
        assert_near(cell_number(*row, "inclusive_s"), expected->inclusive / resolution, 1e-10);
        assert_near(cell_number(*row, "exclusive_s"), expected->exclusive / resolution, 1e-10);
        g_hash_table_remove(regions, name);
    }
    GHashTableIter others;
    g_hash_table_iter_init(&others, regions);
    for (void *name, *other; g_hash_table_iter_next(&others, &name, &other);)
        require(!((Expected *)other)->calls && !((Expected *)other)->inclusive, "%s is missing",
                (char *)name);
}

TEST_EACH(a_random_profile_agrees_with_libotf2, 12)
{
    Shape shape = random_shape((unsigned)i);
    shape.actions = i ? shape.actions : 3000;
    assert_profile(random_trace(shape));
}

TEST_EACH(so_does_one_of_unbalanced_calls_tasks_or_samples, 12)
{
    assert_profile(random_calls((unsigned)i));
}

TEST_EACH(so_does_a_real_one, corpus_count())
{
    assert_profile(corpus_anchor(i));
}
