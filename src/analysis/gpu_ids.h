/* The UUIDs and PCI addresses by which traces and logs name a GPU, each in one spelling. */
#pragma once

#include "trace/defs.h"

typedef enum { GPU_ID_UUID, GPU_ID_PCI, GPU_ID_KINDS } GpuIdKind;

/* Of a text such as GPU-5c89852c-d268-c3f3-1b07-005d5ae1dc3f or 00000000:07:00.0; or else NULL. */
char *gpu_id_parse(const char *text, GpuIdKind kind);

typedef struct {
    char *of_kind[GPU_ID_KINDS]; /* NULL where the trace does not say */
} GpuIds;

typedef VEC(GpuIds) NodeGpuIds;

/* By node of the system tree, in which Score-P describes each device. */
NodeGpuIds gpu_ids_of_nodes(const Defs *defs);
void node_gpu_ids_clear(NodeGpuIds *nodes);
