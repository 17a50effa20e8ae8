/* Which locations are streams, of which device, and what regions mean to an accelerator. */
#pragma once

#include "analysis/device_work.h"

typedef struct {
    uint8_t activity;  /* ActivityKind, for a call on a stream */
    uint8_t direction; /* CopyDirection */
    uint8_t launches;  /* ActivityKind, for a call on a thread */
    uint8_t awaits;    /* AwaitedWork */
} DeviceRegion;

typedef struct {
    char *name;
    Ref rank; /* or NO_REF */
} Device;

typedef struct {
    VEC(Device) devices; /* by rank */
    Indices device_of;   /* by location; NO_REF for one that is no stream */

    /* These are empty without a device. */
    Indices stream_of;         /* by location: the stream that it is a lane of, or else itself */
    VEC(DeviceRegion) regions; /* by slot */
    Bytes attributes;          /* a DeviceAttribute for each */
} Streams;

typedef enum { ATTRIBUTE_OTHER, ATTRIBUTE_CORRELATION, ATTRIBUTE_BYTES } DeviceAttribute;

/* Reads no events. */
const Streams *view_streams(View *view, GError **error);
bool view_has_streams(View *view);

/* The numbers of the activities that are work, by device and then by their begin. */
Indices device_work_in_order(const DeviceWork *work, const Streams *streams);

/* The innermost routine around a launch that is neither of the API nor a stub of nvcc or hipcc. */
uint32_t launch_operator(const CallPaths *paths, const Routines *routines, uint32_t launch);

/* The name of a process or device without the "rank 3, " by which a job's files are told apart. */
const char *name_without_rank(const char *name);

static inline bool is_stream(const Streams *streams, Ref location)
{
    return location < streams->device_of.count && streams->device_of.at[location] != NO_REF;
}
