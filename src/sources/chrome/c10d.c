/*
 * PyTorch's distributed package, as Kineto records it.
 *
 * An operator such as "c10d::allreduce_" starts each operation. With NCCL and RCCL, it holds
 * "record_param_comms", which has the group and the sizes; that holds "nccl:all_reduce", and that
 * the launch of a kernel, which in newer versions repeats those arguments. With gloo, a thread of
 * its own runs "gloo:all_reduce".
 */
#include "sources/chrome/producers.h"
#include "trace/devices.h"

#include <otf2/otf2.h>

typedef enum { PLAIN, OPERATOR, PARAMETERS, NCCL_CALL, GLOO_CALL, NCCL_KERNEL } Layer;

typedef struct {
    Ref thread;
    const Slice *slice;
    bool is_listed;
} CommKernel;

typedef struct {
    Collection *collection;
    Bytes layers; /* by slot */
    VEC(CommKernel) kernels;
    Table kernel_of; /* a correlation -> the first of its kernels + 1 */
    Ref correlation;
    GHashTable *members; /* the name of a group -> its array of ranks, in the header */
} CallFinder;

static Layer layer_of(const Collection *collection, const SliceRegion *region)
{
    const char *name = defs_string(collection->defs, region->name);
    if (region->kind >= SLICE_KERNEL)
        return region->kind == SLICE_KERNEL && kernel_communicates(name) ? NCCL_KERNEL : PLAIN;
    return g_str_has_prefix(name, "c10d::")          ? OPERATOR
           : g_str_equal(name, "record_param_comms") ? PARAMETERS
           : g_str_has_prefix(name, "nccl:")         ? NCCL_CALL
           : g_str_has_prefix(name, "gloo:")         ? GLOO_CALL
                                                     : PLAIN;
}

void c10d_interpret(Collection *collection)
{
    vec_each (region, &collection->regions)
        if (layer_of(collection, region) == GLOO_CALL)
            region->kind = SLICE_HOST_COMMUNICATION;
}

/* Arguments. Each of these takes NULL for a slice. */

static const char *text_argument(const CallFinder *finder, const Slice *slice, const char *name,
                                 bool is_json)
{
    Collection *collection = finder->collection;
    uint64_t string;
    return slice && attributes_get(&collection->attributes, slice,
                                   attribute_named(collection, name, OTF2_TYPE_STRING, is_json),
                                   &string)
               ? defs_string(collection->defs, string)
               : NULL;
}

/* -1 if there is none. */
static int64_t count_argument(const CallFinder *finder, const Slice *slice, const char *name)
{
    Ref attribute = attribute_named(finder->collection, name, OTF2_TYPE_INT64, false);
    uint64_t value;
    return slice && attributes_get(&finder->collection->attributes, slice, attribute, &value)
               ? MAX((int64_t)value, -1)
               : -1;
}

static json_object *item_of(json_object *array, size_t index)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_get_idx(array, index)
                                                       : NULL;
}

/* A new reference to one of the inputs that record_shapes lists, or NULL. */
static json_object *input_of(const CallFinder *finder, const Slice *slice, const char *list,
                             size_t index)
{
    const char *text = text_argument(finder, slice, list, true);
    g_autoptr(json_object) inputs = text ? json_tokener_parse(text) : NULL;
    return json_object_get(item_of(inputs, index));
}

