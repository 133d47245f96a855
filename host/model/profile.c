#include "model/profile.h"

Profile *profile_new(void)
{
    Profile *profile = g_new0(Profile, 1);
    profile->samples = g_array_new(FALSE, FALSE, sizeof(ProfileSample));
    profile->arcs = g_array_new(FALSE, FALSE, sizeof(ProfileArc));
    profile->blockers = g_ptr_array_new_with_free_func(g_free);
    profile->incomplete = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    return profile;
}

void profile_free(Profile *profile)
{
    g_array_unref(profile->samples);
    g_array_unref(profile->arcs);
    g_ptr_array_unref(profile->blockers);
    g_array_unref(profile->incomplete);
    g_free(profile);
}
