/*
 * Between the stages that build the model: record.c lists the points of a location, pair.c ties
 * together those of a rank, and link.c those of all ranks.
 */
#pragma once

#include "analysis/device_work.h"
#include "comm/model.h"
#include "trace/walker.h"

/* Channels beside those of pairing.h. These are tags of collective channels. */
enum {
    ON_TEAM_FORK = ON_COMM_BY_REQUEST + 1,
    ON_TEAM_JOIN,
    ON_ROUTINE,
    /* Plus the routine, so that a barrier which only some threads have shifts no other. */
    ON_TEAM_BARRIER,
};
/* In place of a message's communicator: this bit and a window. The tag is then a WaitCause. */
#define EPOCH_CHANNEL (UINT32_C(1) << 31)

/* What one process, or one thread of a team, does on a channel. */
typedef struct {
    Key channel;
    Ref owner;
    uint32_t count;
    bool receives;
    /* From link.c. */
    uint32_t number; /* of its CommChannel or CommGroup; NO_REF for one that is no member */
    uint32_t place;
} ChannelUse;

typedef VEC(ChannelUse) ChannelUses;

/* A point that hands something on, such as a lock, or one that takes it from the last before it. */
typedef struct {
    Key key; /* what is handed on */
    uint64_t order;
    PointRef point;
    bool gives;
    bool is_shared; /* two that are shared do not wait for each other */
} Handoff;

typedef VEC(Handoff) Handoffs;

typedef struct {
    PathFrame call;
    uint32_t caller; /* its path + 1 */
} RecentPath;

/* The state of comm_analysis. */
typedef struct {
    LocationPaths own;
    CommLocation location;
    CallStack stack;
    RecentPath recent[16]; /* by the low bits of a slot */
    uint32_t first_open;   /* the first point whose call is still open, if `open_calls` */
    uint32_t open_calls;
    uint64_t blocked; /* the ticks for which the thread has been in a call that waits */
    Indices teams;    /* that it is in, each times 2, and + 1 where it is the master */
    Ref ended_team;   /* that it has forked and is yet to join */
    bool has_sizes;
    DeviceLog devices;

    /* From pair.c, for the whole rank, on its first location. */
    ChannelUses uses;
    Handoffs window_locks;
    uint64_t lone_records;
} CommState;

struct CommLinking {
    ChannelUses uses;
    Handoffs window_locks;
};

bool comm_record(void *state, const AnalysisInput *input, GError **error);
bool comm_add_devices(const RankStates *rank, GError **error);
bool comm_pair(const RankStates *rank, GError **error);
bool comm_link(void *model, View *view, GError **error);

/* Gives the ends of collectives their partners, and counts the collectives that end too early. */
bool comm_link_collectives(CommModel *model, GError **error);
void skew_add(Skew *skew, const CommModel *model, PointRef early, uint64_t ticks);
void skew_join(Skew *skew, const CommModel *model, const Skew *part);

/* By key and order. */
void handoffs_sort(Handoffs *handoffs);
/* Sorts the handoffs, and gives each that takes the one that has given as its partner. */
typedef SyncPoint *PointFunc(const void *data, PointRef ref);
void handoffs_link(Handoffs *handoffs, PointFunc *find, const void *data);
