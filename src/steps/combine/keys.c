#include "steps/combine/keys.h"

#include "steps/combine/turns.h"

enum {
    MOST_DEVICES = 64, /* up to here, an index that differs in every row is one look at each */
    MOST_PLACES = 7,   /* of a number that may be a device's */
    MOST_KEYS = 8,
};

/* What a column may be, by its name and its cells. Keys are sought in this order. */
typedef enum {
    ROLE_INDEX,    /* a key */
    ROLE_RANK,     /* a key, if values are left */
    ROLE_IDENTITY, /* a key where it tells rows apart that the others do not */
    ROLE_DEVICE,   /* its name also heads loads and counts */
    ROLE_TEXT,
    ROLE_NUMBER, /* small and whole */
    ROLE_NO_KEY,
} KeyRole;

typedef struct {
    size_t column;
    KeyRole role;
    GHashTable *numbers; /* of its different cells */
    Indices labels;      /* by row: that number */
} Candidate;

typedef struct {
    Keys *keys;
    Sheet *sheet;
    VEC(Candidate) candidates; /* the host comes first */
    TimedRows sorted;
    size_t values; /* the columns of numbers that are left */
} KeySearch;

static KeyRole role_of(const Sheet *sheet, size_t column)
{
    const Header *header = sheet->header;
    const Heading *heading = &header->columns.at[column];
    bool is_text = sheet_holds_text(sheet, column);
    const SheetColumn *cells = &sheet->columns.at[column];
    bool is_whole = cells->plain && cells->plain == cells->numbers && !cells->texts &&
                    cells->most_digits <= MOST_PLACES && !*heading->unit;
    bool is_small = is_whole && cells->plain == sheet->row_count;
    if (column == header->time || column == header->day || column == header->host)
        return ROLE_NO_KEY;
    /* The second is how nvidia-smi dmon marks its key. */
    if (heading_is(heading, NAMES("index")) || !g_ascii_strcasecmp(heading->unit, "idx"))
        return ROLE_INDEX;
    if (heading_is(heading, NAMES("rank", "mpirank")))
        return is_small ? ROLE_RANK : is_text ? ROLE_IDENTITY : ROLE_NO_KEY;
    if (heading_is(heading,
                   NAMES("gpuindex", "gpuidx", "gpuid", "deviceindex", "deviceid", "cpuid",
                         "socketid", "sensorid", "uuid", "gpuuuid", "pcibusid", "busid", "gpubusid",
                         "pcibus", "bdf", "uniqueid", "serial", "gpuserial")) ||
        (is_text && heading_is(heading, NAMES("sensor", "metric", "domain", "zone", "channel"))))
        return ROLE_IDENTITY;
    /* turbostat has a dash for these in the row of their sum. */
    if (heading_is(heading, NAMES("socket", "cpu", "device", "gpu", "card", "package", "core")))
        return is_text ? ROLE_IDENTITY : is_whole ? ROLE_DEVICE : ROLE_NO_KEY;
    if (heading_is(heading, NAMES("pstate", "state", "status", "phase", "mode", "comment", "note")))
        return ROLE_NO_KEY;
    return is_text ? ROLE_TEXT : is_small && *heading->name ? ROLE_NUMBER : ROLE_NO_KEY;
}

static void add_candidate(KeySearch *search, size_t column, KeyRole role)
{
    vec_push(&search->candidates,
             {column, role, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), {0}});
}

static void list_candidates(KeySearch *search)
{
    const Sheet *sheet = search->sheet;
    auto_vec Words order = {0};
    for (size_t i = 0; i < sheet->columns.count; i++) {
        vec_push(&search->keys->unused,
                 sheet_holds_text(sheet, i) || !*sheet->header->columns.at[i].name);
        search->values +=
            sheet->columns.at[i].numbers && keys_leave_value(search->keys, sheet->header, i);
        vec_push(&order, (uint64_t)role_of(sheet, i) << 32 | i);
    }
    vec_sort(&order, compare_words);
    add_candidate(search, sheet->header->host, ROLE_NO_KEY);
    vec_each (entry, &order)
        if (*entry >> 32 != ROLE_NO_KEY)
            add_candidate(search, (uint32_t)*entry, (KeyRole)(*entry >> 32));
}

static bool label_row(void *data, GError **error)
{
    KeySearch *search = data;
    TimedRows *rows = &search->keys->rows;
    vec_each (candidate, &search->candidates) {
        const char *cell = sheet_cell(search->sheet, candidate->column);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(candidate->numbers, cell));
        if (!number) {
            number = g_hash_table_size(candidate->numbers) + 1;
            g_hash_table_insert(candidate->numbers, g_strdup(cell), GSIZE_TO_POINTER(number));
        }
        vec_push(&candidate->labels, (uint32_t)number);
    }
    TimedRow row = {0, (uint32_t)rows->count, *vec_last(&search->candidates.at->labels)};
    vec_push(rows, row);
    return sheet_time(search->sheet, search->sheet->header->time, &vec_last(rows)->time, error);
}

