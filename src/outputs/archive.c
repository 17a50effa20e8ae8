/*
 * The files of an archive that libotf2 encodes. The definitions and markers hold counts and times,
 * which take reads; their sizes must not. So they are padded with zeros, after their end mark, to
 * the size that they would have with every such number at full length.
 */
#include "outputs/archive.h"

#include "codec/library.h"
#include "codec/wire.h"
#include "engine/views.h"

/* Long chains are shortened in the anchor, whose size libotf2 limits. */
enum { LONGEST_CHAIN = 32 * 1024 };

static bool encode(ArchiveFacts facts, OTF2_FileType file, GString *text, GError **error)
{
    auto_vec Bytes bytes = {0};
    if (!library_write(&facts, file, &bytes, error))
        return false;
    g_string_append_len(text, (const char *)bytes.at, (gssize)bytes.count);
    return true;
}

static bool render_anchor(const Target *target, GString *text, GError **error)
{
    const Defs *defs = target->view->defs;
    const char *earlier = defs_property(defs, "FROOMFS::CHAIN");
    g_autoptr(GString) chain = g_string_new(NULL);
    view_spell_chain(target->view, chain);
    if (earlier && !g_str_equal(earlier, "source")) {
        g_string_prepend(chain, chain->len ? "/" : "");
        g_string_prepend(chain, earlier);
    }
    g_string_truncate(chain, LONGEST_CHAIN);
    g_autofree char *spelled = g_utf8_make_valid(chain->len ? chain->str : "source", -1);
    /* Viewers cache by the trace's id, so each view has its own. */
    uint64_t id = (defs->trace_id ^ g_str_hash(spelled) * 0x9e3779b97f4a7c15) | 1;
    return encode((ArchiveFacts){defs, spelled, .trace_id = id}, OTF2_FILETYPE_ANCHOR, text, error);
}

typedef struct {
    Memo memo;
    OTF2_FileType type;
} Padded;

static bool compute_bound(View *view, const Memo *memo, void *size, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool ok = encode((ArchiveFacts){.defs = view->defs}, ((const Padded *)memo)->type, text, error);
    *(uint64_t *)size = text->len;
    return ok;
}

static bool padded_size(const Target *target, uint64_t *size, GError **error)
{
    const uint64_t *bound = view_memo(target->view, target->class->data, error);
    *size = bound ? *bound : 0;
    return bound != NULL;
}

static bool render_padded(const Target *target, GString *text, GError **error)
{
    OTF2_FileType type = ((const Padded *)target->class->data)->type;
    auto_vec Words counts = {0};
    if (type != OTF2_FILETYPE_MARKER && !archive_counts(target->view, &counts, error))
        return false;
    ArchiveFacts facts = {target->view->defs, .timing = view_timing(target->view, error),
                          counts.at};
    uint64_t size;
    if (!facts.timing || !padded_size(target, &size, error) || !encode(facts, type, text, error))
        return false;
    while (text->len < size)
        g_string_append_c(text, WIRE_PADDING);
    return true;
}

static bool has_markers(View *view)
{
    return defs_count(view->defs, SPACE_MARKER) || defs_count(view->defs, SPACE_MARKER_KIND);
}

static const FileClass anchor_file = {.name = "traces.otf2", .render = render_anchor};

static const FileClass definitions_file = {
    .name = "traces.def",
    .follows_anchor = true,
    .size = padded_size,
    .render = render_padded,
    .data = &(const Padded){{sizeof(uint64_t), compute_bound, NULL}, OTF2_FILETYPE_GLOBAL_DEFS},
};

static const FileClass markers_file = {
    .name = "traces.marker",
    .applies = has_markers,
    .follows_anchor = true,
    .size = padded_size,
    .render = render_padded,
    .data = &(const Padded){{sizeof(uint64_t), compute_bound, NULL}, OTF2_FILETYPE_MARKER},
};

static const FileClass *const *archive_classes(void)
{
    static const FileClass *const classes[] = {&view_readme_file, &anchor_file, &definitions_file,
                                               &markers_file, NULL};
    return classes;
}

static const FileClass *const *location_classes(void)
{
    static const FileClass *const classes[] = {&event_file, &local_definitions_file, NULL};
    return classes;
}

const Folder archive_folder = {FOLDER_MEMO, "", .classes = archive_classes};
const Folder locations_folder = {FOLDER_MEMO, "traces", .classes = location_classes};
