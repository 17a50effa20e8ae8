/* Version 1 of the stored format. Every later release must pass these tests as they are. */
#include "workload.h"

static const char names[] = "froomfs call streams, version 1\n"
                            "region\t0\tmain\tmain\t2\t1\t0\tmain.c\t1\t9\n"
                            "region\t1\ta\\x5cb\t_Z1a\t2\t1\t0\t\t0\t0\n"
                            "region\t2\tMPI_Send\tMPI_Send\t4\t28\t0\t\t0\t0\n"
                            "node\t0\thost\tnode\t-\n"
                            "process\t0\trank0\t1\t0\t-\n"
                            "location\t0\tthread\t1\t0\t0\n"
                            "rank\t0\t0\n"
                            "end\n";

static const char *folder_with(const char *regions, const char *base64)
{
    gsize size;
    g_autofree guchar *bytes = g_base64_decode(base64, &size);
    write_bytes("stored/0.calls", bytes, size);
    return folder_of(write_file("stored/regions.txt", regions));
}

TEST(a_small_folder_of_version_1_reads)
{
    assert_events(export_view(folder_with(names, "wWJUrbk="), "source"),
                  "0: 0 +main; 1 +'a\\134b'; 2 -'a\\134b'; 3 +MPI_Send; 4 -MPI_Send; 5 -main");
}

TEST(a_later_version_is_refused_by_its_number)
{
    assert_fails(froomfs("cat", folder_with(names, "wgAAAA=="), "traces/0.evt"), 1, "version 2");
}

/* Short and long loops, repetitions, noise, recursion, and returns that fit no call. */
static const char *varied_trace(void)
{
    Workload workload = workload_begin(200);
    for (unsigned step = 0; step < 12; step++) {
        workload_enter(&workload, 1);
        for (unsigned round = 0; round < 300 + step / 6; round++)
            workload_call(&workload, 2);
        for (unsigned round = 0; round < 900; round++)
            workload_call(&workload, round % 5 ? 150 : 3 + step % 2);
        for (unsigned depth = 0; depth < step; depth++)
            workload_enter(&workload, 20);
        for (unsigned depth = step % 4 == 3; depth < step; depth++)
            workload_leave(&workload, 20);
        workload_call(&workload, 40 + 13 * step);
        workload_leave(&workload, 1);
    }
    workload_leave(&workload, 199);
    for (unsigned call = 0; call < 200; call++)
        workload_call(&workload, 7 + workload_roll(&workload, 3));
    return workload_end(&workload);
}

TEST(a_varied_stream_of_version_1_reads)
{
    const char *source = varied_trace();
    const char *folder =
        folder_with(cat_view(source, "as=calls/regions.txt"),
                    "wZT6CwL15fXJThPpj3ER1GD0LK34flnU4wRM94vSXrLzHKOF5gtU/HbVzjEozxKXN3fl786U"
                    "79K06znHM9Tmff7I7NSnQWYwGsBm2l8L+bhZEqm+NP7sSBQ1u8+rEbS7XZI5wL522odcSQyo"
                    "zQ3OYh+VwdgbECelMgffiUr+RYEi0QXUWjUTsA==");
    assert_text(calls_of(export_view(folder, "source")), calls_of(source));
}

/* Long streams reach the rest of the model: frames, crowded sites and full tables. */
TEST(a_long_stream_is_written_as_in_version_1)
{
    size_t size;
    const char *bytes =
        read_bytes(format("%s/0.calls", export_folder(noisy_trace(150000), "as=calls")), &size);
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)bytes, size);
    assert_text(digest, "db50f13b55a9fcca59f6482e3cc02e45925dff03");
}
