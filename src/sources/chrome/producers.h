/*
 * What is particular to the programs that write Chrome traces, one file for each.
 *
 * Each function does nothing to the trace of another producer. Those that interpret run when all
 * events are collected: they give regions their activities, and say which pids belong together.
 */
#pragma once

#include "sources/chrome/collection.h"

void kineto_interpret(Collection *collection);
void rocprof_interpret(Collection *collection);
void tensorflow_interpret(Collection *collection);
void viztracer_interpret(Collection *collection);

/* PyTorch's calls of NCCL, RCCL and gloo. Finding them needs arranged slices. */
void c10d_interpret(Collection *collection);
void c10d_find_calls(Collection *collection);

/* NULL if `object` is none, or has no such member. */
static inline json_object *member_of(json_object *object, const char *name)
{
    json_object *value = NULL;
    json_object_object_get_ex(object, name, &value);
    return value;
}

/* Takes the epoch from an object's "baseTimeNanoseconds", if it has that. */
void collection_read_epoch(Collection *collection, json_object *object);
/* Copies an argument of another name, a number in quotes or not, to CORRELATION_NAME. */
void collection_read_correlations(Collection *collection, const char *name);
