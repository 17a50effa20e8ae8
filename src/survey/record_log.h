/*
 * A location's records of operations, in about 14 bytes each and without their attributes. Where
 * those are few among its events, the index keeps them all, and pairing them decodes nothing.
 */
#pragma once

#include "trace/batch.h"

/* After a record, whose time and ordinal it has. Zeroed at the start. */
typedef struct {
    size_t offset;
    uint64_t time, ordinal;
} LogPosition;

/* `end` is the position after the log's last record, and moves on. */
void record_log_add(Bytes *log, LogPosition *end, const Batch *batch, const Event *event,
                    uint64_t ordinal);

/* Replaces the batch's content by the next record; false at the end. */
bool record_log_next(const Bytes *log, LogPosition *position, Batch *batch);
