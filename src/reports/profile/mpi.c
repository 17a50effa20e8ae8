/* mpi.txt and matrix.csv. */
#include "reports/profile/messages.h"

#include <inttypes.h>

typedef struct {
    uint64_t communicating, span; /* summed over its threads that have calls */
    Volume sent, received;
} RankCost;

typedef struct {
    View *view;
    const Profile *profile;
    const Messages *messages;
    VEC(RankCost) ranks;
    Ranking order; /* of ranks, by communication time */
} Sheet;

static void add_up(Volume *total, const Volume *part)
{
    total->count += part->count;
    total->bytes += part->bytes;
}

static Shown show_mean(const Volume *volume)
{
    return show_count((uint64_t)((volume->bytes + volume->count / 2) / volume->count));
}

static void gather_ranks(Sheet *sheet)
{
    const Layout *layout = view_layout(sheet->view);
    vec_pad(&sheet->ranks, layout_rank_count(layout));
    for (Ref location = 0; location < view_location_count(sheet->view); location++) {
        const LocationCost *cost = &sheet->profile->locations.at[location];
        const LocationInfo *place = &layout->places.at[location];
        if (place->rank != NO_REF && (cost->communicating || place->thread == 0)) {
            sheet->ranks.at[place->rank].communicating += cost->communicating;
            sheet->ranks.at[place->rank].span += cost->span;
        }
    }
    vec_each (pair, &sheet->messages->pairs.rows) {
        add_up(&sheet->ranks.at[pair->key.a].sent, pair);
        add_up(&sheet->ranks.at[pair->key.b].received, pair);
    }
    for (size_t rank = 0; rank < sheet->ranks.count; rank++)
        vec_push(&sheet->order, {sheet->ranks.at[rank].communicating, rank});
    ranking_sort(&sheet->order);
}

static void append_answer(const Sheet *sheet, GString *text)
{
    Sum communicating = 0, span = 0;
    Volume sent = {0};
    vec_each (rank, &sheet->ranks) {
        communicating += rank->communicating;
        span += rank->span;
        add_up(&sent, &rank->sent);
    }
    report_say(text, "Communication takes %s of the time: %s of %s, summed over %s rank%s.",
               show_percent(communicating, span).text, show_ticks(sheet->view, communicating).text,
               show_ticks(sheet->view, span).text, show_count(sheet->ranks.count).text,
               plural(sheet->ranks.count));
    report_say(text, "Point to point, %s message%s carried %s.", show_count(sent.count).text,
               plural(sent.count), show_bytes(sent.bytes).text);
}

/* The rows of `sizes` that belong to a routine. */
static const Volume *find_sizes(const Sheet *sheet, const Cost *cost, const Volume **end)
{
    const Volumes *sizes = &sheet->messages->sizes;
    size_t routine = (size_t)(cost - sheet->profile->costs.at);
    *end = sizes->rows.at + vec_bisect(&sizes->rows, row, row->key.a <= routine);
    return sizes->rows.at + vec_bisect(&sizes->rows, row, row->key.a < routine);
}

static void append_routines(const Sheet *sheet, GString *text)
{
    Sum ticks = 0;
    vec_each (cost, &sheet->profile->costs)
        ticks += cost->routine->work == WORK_MPI ? cost->exclusive.sum : 0;
    g_autoptr(Grid) grid =
        grid_new("<routine", "calls", "mean bytes", "time", "share", "per call", "most on one");
    vec_each (entry, &sheet->profile->order) {
        const Cost *cost = *entry;
        if (cost->routine->work != WORK_MPI)
            continue;
        Volume total = {0};
        for (const Volume *end, *size = find_sizes(sheet, cost, &end); size < end; size++)
            add_up(&total, size);
        grid_row(grid, cost->routine->name, show_count(cost->calls).text,
                 total.count ? show_mean(&total).text : "-",
                 show_ticks(sheet->view, cost->exclusive.sum).text,
                 show_percent(cost->exclusive.sum, ticks).text,
                 show_ticks(sheet->view, (double)cost->exclusive.sum / (double)cost->calls).text,
                 show_ticks(sheet->view, cost->exclusive.most).text);
    }
    grid_append_section(grid, text, "Routines");
}

