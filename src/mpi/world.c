#include "mpi/world.h"

#include <mpi.h>

enum { LARGEST_PIECE = 1 << 30, POLL_MICROSECONDS = 200 };
enum { TOPIC_MEETING = 1, TOPIC_FAILURE };

static Team world;
static int first_failed = -1;
static bool out_of_step;

/* Polling leaves the core to our own threads, and lets a signal end the wait. */
static bool await(MPI_Request *request, GError **error)
{
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;) {
        if ((out_of_step = !job_continues(error)))
            return false;
        g_usleep(POLL_MICROSECONDS);
    }
    return true;
}

static bool fail_with_others(GError **error)
{
    return fail(error, ERROR_CANCELLED, "rank %d has failed", first_failed);
}

/* Every collective step begins with this one, so that ranks on different paths still match. */
static const uint64_t *tell_all(uint64_t word, GError **error)
{
    static Words words; /* static, as an abandoned request may still write to it */
    static uint64_t own;
    MPI_Request request;
    if (first_failed >= 0 || out_of_step) {
        fail_with_others(error);
        return NULL;
    }
    own = word;
    vec_pad(&words, world.size);
    MPI_Iallgather(&own, 1, MPI_UINT64_T, words.at, 1, MPI_UINT64_T, MPI_COMM_WORLD, &request);
    if (!await(&request, error))
        return NULL;
    for (unsigned rank = world.size; rank--;)
        if (words.at[rank] == TOPIC_FAILURE)
            first_failed = (int)rank;
    return first_failed < 0 || fail_with_others(error) ? words.at : NULL;
}

static bool all_say(uint64_t word, bool *agreed, GError **error)
{
    const uint64_t *words = tell_all(word, error);
    *agreed = words != NULL;
    for (unsigned rank = 0; words && rank < world.size; rank++)
        *agreed &= words[rank] == word;
    return words != NULL;
}

static bool agree(const char *topic, bool *agreed, GError **error)
{
    return all_say((uint64_t)strlen(topic) << 32 | g_str_hash(topic), agreed, error);
}

bool world_meet(bool ok, GError **error)
{
    for (bool met = false; !met;)
        if (!all_say(ok ? TOPIC_MEETING : TOPIC_FAILURE, &met, ok ? error : NULL))
            return false;
    return true;
}

static bool gather(bool ok, const Bytes *own, Bytes *all, GError **error)
{
    enum { SIZE_SHIFT = 8 }; /* keeps a size from looking like a failure */
    const uint64_t *sizes = tell_all(ok ? own->count << SIZE_SHIFT : TOPIC_FAILURE, error);
    for (unsigned rank = 0; sizes && rank < world.size; rank++) {
        size_t size = sizes[rank] >> SIZE_SHIFT;
        uint8_t *part = vec_extend(all, size);
        if (rank == world.member && size)
            memcpy(part, own->at, size);
        for (size_t done = 0; done < size; done += LARGEST_PIECE)
            MPI_Bcast(part + done, (int)MIN(size - done, LARGEST_PIECE), MPI_BYTE, (int)rank,
                      MPI_COMM_WORLD);
    }
    return sizes != NULL;
}

const Team *world_begin(int *argc, char ***argv)
{
    int provided, rank, size;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    world = (Team){(unsigned)rank, (unsigned)size, agree, gather};
    return &world;
}

void world_end(int status)
{
    if (out_of_step)
        MPI_Abort(MPI_COMM_WORLD, status);
    MPI_Finalize();
}

bool world_speaks(void)
{
    return first_failed < 0 || first_failed == (int)world.member;
}
