#include "base/readahead.h"

#include "base/lock.h"
#include "base/series.h"

enum {
    READS_PER_PIECE = 4,
    LARGEST_PIECE = 1 << 20,
    /* Smaller pieces are those of a reader that has many files open, and is slow in each. */
    STREAMING_PIECE = 256 << 10,
    PIECES_AHEAD = 8,
    LOWEST_LIMIT = 16 << 20,
    ABANDONED_AFTER = G_USEC_PER_SEC,
};

typedef enum { PIECE_QUEUED, PIECE_LOADING, PIECE_LOADED, PIECE_DROPPED } PieceState;

struct FilePiece {
    InputFile *file;
    uint64_t offset;
    size_t size;
    uint8_t *bytes; /* NULL once loading has failed */
    PieceState state;
    unsigned references; /* the file's, a queued task's, and those of readers */
    unsigned streak;     /* how many pieces were read in order before it */
    int64_t used;        /* 0 if it has been read to its end */
    FilePiece *next;     /* of the file */
    GList link;          /* in `awaited` or `spent`, once it is loaded */
};

static Lock lock;
static pthread_cond_t load_ended = PTHREAD_COND_INITIALIZER;
static GQueue awaited, spent; /* the longest unused first */
static uint64_t limit = LOWEST_LIMIT, held;

void readahead_set_limit(uint64_t bytes)
{
    limit = MAX(bytes, LOWEST_LIMIT);
}

static uint64_t piece_end(const FilePiece *piece)
{
    return piece->offset + piece->size;
}

static GQueue *queue_of(const FilePiece *piece)
{
    return piece->used ? &awaited : &spent;
}

static void unref(FilePiece *piece)
{
    if (--piece->references)
        return;
    g_free(piece->bytes);
    g_free(piece);
}

static void drop(FilePiece *piece)
{
    FilePiece *before = piece->file->pieces;
    if (before == piece) {
        piece->file->pieces = piece->next;
    } else {
        while (before->next != piece)
            before = before->next;
        before->next = piece->next;
    }
    if (piece->state == PIECE_LOADED)
        g_queue_unlink(queue_of(piece), &piece->link);
    piece->state = PIECE_DROPPED;
    held -= piece->size;
    unref(piece);
}

/* A piece that is still awaited stays, or too many readers would all evict each other's. */
static bool make_room(size_t size)
{
    while (held + size > limit) {
        FilePiece *oldest = g_queue_peek_head(&awaited);
        if (oldest && g_get_monotonic_time() - oldest->used > ABANDONED_AFTER)
            drop(oldest);
        else if (spent.length)
            drop(g_queue_peek_head(&spent));
        else
            return false;
    }
    return true;
}

static bool is_kept(const InputFile *file)
{
    return file->series && file->series->size <= limit / 4 * 3;
}

static FilePiece *find(const InputFile *file, uint64_t offset)
{
    FilePiece *piece = file->pieces;
    while (piece && offset - piece->offset >= piece->size)
        piece = piece->next;
    return piece;
}

/* A queued piece that holds `offset`, or NULL if there is no room. */
static FilePiece *add(InputFile *file, uint64_t offset, size_t size)
{
    /* What is kept lies on a grid, so that no byte is held twice. */
    if (is_kept(file)) {
        offset -= offset % LARGEST_PIECE;
        size = LARGEST_PIECE;
    }
    size = MIN(MIN(size, LARGEST_PIECE), file->stamp.size - offset);
    if (!make_room(size))
        return NULL;
    FilePiece *piece = g_new(FilePiece, 1);
    *piece =
        (FilePiece){file, offset, size, .references = 1, .next = file->pieces, .link.data = piece};
    /* Here, since each of the many threads that load would keep a heap of its own. */
    piece->bytes = g_malloc(size);
    held += size;
    file->pieces = piece;
    return piece;
}

/* Leaves the lock meanwhile. */
static void load(FilePiece *piece)
{
    piece->state = PIECE_LOADING;
    pthread_mutex_unlock(&lock);
    bool ok = file_read_directly(piece->file, piece->bytes, piece->size, piece->offset, NULL);
    pthread_mutex_lock(&lock);
    if (ok) {
        piece->state = PIECE_LOADED;
        piece->used = g_get_monotonic_time();
        g_queue_push_tail_link(&awaited, &piece->link);
    } else {
        g_clear_pointer(&piece->bytes, g_free);
        drop(piece);
    }
    pthread_cond_broadcast(&load_ended);
}

