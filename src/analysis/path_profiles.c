#include "analysis/path_profiles.h"

void path_profiles_add(PathProfiles *profiles, uint32_t path, PathShare share)
{
    if (path == profiles->firsts.count) {
        vec_push(&profiles->firsts, share);
        return;
    }
    PathShare *first = &profiles->firsts.at[path];
    if (!first->whole) {
        PathProfile alone = path_profile(profiles, path);
        vec_push(&profiles->shared, alone);
        first->whole = (uint32_t)profiles->shared.count;
    }
    path_profile_add(&profiles->shared.at[first->whole - 1], &share);
}

void path_profiles_copy(PathProfiles *profiles, const PathProfiles *from, uint32_t path)
{
    PathShare first = from->firsts.at[path];
    if (first.whole) {
        vec_push(&profiles->shared, from->shared.at[first.whole - 1]);
        first.whole = (uint32_t)profiles->shared.count;
    }
    vec_push(&profiles->firsts, first);
}

void path_profiles_visit(Visitor *visitor, PathProfiles *profiles)
{
    visit_vec(visitor, &profiles->firsts);
    visit_vec(visitor, &profiles->shared);
}

Sum path_profiles_threshold(const PathProfiles *profiles, size_t most)
{
    size_t counts[65] = {0}; /* by the number of bits */
    for (uint32_t path = 1; path < profiles->firsts.count; path++) {
        uint64_t ticks = (uint64_t)MIN(path_inclusive(profiles, path), UINT64_MAX);
        counts[ticks ? 64 - __builtin_clzll(ticks) : 0]++;
    }
    size_t count = 0;
    for (int bits = 64; bits >= 0; bits--)
        if ((count += counts[bits]) > most)
            return (Sum)1 << bits;
    return 0;
}
