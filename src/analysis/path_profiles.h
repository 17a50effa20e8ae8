/*
 * Calls and time by call path, over ranks. In an irregular program nearly every path is one rank's
 * alone, so only the others have room for spreads.
 */
#pragma once

#include "analysis/spread.h"
#include "base/visit.h"

typedef struct {
    Sum inclusive, exclusive;
    Spread inclusive_by_rank, exclusive_by_rank;
    uint64_t calls;
} PathProfile;

/* What one rank has of a path. */
typedef struct {
    uint64_t inclusive, exclusive, calls;
    Ref rank;       /* NO_REF for a location without one */
    uint32_t whole; /* private: if others have it too, its place in PathProfiles.shared + 1 */
} PathShare;

typedef struct {
    VEC(PathShare) firsts; /* by path */
    VEC(PathProfile) shared;
} PathProfiles;

/* `path` has a share already, or is the next to get one. */
void path_profiles_add(PathProfiles *profiles, uint32_t path, PathShare share);
/* Gives the next path of `profiles` all that a path of `from` has. */
void path_profiles_copy(PathProfiles *profiles, const PathProfiles *from, uint32_t path);
void path_profiles_visit(Visitor *visitor, PathProfiles *profiles);

/* The least inclusive time, a power of two, that at most so many paths have besides the root. */
Sum path_profiles_threshold(const PathProfiles *profiles, size_t most);

static inline void path_profile_add(PathProfile *profile, const PathShare *share)
{
    profile->inclusive += share->inclusive;
    profile->exclusive += share->exclusive;
    profile->calls += share->calls;
    if (share->rank != NO_REF) {
        spread_add(&profile->inclusive_by_rank, share->inclusive, share->rank);
        spread_add(&profile->exclusive_by_rank, share->exclusive, share->rank);
    }
}

static inline PathProfile path_profile(const PathProfiles *profiles, uint32_t path)
{
    const PathShare *first = &profiles->firsts.at[path];
    if (first->whole)
        return profiles->shared.at[first->whole - 1];
    PathProfile profile = {0};
    path_profile_add(&profile, first);
    return profile;
}

static inline Sum path_inclusive(const PathProfiles *profiles, uint32_t path)
{
    const PathShare *first = &profiles->firsts.at[path];
    return first->whole ? profiles->shared.at[first->whole - 1].inclusive : first->inclusive;
}

/* Profiles lie all over memory, so whoever goes through many asks for them this far ahead. */
enum { PATHS_AHEAD = 12 };

static inline void path_profile_prefetch(const PathProfiles *profiles, uint32_t path)
{
    __builtin_prefetch(&profiles->firsts.at[path]);
    __builtin_prefetch(&profiles->firsts.at[path].whole);
}
