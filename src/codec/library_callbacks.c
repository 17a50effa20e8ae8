/* From libotf2's callbacks to records in the order of def_kinds. */
#include "codec/library.h"
#include "codec/wire.h"

/* Call sites are deprecated, and old archives have them all the same. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef OTF2_AttributeValue AttributeValue;

static OTF2_CallbackCode append(RawDefs *raw, u64 id, const Def *def)
{
    vec_push(&raw->ids[def_kinds[def->kind].space], id);
    defs_append(raw->defs, def);
    return OTF2_CALLBACK_SUCCESS;
}

/* Adds a record with room for `items` repetitions, and gives that room. */
static u64 *add(RawDefs *raw, DefKind kind, u64 id, const u64 *fixed, size_t items)
{
    const Schema *schema = &def_kinds[kind].schema;
    Def *def = defs_make(raw->defs, kind, NULL, schema->fixed + items * schema->repeated);
    memcpy(def->words, fixed, schema->fixed * sizeof *fixed);
    append(raw, id, def);
    return def->words + schema->fixed;
}

static u64 word_of(u8 type, AttributeValue value)
{
    ValueForm form = value_form(type);
    return value_widen(form, form.width == 1   ? value.uint8
                             : form.width == 2 ? value.uint16
                             : form.width == 4 ? value.uint32
                                               : value.uint64);
}

static u64 add_text(RawDefs *raw, const char *text)
{
    u64 id = defs_count(raw->defs, SPACE_TEXT);
    append(raw, id, defs_make_text(raw->defs, DEF_TEXT, text));
    return id;
}

#define UNWRAP(...) __VA_ARGS__

/* A callback whose record has a list, of `count` items that are the expression `item` of i. */
#define ON_LIST(Name, parameters, kind, id, count, item, ...)                                      \
    static OTF2_CallbackCode on_##Name(void *raw, UNWRAP parameters)                               \
    {                                                                                              \
        u64 *items = add(raw, kind, id, (const u64[]){__VA_ARGS__}, count);                        \
        for (size_t i = 0; i != (count); i++)                                                      \
            items[i] = (item);                                                                     \
        return OTF2_CALLBACK_SUCCESS;                                                              \
    }
#define ON(Name, parameters, kind, id, ...) ON_LIST(Name, parameters, kind, id, 0, 0, __VA_ARGS__)
#define ON_PROPERTY(Name, Owner, kind)                                                             \
    ON(Name, (Owner owner, u32 name, u8 type, AttributeValue value), kind, 0, owner, name, type,   \
       word_of(type, value))

// clang-format off
ON(Paradigm, (u8 paradigm, u32 name, u8 class), DEF_PARADIGM, paradigm, name, paradigm, class)
ON(ParadigmProperty, (u8 paradigm, u8 property, u8 type, AttributeValue value),
   DEF_PARADIGM_PROPERTY, 0, paradigm, property, type, word_of(type, value))
ON(Attribute, (u32 id, u32 name, u32 description, u8 type), DEF_ATTRIBUTE, id, name, description, type)
ON(SystemTreeNode, (u32 id, u32 name, u32 class, u32 parent), DEF_NODE, id, name, class, parent)
ON(SystemTreeNodeDomain, (u32 node, u8 domain), DEF_NODE_DOMAIN, 0, node, domain)
ON(LocationGroup, (u32 id, u32 name, u8 type, u32 node, u32 creator),
   DEF_PROCESS, id, name, type, node, creator)
ON(Location, (u64 id, u32 name, u8 type, u64 claimed_events G_GNUC_UNUSED, u32 group),
   DEF_LOCATION, id, name, type, group, id)
ON(Region, (u32 id, u32 name, u32 canonical, u32 description, u8 role, u8 paradigm, u32 flags,
            u32 file, u32 begin, u32 end),
   DEF_REGION, id, name, canonical, description, role, paradigm, flags, file, begin, end)
ON(Callsite, (u32 id, u32 file, u32 line, u32 entered, u32 left),
   DEF_CALLSITE, id, file, line, entered, left)
ON(Callpath, (u32 id, u32 parent, u32 region), DEF_CALLPATH, id, parent, region)
ON_LIST(Group, (u32 id, u32 name, u8 type, u8 paradigm, u32 flags, u32 count, const u64 *members),
        DEF_GROUP, id, count, members[i], name, type, paradigm, flags)
ON(MetricMember, (u32 id, u32 name, u32 description, u8 type, u8 mode, u8 value_type, u8 base,
                  int64_t exponent, u32 unit),
   DEF_MEMBER, id, name, description, type, mode, value_type, base, (u64)exponent, unit)
ON_LIST(MetricClass, (u32 id, u8 count, const u32 *members, u8 occurrence, u8 recorder_kind),
        DEF_METRIC_CLASS, id, count, members[i], occurrence, recorder_kind)
ON(MetricInstance, (u32 id, u32 class, u64 recorder, u8 scope_kind, u64 scope),
   DEF_METRIC_INSTANCE, id, class, recorder, scope_kind, scope)
ON(MetricClassRecorder, (u32 metric, u64 recorder), DEF_METRIC_RECORDER, 0, metric, recorder)
ON(Comm, (u32 id, u32 name, u32 group, u32 parent, u32 flags), DEF_COMM, id, name, group, parent, flags)
ON(InterComm, (u32 id, u32 name, u32 a, u32 b, u32 common, u32 flags),
   DEF_INTER_COMM, id, name, a, common, flags, b)
