/* JSON in a C string, with ' for each quote. */
#pragma once

#include "../support/support.h"

/* `more` is further members, each after a comma. */
#define SPAN(cat, name, pid, tid, ts, dur, more)                                                   \
    "{'ph':'X','cat':'" cat "','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':" #ts          \
    ",'dur':" #dur more "},"
#define NAMED(what, pid, tid, name)                                                                \
    "{'ph':'M','name':'" what "_name','pid':" #pid ",'tid':" #tid ",'args':{'name':'" name "'}},"

static inline const char *json(const char *text)
{
    return g_strdelimit(test_keep(g_strdup(text)), "'", '"');
}

/* Writes a file of this text, and gives its path. */
static inline const char *write_json(const char *text)
{
    return write_file(format("%s.json", scratch_path("trace")), json(text));
}

/* The events each end with a comma. */
static inline const char *write_events(const char *events)
{
    return write_json(format("[%s", events));
}

/* A profile in the folder "job". */
static inline void write_rank(const char *name, int rank, int ranks, const char *events)
{
    write_file(format("job/%s", name),
               json(format("{'distributedInfo':{'rank':%d,'world_size':%d},'traceEvents':[%s{}]}",
                           rank, ranks, events)));
}
