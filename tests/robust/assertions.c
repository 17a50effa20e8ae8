/* The checks of --enable-assertions can fail. */
#include "common.h"

#include <sys/resource.h>

static const char *const breaches[][2] = {
    {"time", "source: event 1 of location 0 turns time back"},
    {"region", "event 0 of location 0 has an undefined region"},
    {"reference", "has a field that refers to no definition"},
    {"fields", "has other fields than its kind"},
    {"payload", "has a payload outside its batch"},
    {"count", "step: location 0 does not keep its count"},
    {"pointer", "a visit function forgets the array at byte 0"},
};

TEST_EACH(a_breach_of_the_contract_is_named, G_N_ELEMENTS(breaches))
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    const Run *breach = run(build_path("tests/robust/breach"), breaches[i][0]);
    ck_assert_int_gt(breach->status, 128);
    assert_contains(breach->err, breaches[i][1]);
}

TEST(a_view_that_keeps_the_contract_passes)
{
    assert_succeeds(run(build_path("tests/robust/breach"), "none"));
}

TEST(a_state_may_hold_another_that_is_saved)
{
    assert_succeeds(run(build_path("tests/robust/breach"), "saved"));
}
