/* What people mistype is either understood or answered with the way out. */
#include "../support/support.h"

static const char TRACE[] = "0: 10 +main; 20 +'get[0]'; 30 -; 40 +solve; 50 -; 60 -";

TEST(a_mistyped_step_gets_a_suggestion)
{
    const char *source = make_trace(TRACE);
    assert_fails(froomfs("export", source, "rank=0", "out"), 1, "did you mean ranks?");
    assert_fails(froomfs("export", source, "anonymise", "out"), 1, "did you mean anonymize?");
    assert_fails(froomfs("export", source, "NOMPI", "out"), 1, "did you mean nompi?");
    assert_fails(froomfs("export", source, "nothing", "out"), 1, "froomfs-steps(7)");
}

TEST(a_chain_may_begin_as_in_a_mount)
{
    const char *source = make_trace(TRACE), *plain = export_folder(source, "nompi/depth=1");
    assert_same_files(export_folder(source, "view/nompi/depth=1"), plain);
    assert_same_files(export_folder(source, "filtered/nompi/depth=1"), plain);
}

TEST(pasted_names_match)
{
    assert_view(TRACE, "drop=get[0], solve", "0: 10 +main; 60 -main");
}

TEST(a_pattern_that_matches_nothing_is_pointed_out)
{
    const char *source = make_trace(TRACE);
    const Run *typo = froomfs("export", source, "drop=solve,Main", "a");
    assert_succeeds(typo);
    assert_matches(typo->err, "^froomfs: warning: drop=solve,Main: No region matches \"Main\"");
    assert_text(froomfs("export", source, "noomp/nompi/drop=solve", "b")->err, "");
}
