/* Named views: where they come from, which wins, and when an edit shows. */
#include "../support/support.h"

#include <errno.h>
#include <stdio.h>

static const char calls[] = "0: 1 +a; 2 -a; 3 +b; 4 -b; 5 +MPI_Init; 6 -MPI_Init";
static const char only_a[] = "0: 1 +a; 2 -a", only_b[] = "0: 3 +b; 4 -b";

static const char *write_user_view(const char *name, const char *text)
{
    return write_file(format("%s/froomfs/views/%s.view", g_getenv("XDG_CONFIG_HOME"), name), text);
}

TEST(a_name_stands_wherever_a_step_may)
{
    write_user_view("mine/quiet", "# Without MPI and a\nnompi\ndrop=a\n");
    write_user_view("mine/again", "# The same\nquiet\n");
    assert_view(calls, "quiet", only_b);
    assert_view(calls, "again", only_b);
    assert_view(calls, "drop=b/quiet/source", "0:");
}

/* Users of 0.1.0 were free to choose these. */
static const char *const later_names[] = {"whatif", "within", "diagnose", "diagnosed", "compare"};

TEST_EACH(a_view_keeps_a_name_that_a_later_release_has_taken, G_N_ELEMENTS(later_names))
{
    write_user_view(format("mine/%s", later_names[i]), "# Only b\nnompi\ndrop=a\n");
    assert_view(calls, later_names[i], only_b);
}

static const char *const as_editors_save[] = {
    "# Only b\r\nnompi\r\ndrop=a\r\n",
    "# Only b\rnompi\rdrop=a\r",
    "\xef\xbb\xbf# Only b\nnompi\ndrop=a",
    "# Only b\n\n  nompi \t\n# and then\ndrop=a  \n\n",
};

TEST_EACH(a_view_file_may_be_saved_in_any_way, G_N_ELEMENTS(as_editors_save))
{
    write_user_view("mine/quiet", as_editors_save[i]);
    assert_view(calls, "quiet", only_b);
}

TEST(the_option_beats_the_user_who_beats_the_shipped_views)
{
    const char *source = make_trace(calls);

    write_user_view("filtered/nompi", "# Mine\nkeep=a\n");
    write_file("site/other/nompi.view", "# The site's\nkeep=b\n");
    assert_view(source, "nompi", only_a);
    assert_events(export_view("--views=site", source, "nompi"), only_b);
}

TEST(a_faulty_view_is_named)
{
    const char *source = make_trace(calls);

    write_user_view("mine/ping", "# A circle\npong\n");
    write_user_view("mine/pong", "# A circle\nping\n");
    write_user_view("mine/typo", "# Misspelt\ndorp=a\n");
    assert_fails(froomfs("export", source, "ping", "view"), 1, "ping");
    assert_fails(froomfs("export", source, "typo", "view"), 1, "typo", "dorp");
    assert_view(source, "keep=a", only_a);
}

MOUNT_TEST(a_view_appears_in_view_and_in_its_group)
{
    write_file("site/mine/quiet.view", "# Nothing but b\nkeep=b\n");
    const char *top = mount_trace("--views=site", make_trace(calls));

    assert_matches(list_folder(format("%s/view", top)), "mpionly.* nompi.* noomp.* quiet.* source");
    assert_matches(list_folder(format("%s/filtered", top)), "mpionly.* nompi.* noomp");
    assert_text(list_folder(format("%s/mine", top)), "quiet");
    assert_events(format("%s/view/quiet/traces.otf2", top), only_b);
    assert_events(format("%s/mine/quiet/traces.otf2", top), only_b);
    assert_events(format("%s/filtered/nompi/drop=b/traces.otf2", top), only_a);
    assert_matches(read_file(format("%s/README", top)), "quiet.*\\s*Nothing but b");
}

MOUNT_TEST(a_name_that_is_taken_is_refused)
{
    write_user_view("mine/drop", "# A step's name\nkeep=a\n");
    write_user_view("mine/report", "# A listed name\nkeep=a\n");
    const char *top = mount_trace(make_trace(calls));
    const char *listed = list_folder(format("%s/view", top));

    assert_lacks(listed, "drop");
    assert_lacks(listed, "report");
    assert_contains(mount_errors(top), "drop.view");
    assert_contains(mount_errors(top), "report.view");
    assert_events(format("%s/view/nompi/drop=a/traces.otf2", top), only_b);
}

MOUNT_TEST(views_come_change_and_go_without_remounting)
{
    const char *top = mount_trace(make_trace(calls));
    const char *anchor = format("%s/view/late/traces.otf2", top);

    ck_assert_int_eq(read_errno(anchor), ENOENT);
    write_user_view("mine/late", "# First\nkeep=a\n");
    assert_events(anchor, only_a);
    assert_text(list_folder(format("%s/mine", top)), "late");
    const char *file = write_user_view("mine/late", "# Second\nkeep=b\n");
    assert_events(anchor, only_b);
    assert_events(format("%s/mine/late/traces.otf2", top), only_b);
    remove(file);
    ck_assert_int_ne(read_errno(anchor), 0);
    assert_lacks(list_folder(format("%s/view", top)), "late");
}

MOUNT_TEST(old_definitions_never_meet_new_events)
{
    const char *source = make_trace(calls);

    write_user_view("mine/edited", "# First\nkeep=a\n");
    const char *before = export_folder(source, "edited");
    const char *view = format("%s/view/edited", mount_trace(source));

    read_file(format("%s/traces.otf2", view));
    read_file(format("%s/traces.def", view));
    write_user_view("mine/edited", "# Second\nkeep=a,b\n");
    const char *events = format("%s/traces/0.evt", view);
    if (read_errno(events) == 0)
        assert_succeeds(run("cmp", events, format("%s/traces/0.evt", before)));
    read_file(format("%s/traces.otf2", view));
    assert_same_files(view, export_folder(source, "edited"));
}
