/*
 * How a trace describes the work of accelerators. Sources write it so, and analyses and outputs
 * rely on nothing else.
 *
 * - A device is a location group of type ACCELERATOR, whose creator is its process. Each of its
 *   streams is a location of type ACCELERATOR_STREAM.
 * - Calls that overlap without nesting lie on extra locations, the lanes of a stream or thread.
 * - A launch and each kernel, copy or memset that it starts have the same value of the attribute
 *   CORRELATION_NAME on their Enter. It is unsigned, and unique among the launches of one rank.
 * - On a stream, a region's role tells what the device does; see device_activity.
 * - Kernels that communicate hold the records of their collective or message. The members of its
 *   communicator are streams.
 * - A region's category is the name of the group of regions that has it. Its canonical name is the
 *   one in the producer's file; its name has " (GPU)" added where the host has a call of that name.
 */
#pragma once

#include "trace/defs.h"

#define CORRELATION_NAME "correlation"

/* A property of a lane, of type LOCATION: the stream or thread that it belongs to. */
#define LANE_PROPERTY "lane of"

/*
 * Begins the name of a property of a location that records a metric, whose name follows. Its value
 * is what else identifies the metric's device, such as a UUID, with commas between.
 */
#define METRIC_DEVICE_PREFIX "device of "

/* The description of a string attribute whose values are JSON: arrays, objects, true and so on. */
#define JSON_DESCRIPTION "JSON"

/* An attribute of a Leave: the nanoseconds by which the call was shortened so that calls nest. */
#define OVERHANG_NAME "overhang_ns"

/*
 * Begins the name of a rank's property that holds, as JSON, a member of its file's outer object:
 * "json:distributedInfo", for example.
 */
#define JSON_PROPERTY_PREFIX "json:"

/*
 * What as=chrome adds to the arguments of "process_name" and "thread_name", for a source to read:
 * the pid of a device's host, and the tid that a lane belongs to.
 */
#define HOST_ARGUMENT "host_pid"
#define LANE_ARGUMENT "lane_of_tid"

typedef enum {
    ACTIVITY_NONE,    /* role ARTIFICIAL: an annotation or a synchronization, which is no work */
    ACTIVITY_COMPUTE, /* KERNEL or FUNCTION, and any other that is not named here */
    ACTIVITY_COMMUNICATION, /* COLL_* or POINT2POINT */
    ACTIVITY_COPY,          /* DATA_TRANSFER */
    ACTIVITY_MEMSET,        /* the same role, so only its name tells it from a copy */
} ActivityKind;

/* What a call on a stream means, by the OTF2_RegionRole of its region. */
ActivityKind device_activity(unsigned role);

/* Is it the name of a kernel of NCCL, RCCL or MSCCL? It may be mangled. */
bool kernel_communicates(const char *name);

/* The attribute CORRELATION_NAME, or NO_REF. */
Ref correlation_attribute(const Defs *defs);

/* Fills `owners`, which is empty, by location: that of which it is a lane, or else itself. */
void lane_owners(const Defs *defs, Indices *owners);
