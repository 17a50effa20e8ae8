/* summary.txt and profile.txt follow the chain. Every figure is worked out by hand. */
#include "../support/support.h"

/* A tick is a second. Two regions are called solve, and one of them recurses. */
static const char job[] =
    "clock resolution=1; archive creator='Hand 1.0'; region other name=solve\n"
    "0: 10 +main; 11 +solve; 12 +solve; 14 -; 15 +MPI_Send; 15 send 1 bytes=8; 16 -; 17 -; 20 -\n"
    "1: 10 +main; 11 +MPI_Recv; 12 recv 0 bytes=8; 15 -; 16 +other; 19 -; 20 -";

static const struct {
    const char *path, *line;
} figures[] = {
    /* Calls, inclusive time, exclusive time */
    {"source/report/profile.txt", "^solve +3 +9.00 s +8.00 s"},
    {"source/report/profile.txt", "^main +2 +20.0 s +7.00 s"},
    {"source/report/profile.txt", "^MPI_Recv +1 +4.00 s +4.00 s"},
    {"drop=solve/report/profile.txt", "^main +2 +20.0 s +15.0 s"},
    {"nompi/report/profile.txt", "^solve +3 +9.00 s +9.00 s"},
    {"ranks=1/report/profile.txt", "^main +1 +10.0 s +3.00 s"},
    {"time=3s..8s/report/profile.txt", "^solve +3 +6.00 s +5.00 s"},

    {"source/report/summary.txt", "^producer +Hand 1.0"},
    {"source/report/summary.txt", "^length +10.0 s"},
    {"source/report/summary.txt", "^processes +2$"},
    {"source/report/summary.txt", "^events +16$"},
    {"source/report/summary.txt", "^Enter +7 "},
    {"source/report/summary.txt", "^mpi +2 +5.00 s +25.0%"},
    {"nompi/report/summary.txt", "^events +10$"},
    {"ranks=1/report/summary.txt", "^processes +1$"},
    {"time=3s..8s/report/summary.txt", "^length +5.00 s"},
};

TEST_EACH(reports_follow_the_chain, G_N_ELEMENTS(figures))
{
    test_note("%s", figures[i].path);
    assert_matches(cat_view(make_trace(job), figures[i].path), figures[i].line);
}
