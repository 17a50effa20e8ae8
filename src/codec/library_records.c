/* From records to libotf2's writers, in an order in which nothing is used before its definition. */
#include "codec/library.h"
#include "codec/wire.h"

/* Call sites are deprecated, and a view keeps those of its source all the same. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* A number that is stored at full length; all ones would take one byte. */
static const uint64_t LONGEST = UINT64_MAX - 1;

typedef struct {
    const ArchiveFacts *facts;
    OTF2_GlobalDefWriter *writer;
    Ref written[SPACE_COUNT];
    Words words;
    OTF2_ErrorCode status;
} Writing;

/* A record's words as the archive has them: only locations have ids of their own. */
static const uint64_t *export_words(const Defs *defs, const Def *def, Words *words)
{
    words->count = 0;
    vec_append(words, def->words, def->count);
    for (size_t i = 0; i < def->count; i++)
        if (schema_space(def_schema(def), def->words, i) == SPACE_LOCATION)
            words->at[i] = def->words[i] == NO_REF
                               ? OTF2_UNDEFINED_LOCATION
                               : defs_word(defs, SPACE_LOCATION, def->words[i], LOCATION_ID);
    return words->at;
}

static OTF2_AttributeValue value_of(const uint64_t *typed)
{
    OTF2_AttributeValue value = {.uint64 = typed[1]};
    unsigned width = value_form(typed[0]).width;
    if (width == 1)
        value.uint8 = (uint8_t)typed[1];
    else if (width == 2)
        value.uint16 = (uint16_t)typed[1];
    else if (width == 4)
        value.uint32 = (uint32_t)typed[1];
    return value;
}

static OTF2_ErrorCode write_io_paradigm(OTF2_GlobalDefWriter *writer, Ref id, const uint64_t *w,
                                        size_t count)
{
    uint8_t properties[UINT8_MAX], types[UINT8_MAX];
    OTF2_AttributeValue values[UINT8_MAX];
    for (size_t i = 0; i < count; i++) {
        const uint64_t *item = w + 4 + 3 * i;
        properties[i] = (uint8_t)item[0];
        types[i] = (uint8_t)item[1];
        values[i] = value_of(item + 1);
    }
    return OTF2_GlobalDefWriter_WriteIoParadigm(writer, id, w[1], w[0], w[2], w[3], count,
                                                properties, types, values);
}

static OTF2_ErrorCode write_record(Writing *writing, Ref id, const Def *def)
{
    const Schema *schema = def_schema(def);
    const uint64_t *w = export_words(writing->facts->defs, def, &writing->words);
    const uint64_t *counts = writing->facts->counts;
    size_t n = schema->repeated ? (def->count - schema->fixed) / schema->repeated : 0;
    uint32_t list[UINT8_MAX];
    for (size_t i = 0; i < MIN(n, UINT8_MAX); i++)
        list[i] = (uint32_t)w[schema->fixed + i];

#define AS(kind, Name, ...)                                                                        \
    case kind:                                                                                     \
        return OTF2_GlobalDefWriter_Write##Name(writing->writer, __VA_ARGS__)
#define AS_PROPERTY(kind, Name) AS(kind, Name, w[0], w[1], w[2], value_of(w + 2))
    switch (def->kind) {
        AS(DEF_STRING, String, id, def_text(def));
        AS(DEF_PARADIGM, Paradigm, w[1], w[0], w[2]);
        AS(DEF_ATTRIBUTE, Attribute, id, w[0], w[1], w[2]);
        AS(DEF_NODE, SystemTreeNode, id, w[0], w[1], w[2]);
        AS(DEF_NODE_DOMAIN, SystemTreeNodeDomain, w[0], w[1]);
        AS(DEF_PROCESS, LocationGroup, id, w[0], w[1], w[2], w[3]);
        AS(DEF_LOCATION, Location, w[3], w[0], w[1], counts ? counts[id] : LONGEST, w[2]);
        AS(DEF_REGION, Region, id, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]);
        AS(DEF_CALLSITE, Callsite, id, w[0], w[1], w[2], w[3]);
        AS(DEF_CALLPATH, Callpath, id, w[0], w[1]);
        AS(DEF_GROUP, Group, id, w[0], w[1], w[2], w[3], n, w + GROUP_MEMBERS);
        AS(DEF_MEMBER, MetricMember, id, w[0], w[1], w[2], w[3], w[4], w[5], (int64_t)w[6], w[7]);
        AS(DEF_METRIC_CLASS, MetricClass, id, n, list, w[0], w[1]);
        AS(DEF_METRIC_INSTANCE, MetricInstance, id, w[0], w[1], w[2], w[3]);
        AS(DEF_METRIC_RECORDER, MetricClassRecorder, w[0], w[1]);
        AS(DEF_COMM, Comm, id, w[0], w[1], w[2], w[3]);
        AS(DEF_INTER_COMM, InterComm, id, w[0], w[1], w[4], w[2], w[3]);
        AS(DEF_PARAMETER, Parameter, id, w[0], w[1]);
        AS(DEF_WINDOW, RmaWin, id, w[0], w[1], w[2]);
        AS(DEF_DIMENSION, CartDimension, id, w[0], w[1], w[2]);
        AS(DEF_TOPOLOGY, CartTopology, id, w[0], w[1], n, list);
        AS(DEF_COORDINATE, CartCoordinate, w[0], w[1], n, list);
        AS(DEF_SOURCE_LINE, SourceCodeLocation, id, w[0], w[1]);
        AS(DEF_CONTEXT, CallingContext, id, w[0], w[1], w[2]);
        AS(DEF_INTERRUPT, InterruptGenerator, id, w[0], w[1], w[2], (int64_t)w[3], w[4]);
        AS(DEF_FILE, IoRegularFile, id, w[0], w[1]);
        AS(DEF_DIRECTORY, IoDirectory, id, w[0], w[1]);
        AS(DEF_HANDLE, IoHandle, id, w[0], w[1], w[2], w[3], w[4], w[5]);
        AS(DEF_HANDLE_STATE, IoPreCreatedHandleState, w[0], w[1], w[2]);
        AS_PROPERTY(DEF_PARADIGM_PROPERTY, ParadigmProperty);
        AS_PROPERTY(DEF_NODE_PROPERTY, SystemTreeNodeProperty);
        AS_PROPERTY(DEF_PROCESS_PROPERTY, LocationGroupProperty);
        AS_PROPERTY(DEF_LOCATION_PROPERTY, LocationProperty);
        AS_PROPERTY(DEF_CONTEXT_PROPERTY, CallingContextProperty);
        AS_PROPERTY(DEF_FILE_PROPERTY, IoFileProperty);
        AS_PROPERTY(DEF_CALLPATH_PARAMETER, CallpathParameter);
    default:
        return write_io_paradigm(writing->writer, id, w, n);
    }
}