static void load_ahead(void *data)
{
    FilePiece *piece = data;
    HOLD(&lock);
    if (piece->state == PIECE_QUEUED)
        load(piece);
    unref(piece);
}

/* The piece that holds `offset`, which is on its way if it is new. */
static FilePiece *request(InputFile *file, uint64_t offset, size_t size)
{
    FilePiece *piece = find(file, offset);
    if (!piece && (piece = add(file, offset, size)))
        piece->references += storage_background(load_ahead, piece);
    return piece;
}

static void request_rest(const FilePiece *current, size_t size)
{
    unsigned count = size < STREAMING_PIECE ? 1 : MIN(current->streak + 1, PIECES_AHEAD);
    uint64_t offset = piece_end(current);
    for (unsigned i = 1; i <= count && offset < current->file->stamp.size; i++) {
        FilePiece *piece = request(current->file, offset, size);
        if (!piece)
            return;
        piece->streak = current->streak + i;
        offset = piece_end(piece);
    }
}

static uint64_t last_chunk(const InputFile *file)
{
    uint64_t chunk_size = file->series->chunk_size;
    return chunk_size ? (file->stamp.size - 1) / chunk_size * chunk_size : 0;
}

/* The next files are taken to be read like this one: from their start, or from their last chunk. */
static void request_next_files(const InputFile *file, uint64_t offset, size_t size)
{
    auto_vec InputFiles next = {0};
    series_visit(file, offset ? FROM_WITHIN : FROM_START, &next);
    vec_each (other, &next)
        request(*other, offset ? last_chunk(*other) : 0, size);
}

/* Gives a reference to the piece that holds `offset`, and asks for what will follow it. */
static FilePiece *plan(InputFile *file, uint64_t offset, size_t read_size)
{
    size_t size = read_size * READS_PER_PIECE;
    bool is_slow = storage_is_slow(file->storage);
    FilePiece *piece = find(file, offset);
    bool continues = piece && (offset > piece->offset || piece->streak);
    if (!piece && (!is_slow || !(piece = add(file, offset, size))))
        return NULL;
    piece->references++;
    if (is_slow && continues)
        request_rest(piece, MAX(size, piece->size));
    if (is_slow && file->series && (!offset || offset == last_chunk(file)))
        request_next_files(file, offset, size);
    return piece;
}

static void await(FilePiece *piece)
{
    if (piece->state == PIECE_QUEUED)
        load(piece);
    if (piece->state != PIECE_LOADING)
        return;
    bool paused = job_pause(storage_depth());
    while (piece->state == PIECE_LOADING)
        pthread_cond_wait(&load_ended, &lock);
    if (!paused)
        return;
    pthread_mutex_unlock(&lock);
    job_resume();
    pthread_mutex_lock(&lock);
}

static void note_use(FilePiece *piece, bool to_its_end)
{
    if (piece->state != PIECE_LOADED)
        return;
    g_queue_unlink(queue_of(piece), &piece->link);
    piece->used = to_its_end ? 0 : g_get_monotonic_time();
    g_queue_push_tail_link(queue_of(piece), &piece->link);
    if (to_its_end && !is_kept(piece->file))
        drop(piece);
}

/* Copies from one piece, and gives how much. */
static size_t read_piece(InputFile *file, void *buffer, size_t size, uint64_t offset,
                         size_t read_size)
{
    HOLD(&lock);
    FilePiece *piece = plan(file, offset, read_size);
    if (!piece)
        return 0;
    await(piece);
    size = piece->bytes ? MIN(size, piece_end(piece) - offset) : 0;
    if (size) {
        pthread_mutex_unlock(&lock);
        memcpy(buffer, piece->bytes + (offset - piece->offset), size);
        pthread_mutex_lock(&lock);
    }
    note_use(piece, offset + size == piece_end(piece));
    unref(piece);
    return size;
}

size_t readahead_read(InputFile *file, void *buffer, size_t size, uint64_t offset)
{
    if (offset + size > file->stamp.size || (!file->pieces && !storage_is_slow(file->storage)))
        return 0;
    size_t done = 0;
    for (size_t part = 1; part && done < size; done += part)
        part = read_piece(file, (uint8_t *)buffer + done, size - done, offset + done, size);
    return done;
}

void readahead_forget(InputFile *file)
{
    HOLD(&lock);
    for (FilePiece *piece; (piece = file->pieces);) {
        if (piece->state == PIECE_LOADING)
            pthread_cond_wait(&load_ended, &lock);
        else
            drop(piece);
    }
}
