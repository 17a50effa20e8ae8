/* Records that correct programs and their producers leave out are no damage. */
#include "../support/support.h"

#define CALL(time, name) #time " +" name "; " #time " -" name
#define FREE(time) CALL(time, "MPI_Request_free")
#define MRECV(time) CALL(time, "MPI_Mrecv")
#define BARRIER(comm) "1 collective_begin; 2 collective_end barrier comm=" comm

static const char *const correct[] = {
    "0: 1 isend 1 request=4; " FREE(2) "; 1: 3 recv 0",
    "0: 1 isend 1 request=4; 0.1: " FREE(2) "; 1: 3 recv 0",
    "0: 1 send 1; 2 send 1 tag=5; 1: 3 recv 0; " MRECV(4),
    /* The send that is left over comes after the call that has no record. */
    "0: 1 send 1; 5 send 1; 1: " MRECV(2) "; 6 recv 0",
};

TEST_EACH(a_correct_program_has_no_fault, G_N_ELEMENTS(correct))
{
    const char *source = make_trace(correct[i]);

    assert_contains(cat_view(source, "source/report/check.txt"), "Nothing is broken");
    assert_view(source, "repair", correct[i]);
}

TEST(a_communicator_that_lists_no_ranks_keeps_its_collectives)
{
    static const char events[] = "0: " BARRIER("c") "; 1: " BARRIER("c");

    assert_view(format("group nobody members=; comm c nobody; %s", events), "repair", events);
}

static const char *const unexplained[][2] = {
    {"0: 1 isend 1 request=4; 1: 3 recv 0; " FREE(4),
     "0: 1 isend 1 request=4; 1 isend_complete 4; 1: 3 recv 0; " FREE(4)},
    {"0: 1 send 1; 2 send 1; 9 send 1; 1: 3 recv 0; " MRECV(4),
     "0: 1 send 1; 2 send 1; 1: 3 recv 0; " MRECV(4)},
    {"0: 1 send 1; 2 send 1; 1: 3 recv 0; 2: " MRECV(4), "0: 1 send 1; 1: 3 recv 0; 2: " MRECV(4)},
    /* Most requests do complete, so this one was cut off. */
    {"0: 1 send 1; 2 send 1; 1: 1 irecv_request 1; 2 irecv 0 request=1; 3 irecv_request 2",
     "0: 1 send 1; 1: 1 irecv_request 1; 2 irecv 0 request=1"},
};

TEST_EACH(what_no_call_explains_is_mended, G_N_ELEMENTS(unexplained))
{
    const char *view = assert_view(unexplained[i][0], "repair", unexplained[i][1]);

    assert_contains(cat_view(view, "source/report/check.txt"), "Nothing is broken");
}

TEST_EACH(sends_stay_where_completions_are_not_recorded, 2)
{
    const char *events =
        format("0: 1 send 1 tag=1; 2 send 1; 3 send 1; 4 send 1\n"
               "1: 1 irecv_request 1; 2 irecv_request 2; 3 irecv_request 3; %s",
               i ? "5 irecv_request 4; 6 irecv 0 tag=1 request=4" : "5 recv 0 tag=1");
    const char *source = make_trace(events), *text = cat_view(source, "source/report/check.txt");

    assert_matches(text, "^sends, where no receive was recorded +3 .* -$");
    assert_matches(text, "^receive requests with no recorded end +3 .* -$");
    assert_lacks(text, "would remove");
    assert_view(source, "repair/repair", events);
}
