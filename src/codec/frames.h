/* Walking the records of a definition or marker file, whatever they mean. */
#pragma once

#include "base/file.h"
#include "codec/wire.h"

/* Reads one record's content. To refuse it, set `content->bad`. */
typedef void RecordFunc(void *data, unsigned kind, Reader *content);

/* Fails, naming the offset, unless the file is whole chunks of whole records and an end mark. */
bool frames_walk(InputFile *file, uint64_t chunk_size, RecordFunc *read, void *data,
                 GError **error);