/* By the name of a ScalarType, or of its type in C++. 0 if it is unknown. */
static uint64_t element_size(const char *type)
{
    static const struct {
        const char *part;
        uint8_t size;
    } sizes[] = {{"complexdouble", 16},
                 {"complex<double", 16},
                 {"complexhalf", 4},
                 {"complex", 8},
                 {"float8", 1},
                 {"int8", 1},
                 {"16", 2},
                 {"half", 2},
                 {"short", 2},
                 {"double", 8},
                 {"long", 8},
                 {"64", 8},
                 {"float", 4},
                 {"int", 4},
                 {"char", 1},
                 {"byte", 1},
                 {"bool", 1}};
    g_autofree char *lower = g_ascii_strdown(type ? type : "", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (strstr(lower, sizes[i].part))
            return sizes[i].size;
    return 0;
}

static uint64_t first_input_bytes(const CallFinder *finder, const Slice *slice)
{
    g_autoptr(json_object) type = input_of(finder, slice, "Input type", 0);
    g_autoptr(json_object) extents = input_of(finder, slice, "Input Dims", 0);
    uint64_t bytes = extents ? element_size(json_object_get_string(type)) : 0;
    for (size_t i = 0; item_of(extents, i); i++)
        bytes *= (uint64_t)json_object_get_int64(item_of(extents, i));
    return bytes;
}

/* The rank in the job of a group's member. The arguments shorten long lists, unlike the header. */
static Ref rank_in_job(const CallFinder *finder, const Slice *slice, int64_t member)
{
    const char *group = text_argument(finder, slice, "Process Group Name", false);
    const char *list = text_argument(finder, slice, "Process Group Ranks", false);
    g_autoptr(json_object) listed = list ? json_tokener_parse(list) : NULL;
    json_object *ranks = group ? g_hash_table_lookup(finder->members, group) : NULL;
    json_object *rank = member < 0 ? NULL : item_of(item_of(ranks, 0) ? ranks : listed, member);
    if (rank)
        member = json_object_get_int64(rank);
    return member < 0 || member >= MAX_LOCATIONS ? NO_REF : (Ref)member;
}

/* NCCL. Either of `parameters` and `call` may be NULL. */

static unsigned nccl_operation(const CallFinder *finder, const Slice *parameters, const Slice *call)
{
    const char *name = text_argument(finder, parameters, "Collective name", false);
    unsigned operation = name ? operation_named(name) : OPERATION_UNKNOWN;
    if (operation == OPERATION_UNKNOWN && call)
        operation = operation_named(slice_name(finder->collection, call) + strlen("nccl:"));
    /* Unless the splits are known to be even, some pairs may exchange nothing. */
    if (operation == OTF2_COLLECTIVE_OP_ALLTOALL &&
        g_strcmp0(text_argument(finder, parameters, "In split size", false), "[]") != 0)
        return OTF2_COLLECTIVE_OP_ALLTOALLV;
    return operation;
}

/* Without the name of a group, only its stream tells it from others. */
static Ref nccl_group(const CallFinder *finder, const Slice *parameters, const Thread *stream)
{
    const char *name = text_argument(finder, parameters, "Process Group Name", false);
    const char *purpose = text_argument(finder, parameters, "Process Group Description", false);
    const char *ranks = text_argument(finder, parameters, "Process Group Ranks", false);
    g_autoptr(GString) text = g_string_new("nccl");
    if (purpose && g_str_equal(purpose, "undefined"))
        purpose = NULL;
    for (size_t i = 0; i < 3; i++) {
        const char *part = (const char *[]){name, purpose, ranks}[i];
        if (part && *part)
            g_string_append_printf(text, " %s", part);
    }
    if (!name && !ranks)
        g_string_append_printf(text, " on stream %" G_GINT64_FORMAT, (int64_t)stream->naming.label);
    return defs_intern(finder->collection->defs, text->str);
}

/* The call is named "nccl:send 0->1" or "nccl:recv 1<-0". */
static Ref nccl_peer(const CallFinder *finder, const Slice *parameters, const Slice *call,
                     bool sends)
{
    int64_t member = count_argument(finder, parameters, sends ? "Dst Rank" : "Src Rank");
    const char *arrow =
        call ? strstr(slice_name(finder->collection, call), sends ? "->" : "<-") : NULL;
    if (member < 0 && arrow && g_ascii_isdigit(arrow[2]))
        member = g_ascii_strtoll(arrow + 2, NULL, 10);
    return rank_in_job(finder, parameters, member);
}

static void add_nccl_call(CallFinder *finder, CommKernel *kernel, unsigned operation,
                          const Slice *parameters, const Slice *call)
{
    Collection *collection = finder->collection;
    uint64_t size = element_size(text_argument(finder, parameters, "dtype", false));
    int64_t in = count_argument(finder, parameters, "In msg nelems");
    int64_t out = count_argument(finder, parameters, "Out msg nelems");
    uint64_t sent = in >= 0 && size ? (uint64_t)in * size : first_input_bytes(finder, call);
    const Slice *slice = kernel->slice;
    LibraryCall made = {slice->start,
                        slice->start,
                        slice->end,
                        sent,
                        out >= 0 && size ? (uint64_t)out * size : sent,
                        (uint64_t)count_argument(finder, parameters, "Seq") + 1,
                        kernel->thread,
                        NO_REF,
                        nccl_group(finder, parameters, &collection->threads.at[kernel->thread]),
                        .peer = nccl_peer(finder, parameters, call, operation == OPERATION_SEND),
                        .operation = operation};
    vec_push(&collection->library_calls, made);
    kernel->is_listed = true;
}

static void list_kernels(CallFinder *finder)
{
    Collection *collection = finder->collection;
    for (Ref thread = 0; thread < collection->threads.count; thread++) {
        vec_each (slice, &collection->threads.at[thread].slices) {
            Key key = {0, 0};
            if (finder->layers.at[slice->slot] != NCCL_KERNEL)
                continue;
            vec_push(&finder->kernels, {thread, slice, false});
            if (attributes_get(&collection->attributes, slice, finder->correlation, &key.a) &&
                !table_get(&finder->kernel_of, key))
                table_set(&finder->kernel_of, key, finder->kernels.count);
        }
    }
}

static const Slice *if_around(const Slice *outer, const Slice *inner)
{
    return outer && outer->end >= inner->end && outer->end > inner->start ? outer : NULL;
}

static bool is_message(unsigned operation)
{
    return operation == OPERATION_SEND || operation == OPERATION_RECEIVE;
}

typedef struct {
    const Slice *parameters, *call;
} NcclRequest;

/* Messages that are started as a batch come one after the other, and then one kernel runs all. */
static void follow_launches(CallFinder *finder, const Thread *thread)
{
    auto_vec VEC(NcclRequest) batch = {0};
    NcclRequest latest = {NULL, NULL};
    vec_each (slice, &thread->slices) {
        Layer layer = finder->layers.at[slice->slot];
        Key key = {0, 0};
        if (layer == PARAMETERS || layer == NCCL_CALL) {
            latest = layer == PARAMETERS
                         ? (NcclRequest){slice, NULL}
                         : (NcclRequest){if_around(latest.parameters, slice), slice};
            if (batch.count && latest.parameters &&
                vec_last(&batch)->parameters == latest.parameters)
                batch.count--;
            if (is_message(nccl_operation(finder, latest.parameters, latest.call)))
                vec_push(&batch, latest);
        }
        if (slice_region(finder->collection, slice)->kind != SLICE_API_CALL ||
            !attributes_get(&finder->collection->attributes, slice, finder->correlation, &key.a))
            continue;
        uint64_t number = table_set(&finder->kernel_of, key, 0);
        if (!number)
            continue;
        CommKernel *kernel = &finder->kernels.at[number - 1];
        const Slice *parameters = if_around(latest.parameters, slice);
        const Slice *call = if_around(latest.call, slice);
        if (text_argument(finder, kernel->slice, "Collective name", false))
            parameters = kernel->slice;
        unsigned operation = nccl_operation(finder, parameters, call);
        if (operation < OPERATION_SEND)
            add_nccl_call(finder, kernel, operation, parameters, call);
        for (size_t i = 0; operation >= OPERATION_SEND && i < batch.count; i++)
            add_nccl_call(finder, kernel,
                          nccl_operation(finder, batch.at[i].parameters, batch.at[i].call),
                          batch.at[i].parameters, batch.at[i].call);
        batch.count = 0;
    }
}

/* A kernel of a graph, or one that was launched before the profile began, speaks for itself. */
static void add_other_kernels(CallFinder *finder)
{
    vec_each (kernel, &finder->kernels) {
        if (kernel->is_listed)
            continue;
        unsigned operation = nccl_operation(finder, kernel->slice, NULL);
        const char *name = strchr(slice_name(finder->collection, kernel->slice), '_');
        if (operation == OPERATION_UNKNOWN && name)
            operation = operation_named(name);
        if (operation == OPERATION_UNKNOWN)
            finder->collection->remarks[REMARK_LONE_MESSAGE]++;
        else
            add_nccl_call(finder, kernel, operation, kernel->slice, NULL);
    }
}

/* gloo. */

typedef struct {
    unsigned operation;
    bool is_operator;
    Ref thread;
    const Slice *slice;
} GlooSlice;

static int compare_gloo_slices(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const GlooSlice *x = a, *y = b;
    if (x->operation != y->operation)
        return ORDER(x->operation, y->operation);
    return x->slice->start != y->slice->start ? ORDER(x->slice->start, y->slice->start)
                                              : ORDER(y->is_operator, x->is_operator);
}

/* -1 if there is none. */
static int64_t scalar_input(const CallFinder *finder, const Slice *slice, size_t index)
{
    g_autoptr(json_object) value = input_of(finder, slice, "Concrete Inputs", index);
    const char *text = json_object_get_string(value);
    return text && g_ascii_isdigit(*text) ? g_ascii_strtoll(text, NULL, 10) : -1;
}

/* `starter` is the operator, or the call itself if that is not in the trace. */
static void add_gloo_call(CallFinder *finder, const GlooSlice *call, const GlooSlice *starter)
{
    enum { PEER = 2, TAG };
    Collection *collection = finder->collection;
    const Provenance *own = &collection->provenance;
    uint64_t bytes = first_input_bytes(finder, call->slice);
    LibraryCall made = {starter->slice->start,
                        call->slice->start,
                        call->slice->end,
                        bytes,
                        bytes,
                        .thread = call->thread,
                        starter->thread,
                        defs_intern(collection->defs, "gloo"),
                        .peer = NO_REF,
                        .operation = call->operation};
    if (call->operation == OTF2_COLLECTIVE_OP_ALLGATHER && own->world_size != NO_REF)
        made.received *= own->world_size;
    if (is_message(call->operation)) {
        made.peer = own->world_size == 2 && own->rank < 2
                        ? 1 - own->rank
                        : rank_in_job(finder, NULL, scalar_input(finder, starter->slice, PEER));
        made.tag = (uint32_t)MAX(scalar_input(finder, starter->slice, TAG), 0);
    }
    vec_push(&collection->library_calls, made);
}

/* gloo's threads take the operations in the order in which the operators have queued them. */
static void add_gloo_calls(CallFinder *finder)
{
    Collection *collection = finder->collection;
    auto_vec VEC(GlooSlice) all = {0};
    for (Ref thread = 0; thread < collection->threads.count; thread++) {
        vec_each (slice, &collection->threads.at[thread].slices) {
            Layer layer = finder->layers.at[slice->slot];
            if (layer == NCCL_CALL && all.count && vec_last(&all)->thread == thread &&
                if_around(vec_last(&all)->slice, slice))
                all.count--;
            if (layer == OPERATOR || layer == GLOO_CALL)
                vec_push(&all, {operation_named(strchr(slice_name(collection, slice), ':')),
                                layer == OPERATOR, thread, slice});
        }
    }
    vec_sort_stably(&all, compare_gloo_slices);
    const GlooSlice *queued = all.at;
    vec_each (call, &all) {
        if (call->is_operator || call->operation == OPERATION_UNKNOWN)
            continue;
        while (queued < call && (!queued->is_operator || queued->operation != call->operation))
            queued++;
        add_gloo_call(finder, call, queued);
        queued += queued < call;
    }
}

void c10d_find_calls(Collection *collection)
{
    g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
    json_object *groups = member_of(member_of(collection->header, "distributedInfo"), "pg_config");
    for (size_t i = 0; item_of(groups, i); i++) {
        const char *name = json_object_get_string(member_of(item_of(groups, i), "pg_name"));
        if (name)
            g_hash_table_insert(members, (char *)name, member_of(item_of(groups, i), "ranks"));
    }
    CallFinder finder = {
        collection, .members = members,
        .correlation = attribute_named(collection, CORRELATION_NAME, OTF2_TYPE_UINT64, false)};
    vec_push(&finder.layers, PLAIN);
    vec_each (region, &collection->regions)
        vec_push(&finder.layers, layer_of(collection, region));
    list_kernels(&finder);
    vec_each (thread, &collection->threads)
        if (finder.kernels.count && !thread->is_stream)
            follow_launches(&finder, thread);
    add_other_kernels(&finder);
    add_gloo_calls(&finder);
    vec_free(&finder.layers);
    vec_free(&finder.kernels);
    table_clear(&finder.kernel_of);
}
