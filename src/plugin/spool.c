#include "plugin/spool.h"

#include <lz4.h>

bool spool_put(Spool *spool, const void *data, size_t size, SpoolPiece *piece, GError **error)
{
    if (size > LZ4_MAX_INPUT_SIZE)
        return fail(error, ERROR_DAMAGED, "a plugin has made more than 2 GB in one callback");
    int room = LZ4_compressBound((int)size);
    g_autofree char *packed = g_malloc((size_t)room);
    size_t length = (size_t)LZ4_compress_default(data, packed, (int)size, room);

    HOLD(&spool->lock);
    *piece = (SpoolPiece){spill_size(&spool->bytes), (uint32_t)length, (uint32_t)size};
    vec_append(&spool->bytes.tail, packed, length);
    return spill_flush(&spool->bytes, 0, error);
}

bool spool_get(const Spool *spool, const SpoolPiece *piece, Bytes *out, GError **error)
{
    g_autofree char *packed = g_malloc(piece->packed);
    if (!spill_read(&spool->bytes, piece->offset, packed, piece->packed, error))
        return false;
    char *to = (char *)vec_extend(out, piece->size);
    return LZ4_decompress_safe(packed, to, (int)piece->packed, (int)piece->size) ==
               (int)piece->size ||
           fail(error, ERROR_SYSTEM, "a temporary file in %s was damaged", g_get_tmp_dir());
}

void spool_clear(Spool *spool)
{
    spill_clear(&spool->bytes);
}
