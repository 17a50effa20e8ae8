/* The ranks that the files of a folder state. */
#include "base/text.h"
#include "sources/chrome/trace.h"

/* Each rank below the highest takes a process, with or without a file. */
enum { MAX_RANK = 1 << 20, RANGES_SHOWN = 20 };

static const char WAY_OUT[] = "keep one job in a folder, or join traces with the step \"merge\"";

static const char *name_of_file(const Collection *file)
{
    return strrchr(file->path, '/') + 1;
}

static bool fail_pair(View *view, const Collection *a, const Collection *b, const char *cause,
                      GError **error)
{
    return fail(error, ERROR_DAMAGED, "%s: %s and %s %s; %s", view->label, name_of_file(a),
                name_of_file(b), cause, WAY_OUT);
}

static bool is_dated(const Collection *file)
{
    return file->first <= file->last && (file->provenance.epoch || file->last >= EARLIEST_DATE);
}

/* Two hosts' clocks may disagree, so a short gap proves nothing. */
static bool check_times(View *view, const Collection *a, const Collection *b, GError **error)
{
    const double skew = 10e9;
    if (!is_dated(a) || !is_dated(b))
        return true;
    double shift = (double)((int64_t)b->provenance.epoch - (int64_t)a->provenance.epoch);
    double gap = MAX((double)(b->first - a->last) + shift, (double)(a->first - b->last) - shift);
    double length = (double)MAX(a->last - a->first, b->last - b->first);
    bool share_host =
        a->provenance.host != NO_REF && g_str_equal(defs_string(a->defs, a->provenance.host),
                                                    defs_string(b->defs, b->provenance.host));
    if (gap <= (share_host ? length : MAX(length, skew)))
        return true;
    g_autofree char *cause = g_strdup_printf("are of two jobs: one ends %s before the other begins",
                                             show_seconds(gap / 1e9).text);
    return fail_pair(view, a, b, cause, error);
}

static bool check_same_job(View *view, const Collection *a, const Collection *b, GError **error)
{
    const Provenance *x = &a->provenance, *y = &b->provenance;
    g_autofree char *cause = NULL;
    if ((x->rank == NO_REF) != (y->rank == NO_REF))
        cause = g_strdup("are of two jobs: only one of them states its rank");
    else if (x->world_size != y->world_size && x->world_size != NO_REF && y->world_size != NO_REF)
        cause =
            g_strdup_printf("are of two jobs, of %u and of %u ranks", x->world_size, y->world_size);
    else if (x->backend != NO_REF && y->backend != NO_REF &&
             !g_str_equal(defs_string(a->defs, x->backend), defs_string(b->defs, y->backend)))
        cause = g_strdup("are of two jobs: their backends differ");
    if (cause)
        return fail_pair(view, a, b, cause, error);
    return x->rank == NO_REF || check_times(view, a, b, error);
}

/* `owners` are by rank. */
static void warn_of_missing(View *view, const Indices *owners, Ref world_size)
{
    g_autoptr(GString) list = g_string_new(NULL);
    size_t size = MAX(owners->count, world_size == NO_REF ? 0 : world_size);
    size_t missing = 0, ranges = 0;
    bool has_gaps = false;
    for (size_t first = 0, end; first < size; first = end + 1) {
        for (end = first; end < owners->count && !owners->at[end];)
            end++;
        end = end < owners->count ? end : size;
        if (end == first)
            continue;
        missing += end - first;
        has_gaps |= end < size;
        if (ranges++ == RANGES_SHOWN)
            g_string_append(list, " and more");
        if (ranges > RANGES_SHOWN)
            continue;
        g_string_append_printf(list, "%s%zu", list->len ? ", " : "", first);
        if (end - first > 1)
            g_string_append_printf(list, "-%zu", end - 1);
    }
    if (missing)
        view_warn(view,
                  "No file has rank%s %s of this job of %zu, so waiting for %s is not seen.%s",
                  plural(missing), list->str, size, missing > 1 ? "them" : "it",
                  has_gaps ? " Empty ranks keep the numbers of the others." : "");
}

bool ranks_check(View *view, Collection *const *files, size_t count, GError **error)
{
    auto_vec Indices owners = {0}; /* by rank: its file + 1 */
    for (size_t i = 0; i < count; i++) {
        Ref rank = files[i]->provenance.rank;
        if (rank == NO_REF)
            continue;
        if (rank >= MAX_RANK)
            return fail(error, ERROR_DAMAGED, "%s: its rank is beyond the limit of %d",
                        files[i]->path, MAX_RANK - 1);
        vec_pad(&owners, rank + 1);
        if (owners.at[rank]) {
            g_autofree char *cause = g_strdup_printf("both claim rank %u", rank);
            return fail_pair(view, files[owners.at[rank] - 1], files[i], cause, error);
        }
        owners.at[rank] = (uint32_t)i + 1;
    }
    for (size_t i = 1; i < count; i++)
        if (!check_same_job(view, files[0], files[i], error))
            return false;
    if (owners.count)
        warn_of_missing(view, &owners, files[0]->provenance.world_size);
    return true;
}

void rank_unite(Collection *file)
{
    auto_vec Words sizes = {0};
    vec_pad(&sizes, file->processes.count + 1);
    Ref chief = NO_REF;
    vec_each (thread, &file->threads) {
        sizes.at[thread->process] += thread->slices.count;
        if (!file->processes.at[thread->process].is_device &&
            (chief == NO_REF || sizes.at[thread->process] > sizes.at[chief]))
            chief = thread->process;
    }
    if (chief == NO_REF)
        chief = process_add(file, NO_NAMING);
    for (Ref index = 0; index < file->processes.count; index++) {
        Process *process = &file->processes.at[index];
        if (process->is_device)
            process->host = chief;
        else
            process->part_of = index == chief ? NO_REF : chief;
    }
    processes_settle(file);
    file->processes.at[chief].rank = file->provenance.rank;
}

void ranks_fill(Collection *job)
{
    auto_vec Bytes present = {0};
    vec_each (process, &job->processes) {
        if (process->rank != NO_REF) {
            vec_pad(&present, process->rank + 1);
            present.at[process->rank] = true;
        }
    }
    for (Ref rank = 0; rank < present.count; rank++) {
        if (!present.at[rank]) {
            process_add(job, (Naming){0, 0, NO_REF, defs_intern(job->defs, "missing")});
            vec_last(&job->processes)->rank = rank;
        }
    }
}