ON(Parameter, (u32 id, u32 name, u8 type), DEF_PARAMETER, id, name, type)
ON(RmaWin, (u32 id, u32 name, u32 comm, u32 flags), DEF_WINDOW, id, name, comm, flags)
ON(CartDimension, (u32 id, u32 name, u32 size, u8 periodic), DEF_DIMENSION, id, name, size, periodic)
ON_LIST(CartTopology, (u32 id, u32 name, u32 comm, u8 count, const u32 *dimensions),
        DEF_TOPOLOGY, id, count, dimensions[i], name, comm)
ON_LIST(CartCoordinate, (u32 topology, u32 rank, u8 count, const u32 *coordinates),
        DEF_COORDINATE, 0, count, coordinates[i], topology, rank)
ON(SourceCodeLocation, (u32 id, u32 file, u32 line), DEF_SOURCE_LINE, id, file, line)
ON(CallingContext, (u32 id, u32 region, u32 source, u32 parent), DEF_CONTEXT, id, region, source, parent)
ON(InterruptGenerator, (u32 id, u32 name, u8 mode, u8 base, int64_t exponent, u64 period),
   DEF_INTERRUPT, id, name, mode, base, (u64)exponent, period)
ON(IoRegularFile, (u32 id, u32 name, u32 scope), DEF_FILE, id, name, scope)
ON(IoDirectory, (u32 id, u32 name, u32 scope), DEF_DIRECTORY, id, name, scope)
ON(IoHandle, (u32 id, u32 name, u32 file, u8 paradigm, u32 flags, u32 comm, u32 parent),
   DEF_HANDLE, id, name, file, paradigm, flags, comm, parent)
ON(IoPreCreatedHandleState, (u32 handle, u8 mode, u32 flags), DEF_HANDLE_STATE, 0, handle, mode, flags)
ON_PROPERTY(SystemTreeNodeProperty, u32, DEF_NODE_PROPERTY)
ON_PROPERTY(LocationGroupProperty, u32, DEF_PROCESS_PROPERTY)
ON_PROPERTY(LocationProperty, u64, DEF_LOCATION_PROPERTY)
ON_PROPERTY(CallingContextProperty, u32, DEF_CONTEXT_PROPERTY)
ON_PROPERTY(IoFileProperty, u32, DEF_FILE_PROPERTY)
ON_PROPERTY(CallpathParameter, u32, DEF_CALLPATH_PARAMETER)
ON(DefMarker, (u32 id, const char *group, const char *category, u8 severity),
   DEF_MARKER_KIND, id, add_text(raw, group), add_text(raw, category), severity)
ON(Marker, (u64 time, u64 duration, u32 kind, u8 scope_kind, u64 scope, const char *text),
   DEF_MARKER, 0, kind, time, duration, scope_kind, scope, add_text(raw, text))
// clang-format on

static OTF2_CallbackCode on_String(void *data, u32 id, const char *text)
{
    RawDefs *raw = data;
    return append(raw, id, defs_make_text(raw->defs, DEF_STRING, text));
}

static OTF2_CallbackCode on_IoParadigm(void *raw, u8 id, u32 identification, u32 name, u8 class,
                                       u32 flags, u8 count, const u8 *properties, const u8 *types,
                                       const AttributeValue *values)
{
    u64 *item = add(raw, DEF_IO_PARADIGM, id, (u64[]){name, identification, class, flags}, count);
    for (size_t i = 0; i < count; i++) {
        *item++ = properties[i];
        *item++ = types[i];
        *item++ = word_of(types[i], values[i]);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_ClockProperties(void *data, u64 resolution, u64 offset,
                                            u64 claimed_length G_GNUC_UNUSED, u64 date)
{
    RawDefs *raw = data;
    if (!raw->has_resolution && resolution && resolution != OTF2_UNDEFINED_UINT64) {
        raw->has_resolution = true;
        raw->defs->resolution = resolution;
        raw->offset = offset;
        raw->date = date;
    }
    return OTF2_CALLBACK_SUCCESS;
}

OTF2_GlobalDefReaderCallbacks *library_def_callbacks(void)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
#define SET(Name) OTF2_GlobalDefReaderCallbacks_Set##Name##Callback(callbacks, on_##Name)
    SET(ClockProperties), SET(String), SET(Paradigm), SET(ParadigmProperty), SET(IoParadigm);
    SET(Attribute), SET(SystemTreeNode), SET(SystemTreeNodeProperty), SET(SystemTreeNodeDomain);
    SET(LocationGroup), SET(LocationGroupProperty), SET(Location), SET(LocationProperty);
    SET(Region), SET(Callsite), SET(Callpath), SET(CallpathParameter), SET(Group);
    SET(MetricMember), SET(MetricClass), SET(MetricInstance), SET(MetricClassRecorder);
    SET(Comm), SET(InterComm), SET(Parameter), SET(RmaWin);
    SET(CartDimension), SET(CartTopology), SET(CartCoordinate), SET(SourceCodeLocation);
    SET(CallingContext), SET(CallingContextProperty), SET(InterruptGenerator);
    SET(IoRegularFile), SET(IoDirectory), SET(IoFileProperty), SET(IoHandle);
    SET(IoPreCreatedHandleState);
    return callbacks;
}

OTF2_MarkerReaderCallbacks *library_marker_callbacks(void)
{
    OTF2_MarkerReaderCallbacks *callbacks = OTF2_MarkerReaderCallbacks_New();
    OTF2_MarkerReaderCallbacks_SetDefMarkerCallback(callbacks, on_DefMarker);
    OTF2_MarkerReaderCallbacks_SetMarkerCallback(callbacks, on_Marker);
    return callbacks;
}
