/*
 * Meters: the series of a view that measure power or energy, and what each of them measures.
 *
 * A running total spreads its growth evenly between two samples. Power is interpolated between
 * samples, unless the metric says that a value holds for the interval before or after it.
 */
#pragma once

#include "analysis/analysis.h"
#include "analysis/power_curve.h"
#include "trace/energy_units.h"

typedef struct {
    const char *name;
    Ref member, location;
    Ref node; /* that it is about; or NO_REF */
    Quantity quantity;
    bool is_synchronous;
    PowerCurve curve;
    TimeSpans covered; /* the times that it says something about */
    size_t samples, resets;

    /* From meters_assign. */
    bool is_counted; /* no other meter has what this one measures */
    bool has_gpu_id; /* its name has a UUID or PCI address */
    Ref consumer;
} Meter;

/* What some meters measure: a GPU, the GPUs of a node or rank, or else its CPU threads. */
typedef struct {
    Indices locations; /* streams or threads; none if the trace lacks them */
    bool is_device;
    bool is_one_gpu;
    bool is_ambiguous; /* several hosts have a GPU of this number, so it has no locations */
    Ref rank;          /* that the meters name, or NO_REF */
} Consumer;

typedef struct {
    VEC(Meter) all;
    VEC(Consumer) consumers;
} Meters;

/* Reads no events. */
bool view_has_meters(View *view);

extern const Analysis meter_analysis;

/* Lives as long as the view. */
const Meters *view_meters(View *view, GError **error);

/* meter_parts.c */
bool meters_assign(Meters *meters, View *view, GError **error);

static inline Ref location_node(const Defs *defs, Ref location)
{
    return (Ref)defs_word(defs, SPACE_PROCESS,
                          defs_word(defs, SPACE_LOCATION, location, LOCATION_PROCESS),
                          PROCESS_NODE);
}

static inline EnergyUnit member_energy_unit(const Defs *defs, Ref member)
{
    return energy_unit(defs_name(defs, SPACE_MEMBER, member),
                       defs_string(defs, defs_word(defs, SPACE_MEMBER, member, MEMBER_UNIT)));
}
