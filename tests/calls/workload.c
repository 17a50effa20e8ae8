#include "workload.h"

Workload workload_begin(unsigned regions)
{
    g_autoptr(GString) notation = g_string_new("without clock\n");
    for (unsigned i = 0; i < regions; i++)
        g_string_append_printf(notation, "region r%u\n", i);
    return (Workload){trace_parse(format("%s0:", notation->str)), 0, 1};
}

static void add(Workload *workload, Kind kind, uint64_t region)
{
    Record *event = record_new(kind, &region, 1, 0);
    event->time = ++workload->time;
    g_ptr_array_add(trace_location(workload->trace, 0)->events, event);
}

void workload_enter(Workload *workload, unsigned region)
{
    add(workload, KIND_Enter, region);
}

void workload_leave(Workload *workload, unsigned region)
{
    add(workload, KIND_Leave, region);
}

void workload_call(Workload *workload, unsigned region)
{
    workload_enter(workload, region);
    workload_leave(workload, region);
}

unsigned workload_roll(Workload *workload, unsigned sides)
{
    workload->dice = workload->dice * 6364136223846793005 + 1442695040888963407;
    return (unsigned)((workload->dice >> 32) * sides >> 32);
}

const char *workload_end(Workload *workload)
{
    g_autoptr(Trace) trace = workload->trace;
    return trace_write(trace, scratch_path("workload"));
}

const char *noisy_trace(unsigned calls)
{
    Workload workload = workload_begin(64);
    while (calls--)
        workload_call(&workload, workload_roll(&workload, 64));
    return workload_end(&workload);
}

static void append_call(GString *text, const Trace *trace, const Record *event)
{
    bool in_context =
        event->kind == KIND_CallingContextEnter || event->kind == KIND_CallingContextLeave;
    if (!in_context && event->kind != KIND_Enter && event->kind != KIND_Leave)
        return;
    uint64_t region = event->field[0];
    if (in_context)
        region = record_get(trace_find(trace, TYPE_CONTEXT, region), "region");
    bool enters = event->kind == KIND_Enter || event->kind == KIND_CallingContextEnter;
    g_string_append_c(text, enters ? '+' : '-');
    g_string_append(text, trace_name(trace, TYPE_REGION, region));
    g_string_append_c(text, '\n');
}

const char *calls_of(const char *anchor)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    GString *text = g_string_new(NULL);
    for (unsigned l = 0; l < trace->locations->len; l++) {
        const Location *location = trace->locations->pdata[l];
        g_string_append_printf(text, "%" G_GUINT64_FORMAT ":\n", location->id);
        for (unsigned e = 0; e < location->events->len; e++)
            append_call(text, trace, location->events->pdata[e]);
    }
    return test_keep(g_string_free(text, FALSE));
}