/* Writes a space's records below `end`, each after those that it refers to. */
static void write_up_to(Writing *writing, Space space, uint64_t end)
{
    const Defs *defs = writing->facts->defs;
    while (writing->written[space] < MIN(end, defs_count(defs, space)) && !writing->status) {
        Ref id = writing->written[space]++;
        const Def *def = defs_at(defs, space, id);
        for (size_t i = 0; i < def->count; i++) {
            Space needed = schema_space(def_schema(def), def->words, i);
            if (needed == SPACE_NONE || def->words[i] == NO_REF)
                continue;
            write_up_to(writing, needed, def->words[i] + 1);
            /* The Python bindings take the members of a group of metrics for metric classes. */
            if (needed == SPACE_MEMBER && space == SPACE_GROUP)
                write_up_to(writing, SPACE_METRIC, def->words[i] + 1);
        }
        if (!writing->status)
            writing->status = write_record(writing, id, def);
    }
}

OTF2_ErrorCode library_write_defs(const ArchiveFacts *facts, OTF2_GlobalDefWriter *writer)
{
    static const Space first[] = {SPACE_STRING, SPACE_PARADIGM, SPACE_NODE, SPACE_PROCESS};
    const Timing *timing = facts->timing;
    Writing writing = {.facts = facts, .writer = writer};
    writing.status = OTF2_GlobalDefWriter_WriteClockProperties(
        writer, facts->defs->resolution, timing ? timing->start : LONGEST,
        timing ? timing->end - timing->start : LONGEST, timing ? timing->date : LONGEST);
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        write_up_to(&writing, first[i], UINT64_MAX);
    for (Space space = 0; space <= SPACE_DETAIL; space++)
        write_up_to(&writing, space, UINT64_MAX);
    vec_free(&writing.words);
    return writing.status;
}

OTF2_ErrorCode library_write_markers(const ArchiveFacts *facts, OTF2_MarkerWriter *writer)
{
    const Defs *defs = facts->defs;
    auto_vec Words words = {0};
    OTF2_ErrorCode status = OTF2_SUCCESS;
    for (Ref id = 0; id < defs_count(defs, SPACE_MARKER_KIND) && !status; id++) {
        const uint64_t *w = defs_at(defs, SPACE_MARKER_KIND, id)->words;
        status = OTF2_MarkerWriter_WriteDefMarker(writer, id, defs_name(defs, SPACE_TEXT, w[0]),
                                                  defs_name(defs, SPACE_TEXT, w[1]), w[2]);
    }
    for (Ref id = 0; id < defs_count(defs, SPACE_MARKER) && !status; id++) {
        const Def *def = defs_at(defs, SPACE_MARKER, id);
        MarkerTime when =
            facts->timing ? facts->timing->markers.at[id] : (MarkerTime){LONGEST, LONGEST, false};
        bool scoped = schema_space(def_schema(def), def->words, MARKER_SCOPE) != SPACE_NONE;
        if (when.hidden || def->words[MARKER_KIND] == NO_REF ||
            (scoped && def->words[MARKER_SCOPE] == NO_REF))
            continue;
        const uint64_t *w = export_words(defs, def, &words);
        status = OTF2_MarkerWriter_WriteMarker(writer, when.time, when.duration, w[MARKER_KIND],
                                               w[MARKER_SCOPE_KIND], w[MARKER_SCOPE],
                                               defs_name(defs, SPACE_TEXT, w[MARKER_TEXT]));
    }
    return status;
}