static void set_aside(KeySearch *search, Candidate *candidate)
{
    uint8_t *unused = &search->keys->unused.at[candidate->column];
    search->values -= !*unused && search->sheet->columns.at[candidate->column].numbers;
    *unused = true;
    candidate->role = ROLE_NO_KEY;
}

static void take_key(KeySearch *search, Candidate *candidate)
{
    set_aside(search, candidate);
    search->keys->unused.at[candidate->column] = false;
    vec_push(&search->keys->columns, candidate->column);
    turns_split(&search->sorted, &candidate->labels);
}

static void take_named_keys(KeySearch *search)
{
    size_t rows = search->sorted.count;
    vec_each (each, &search->candidates) {
        /* Data frames number their rows in a column called index too. */
        bool counts_rows = rows > MOST_DEVICES && g_hash_table_size(each->numbers) == rows;
        bool is_implied =
            each->role == ROLE_IDENTITY && !turns_changes(&search->sorted, &each->labels);
        if (is_implied)
            vec_push(&search->keys->identities, each->column);
        if ((each->role == ROLE_INDEX && counts_rows) || is_implied)
            set_aside(search, each);
        else if (each->role == ROLE_INDEX || each->role == ROLE_IDENTITY ||
                 (each->role == ROLE_RANK && search->values > 1))
            take_key(search, each);
    }
}

static bool takes_turns(const KeySearch *search, const Candidate *candidate)
{
    if (candidate->role < ROLE_DEVICE || candidate->role == ROLE_NO_KEY ||
        (candidate->role != ROLE_TEXT && search->values < 2) ||
        !turns_changes(&search->sorted, &candidate->labels))
        return false;
    /* Numbers that go round and round may also be a load, or the steps of a cycle. */
    bool may_be_load =
        candidate->role == ROLE_NUMBER ||
        heading_is(&search->sheet->header->columns.at[candidate->column], NAMES("cpu"));
    return turns_fill_moments(&search->sorted, &candidate->labels) ||
           (!may_be_load && turns_run_side_by_side(&search->sorted, &candidate->labels));
}

/* Where each socket numbers its cores from 0, only the two columns together tell rows apart. */
static bool take_devices_together(KeySearch *search)
{
    auto_vec TimedRows joined = {0};
    auto_vec Indices labels = {0};
    size_t count = 0;
    vec_append(&joined, search->keys->rows.at, search->keys->rows.count);
    vec_each (each, &search->candidates) {
        if (each->role == ROLE_DEVICE) {
            turns_split(&joined, &each->labels);
            count++;
        }
    }
    vec_pad(&labels, joined.count);
    vec_each (row, &joined)
        labels.at[row->row] = row->group;
    if (count < 2 || count >= search->values || !turns_fill_moments(&search->sorted, &labels))
        return false;
    vec_each (each, &search->candidates)
        if (each->role == ROLE_DEVICE)
            take_key(search, each);
    return true;
}

static bool take_next_key(KeySearch *search)
{
    for (KeyRole role = ROLE_DEVICE; role < ROLE_NO_KEY; role++) {
        vec_each (each, &search->candidates) {
            if (each->role == role && takes_turns(search, each)) {
                take_key(search, each);
                return true;
            }
        }
        if (role == ROLE_DEVICE && take_devices_together(search))
            return true;
    }
    return false;
}

static void warn_of_doubtful_keys(const KeySearch *search)
{
    size_t rows = search->sorted.count;
    vec_each (each, &search->candidates) {
        const Heading *heading = search->sheet->header->columns.at;
        bool may_name_devices =
            each->role == ROLE_TEXT ||
            (each->role == ROLE_DEVICE && !heading_is(&heading[each->column], NAMES("cpu", "gpu")));
        if (may_name_devices && g_hash_table_size(each->numbers) <= rows / 2 &&
            turns_changes(&search->sorted, &each->labels) > rows / 4)
            view_warn(search->sheet->view,
                      "The column \"%s\" often changes within a series. If it tells devices "
                      "apart, call it index.",
                      heading[each->column].cell);
    }
}

bool keys_find(Keys *keys, Sheet *sheet, GError **error)
{
    KeySearch search = {.keys = keys, .sheet = sheet};
    list_candidates(&search);
    bool ok = sheet_each_row(sheet, label_row, &search, error);
    if (ok) {
        vec_append(&search.sorted, keys->rows.at, keys->rows.count);
        turns_sort(&search.sorted);
        take_named_keys(&search);
        while (keys->columns.count < MOST_KEYS && take_next_key(&search))
            continue;
        warn_of_doubtful_keys(&search);
    }
    vec_each (candidate, &search.candidates) {
        g_hash_table_unref(candidate->numbers);
        vec_free(&candidate->labels);
    }
    vec_free(&search.candidates);
    vec_free(&search.sorted);
    return ok;
}

void keys_clear(Keys *keys)
{
    vec_free(&keys->columns);
    vec_free(&keys->identities);
    vec_free(&keys->unused);
    vec_free(&keys->rows);
}

bool keys_leave_value(const Keys *keys, const Header *header, size_t column)
{
    vec_each (key, &keys->columns)
        if (*key == column)
            return false;
    return column != header->time && column != header->day && column != header->host &&
           !keys->unused.at[column];
}
