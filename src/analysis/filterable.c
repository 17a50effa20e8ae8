#include "analysis/filterable.h"

#include "trace/names.h"

#include <otf2/otf2.h>

/* OTF2 3.1 adds this. */
enum { PARADIGM_OPENMP_TARGET = 25 };

static bool paradigm_is_filterable(unsigned paradigm)
{
    switch (paradigm) {
    case OTF2_PARADIGM_MPI:
    case OTF2_PARADIGM_OPENMP:
    case PARADIGM_OPENMP_TARGET:
    case OTF2_PARADIGM_SHMEM:
    case OTF2_PARADIGM_PTHREAD:
    case OTF2_PARADIGM_OPENCL:
    case OTF2_PARADIGM_OPENACC:
    case OTF2_PARADIGM_SAMPLING:
    case OTF2_PARADIGM_MEASUREMENT_SYSTEM:
        return false;
    default:
        return true;
    }
}

/* Memory and I/O have no paradigm of their own, and "MEASUREMENT OFF" has that of the user. */
static bool role_is_filterable(uint64_t role)
{
    switch (role) {
    case OTF2_REGION_ROLE_ALLOCATE:
    case OTF2_REGION_ROLE_DEALLOCATE:
    case OTF2_REGION_ROLE_REALLOCATE:
    case OTF2_REGION_ROLE_FILE_IO:
    case OTF2_REGION_ROLE_FILE_IO_METADATA:
    case OTF2_REGION_ROLE_ARTIFICIAL:
        return false;
    default:
        return true;
    }
}

bool region_is_filterable(const Defs *defs, Ref region)
{
    return region < defs_count(defs, SPACE_REGION) &&
           paradigm_is_filterable(region_paradigm(defs, region)) &&
           role_is_filterable(defs_word(defs, SPACE_REGION, region, REGION_ROLE)) &&
           !g_str_has_prefix(defs_name(defs, SPACE_REGION, region), "!$omp");
}

static void spare_parents(const Defs *defs, Bytes *slots)
{
    vec_each (context, &defs->spaces[SPACE_CONTEXT]) {
        const Def *parent = defs_find(defs, SPACE_CONTEXT, (*context)->words[CONTEXT_PARENT]);
        if (parent)
            slots->at[region_slot((Ref)parent->words[CONTEXT_REGION])] = 0;
    }
}

static bool compute_removable(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                              GError **error G_GNUC_UNUSED)
{
    Bytes *slots = result;
    vec_push(slots, 0);
    for (Ref region = 0; region < defs_count(view->defs, SPACE_REGION); region++)
        vec_push(slots, region_is_filterable(view->defs, region));
    spare_parents(view->defs, slots);
    return true;
}

const Bytes *regions_removable(View *view, GError **error)
{
    static const Memo memo = {sizeof(Bytes), compute_removable, vec_cleanup};
    return view_memo(view, &memo, error);
}

const char *const filter_keywords[] = {
    "SCOREP_FILE_NAMES_BEGIN",
    "SCOREP_FILE_NAMES_END",
    "SCOREP_REGION_NAMES_BEGIN",
    "SCOREP_REGION_NAMES_END",
    "INCLUDE",
    "EXCLUDE",
    "MANGLED",
    "DEMANGLED",
    NULL,
};

void filter_append_name(GString *text, const char *name)
{
    if (g_strv_contains(filter_keywords, name))
        g_string_append_c(text, '\\');
    for (const char *next = name; *next; next = g_utf8_next_char(next)) {
        /* The file cannot hold a line break, and a terminal must not get the other controls. */
        if (!g_unichar_isprint(g_utf8_get_char(next))) {
            for (const char *byte = next; byte < g_utf8_next_char(next); byte++)
                g_string_append_c(text, '?');
        } else if (*next == '\\') {
            /* Score-P takes even an escaped backslash to escape a space after it. */
            g_string_append(text, "[\\\\]");
        } else {
            g_string_append(text, strchr(" #*?[", *next) ? "\\" : "");
            g_string_append_unichar(text, g_utf8_get_char(next));
        }
    }
}
