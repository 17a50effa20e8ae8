#include "trace/names.h"

#include "trace/vocabulary.h"

#include <otf2/otf2.h>

// clang-format off
const char *const paradigm_names[] = {
    "unknown", "user", "compiler", "openmp", "mpi", "cuda", "measurement_system", "pthread", "hmpp",
    "ompss", "hardware", "gaspi", "upc", "shmem", "winthread", "qtthread", "acethread", "tbbthread",
    "openacc", "opencl", "mtapi", "sampling", "none", "hip", "kokkos", "openmp_target", NULL,
};

const char *const role_names[] = {
    "unknown", "function", "wrapper", "loop", "code", "parallel", "sections", "section",
    "workshare", "single", "single_sblock", "master", "critical", "critical_sblock", "atomic",
    "barrier", "implicit_barrier", "flush", "ordered", "ordered_sblock", "task", "task_create",
    "task_wait", "coll_one2all", "coll_all2one", "coll_all2all", "coll_other", "file_io",
    "point2point", "rma", "data_transfer", "artificial", "thread_create", "thread_wait",
    "task_untied", "allocate", "deallocate", "reallocate", "file_io_metadata", "cancel", "kernel",
    NULL,
};
// clang-format on

const char *const location_type_names[] = {"unknown", "cpu", "gpu", "metric", NULL};

const char *name_of(const char *const *names, uint64_t value)
{
    for (; *names; names++)
        if (!value--)
            return *names;
    return "unknown";
}

int name_find(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

/* MPIX_ is what MPI libraries put before their extensions. */
bool name_is_mpi_routine(const char *name)
{
    return g_str_has_prefix(name, "MPIX_") ||
           (!g_ascii_strncasecmp(name + (g_ascii_tolower(*name) == 'p'), "mpi_", strlen("mpi_")) &&
            vocabulary_has(MPI_ROUTINES, name));
}

unsigned region_paradigm(const Defs *defs, uint64_t region)
{
    if (region >= defs_count(defs, SPACE_REGION))
        return OTF2_PARADIGM_UNKNOWN;
    unsigned paradigm = (unsigned)defs_word(defs, SPACE_REGION, region, REGION_PARADIGM);
    /* EZTrace gives USER to all regions, and a sampler cannot tell what it has interrupted. */
    bool says_nothing = paradigm == OTF2_PARADIGM_UNKNOWN || paradigm == OTF2_PARADIGM_NONE ||
                        paradigm == OTF2_PARADIGM_USER || paradigm == OTF2_PARADIGM_SAMPLING;
    return says_nothing && name_is_mpi_routine(defs_name(defs, SPACE_REGION, region))
               ? OTF2_PARADIGM_MPI
               : paradigm;
}
