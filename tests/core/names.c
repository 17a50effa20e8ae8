/* What a region's name says about it. */
#include "../support/support.h"

TEST(the_name_of_an_mpi_routine_counts_where_the_paradigm_says_nothing)
{
    assert_view("region mpi_setup_ paradigm=compiler; region MPI_Phase paradigm=user\n"
                "region MPI_Wtime paradigm=compiler; region mpi_send_ paradigm=user\n"
                "region PMPI_Recv paradigm=sampling\n"
                "0: +mpi_setup_; -; +MPI_Phase; -; +MPI_Wtime; -; +mpi_send_; -; +PMPI_Recv; -",
                "nompi",
                "0: 1 +mpi_setup_; 2 -mpi_setup_; 3 +MPI_Phase; 4 -MPI_Phase\n"
                "5 +MPI_Wtime; 6 -MPI_Wtime");
}

static const char TAU[] =
    "region bar name='void bar(int) C [{/opt/openmpi/a.c} {3,1}-{7,1}]  ' paradigm=mpi\n"
    "region foo name='foo [{/home/cuda/b.c} {12,0}]' paradigm=cuda\n"
    "region compile name='compile ' paradigm=mpi; region send name='MPI_Send() ' paradigm=mpi\n"
    "0: 1 +bar; 2 +send; 3 -; 4 -; 5 +foo; 6 -; 7 +compile; 8 -";
#define BAR(from, to) #from " +'void bar(int) C'; " #to " -'void bar(int) C'"

TEST(tau_names_are_taken_apart)
{
    const char *view =
        assert_view(TAU, "nompi", "0: " BAR(1, 4) "; 5 +foo; 6 -foo; 7 +compile; 8 -compile");
    const char *regions = definitions_of(view, "region");

    assert_matches(regions, "^region 'void bar.* paradigm=user.*/opt/openmpi/a.c.*=3 .*=7$");
    assert_matches(regions, "^region foo .*paradigm=user.*/home/cuda/b.c.*=12$");
    assert_text(definitions_of(export_view(view, "source"), "region"), regions);
    assert_view(TAU, "keep=file:a.c", "0: " BAR(1, 4));
    assert_view(TAU, "call=foo,1", "0: 5 +foo; 6 -foo");
}

TEST_EACH(tau_select_files_match_them, 3)
{
    const char *file = WORDS(
        "BEGIN_INCLUDE_LIST\nvoid bar(int) C\nEND_INCLUDE_LIST",
        "BEGIN_INCLUDE_LIST\nvoid bar(int) C [{/opt/openmpi/a.c} {3,1}-{7,1}]\nEND_INCLUDE_LIST",
        "BEGIN_FILE_EXCLUDE_LIST\nb.c\nEND_FILE_EXCLUDE_LIST\nBEGIN_EXCLUDE_LIST\ncompile")[i];

    assert_events(export_view(make_trace(TAU), write_file("my.tau", file), "filter=my/nompi"),
                  "0: " BAR(1, 4));
}

TEST(names_of_other_producers_stay)
{
    assert_view("region shim name='shim ' paradigm=mpi; 0: +'a '; +shim; -; -", "nompi",
                "0: 1 +'a '; 4 -'a '");
}
