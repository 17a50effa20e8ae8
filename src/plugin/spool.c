#include "plugin/spool.h"

#include "base/file.h"

#include <fcntl.h>
#include <lz4.h>
#include <unistd.h>

enum { IN_MEMORY = 1 << 20 };

static bool fail_file(GError **error)
{
    g_autofree char *name = g_strdup_printf("a temporary file in %s (see TMPDIR)", g_get_tmp_dir());
    return fail_errno(error, name);
}

static bool open_file(Spool *spool)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "froomfs-XXXXXX", NULL);
    spool->file = mkostemp(path, O_CLOEXEC);
    spool->has_file = spool->file >= 0;
    return spool->has_file && unlink(path) == 0;
}

bool spool_put(Spool *spool, const void *data, size_t size, SpoolPiece *piece, GError **error)
{
    if (size > LZ4_MAX_INPUT_SIZE)
        return fail(error, ERROR_DAMAGED, "a plugin has made more than 2 GB in one callback");
    int room = LZ4_compressBound((int)size);
    g_autofree char *packed = g_malloc((size_t)room);
    size_t length = (size_t)LZ4_compress_default(data, packed, (int)size, room);

    HOLD(&spool->lock);
    *piece = (SpoolPiece){spool->size, (uint32_t)length, (uint32_t)size};
    if (spool->size + length <= IN_MEMORY)
        vec_append(&spool->memory, packed, length);
    else if (!(spool->has_file || open_file(spool)) || !write_fully(spool->file, packed, length))
        return fail_file(error);
    spool->size += length;
    return true;
}

bool spool_get(const Spool *spool, const SpoolPiece *piece, Bytes *out, GError **error)
{
    bool in_file = piece->offset >= spool->memory.count;
    g_autofree char *copy = in_file ? g_malloc(piece->packed) : NULL;
    if (in_file && pread(spool->file, copy, piece->packed,
                         (off_t)(piece->offset - spool->memory.count)) != (ssize_t)piece->packed)
        return fail_file(error);
    const char *packed = in_file ? copy : (const char *)spool->memory.at + piece->offset;
    char *to = (char *)vec_extend(out, piece->size);
    return LZ4_decompress_safe(packed, to, (int)piece->packed, (int)piece->size) ==
               (int)piece->size ||
           fail(error, ERROR_SYSTEM, "a temporary file in %s was damaged", g_get_tmp_dir());
}

void spool_clear(Spool *spool)
{
    vec_free(&spool->memory);
    if (spool->has_file)
        close(spool->file);
}