static void add_rank(const Sheet *sheet, Grid *grid, const char *title, size_t place)
{
    size_t number = sheet->order.at[place].index;
    const RankCost *rank = &sheet->ranks.at[number];
    g_autofree char *label = g_strdup_printf("%zu", number);
    grid_row(grid, title, label, show_ticks(sheet->view, rank->communicating).text,
             show_percent(rank->communicating, rank->span).text, show_count(rank->sent.count).text,
             show_bytes(rank->sent.bytes).text, show_count(rank->received.count).text,
             show_bytes(rank->received.bytes).text);
}

static void append_ranks(const Sheet *sheet, GString *text)
{
    if (!sheet->order.count)
        return;
    g_autoptr(Grid) grid = grid_new("<", "rank", "time", "of its run", "messages out", "bytes out",
                                    "messages in", "bytes in");
    add_rank(sheet, grid, "least", sheet->order.count - 1);
    add_rank(sheet, grid, "median", sheet->order.count / 2);
    add_rank(sheet, grid, "most", 0);
    grid_append_section(grid, text, "Ranks by communication time");
}

static char *bin_label(uint64_t bin)
{
    if (!bin)
        return g_strdup("0");
    return g_strdup_printf("%" PRIu64 "-%" PRIu64, bin == 1 ? 1 : (UINT64_C(1) << bin) + 1,
                           bin == SIZE_BINS - 1 ? UINT64_MAX : UINT64_C(2) << bin);
}

static void append_sizes(const Sheet *sheet, GString *text)
{
    static const char *const flows[] = {"sent", "received", "collective", "one-sided"};
    g_autoptr(Grid) grid = grid_new("<routine", "<", "bytes", "count", "mean bytes", "total");
    vec_each (size, &sheet->messages->sizes.rows) {
        g_autofree char *label = bin_label(size->key.b % SIZE_BINS);
        grid_row(grid, sheet->profile->costs.at[size->key.a].routine->name,
                 flows[size->key.b / SIZE_BINS], label, show_count(size->count).text,
                 show_mean(size).text, show_bytes(size->bytes).text);
    }
    grid_append_section(grid, text, "Message sizes");
}

static bool render_text(const Target *target, GString *text, GError **error)
{
    Sheet sheet = {target->view, .messages = view_messages(target->view, error)};
    if (!sheet.messages || !(sheet.profile = view_profile(target->view, error)))
        return false;
    gather_ranks(&sheet);
    append_answer(&sheet, text);
    append_routines(&sheet, text);
    append_ranks(&sheet, text);
    append_sizes(&sheet, text);
    g_string_append_c(text, '\n');
    report_say(text, "Communication is the exclusive time of all routines but MPI_Init and "
                     "MPI_Finalize. Mean bytes are per message; for a collective, what a rank "
                     "gives to all, or else what it takes.");
    vec_free(&sheet.ranks);
    vec_free(&sheet.order);
    return true;
}

static bool write_matrix(const Target *target, void *state, Bytes *out, bool *ended, GError **error)
{
    const Messages *messages = view_messages(target->view, error);
    if (!messages)
        return false;
    size_t *next = state;
    g_autoptr(GString) text = g_string_new(*next ? NULL : "sender,receiver,messages,bytes\n");
    for (; *next < messages->pairs.rows.count && text->len < BLOCK_SIZE; ++*next) {
        const Volume *pair = &messages->pairs.rows.at[*next];
        g_string_append_printf(text, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s\n", pair->key.a,
                               pair->key.b, pair->count, show_sum(pair->bytes).text);
    }
    vec_append(out, text->str, text->len);
    *ended = *next == messages->pairs.rows.count;
    return true;
}

const FileClass mpi_report = {
    .name = "mpi.txt",
    .summary = "time and bytes by MPI routine, message sizes, and the ranks that communicate most",
    .applies = view_has_mpi,
    .render = render_text,
};

const FileClass matrix_csv = {
    .name = "matrix.csv",
    .summary = "messages and bytes by pair of ranks",
    .applies = view_has_mpi,
    .write = write_matrix,
    .state_size = sizeof(size_t),
};
