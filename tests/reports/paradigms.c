/* The reports on MPI, OpenMP, accelerators, I/O and counters, against values worked out by hand. */
#include "../support/support.h"

static const char exchange[] =
    "comm reversed 2,1,0\n"
    "0: 100 +MPI_Init; 200 -; 200 +MPI_Send; 201 send 1 bytes=0; 210 -;"
    "   210 +MPI_Send; 211 send 1 bytes=4; 220 -; 220 +MPI_Send; 221 send 0 comm=reversed bytes=5;"
    "   230 -; 290 +MPI_Bcast; 290 collective_begin; 300 collective_end bcast root=0 sent=32; 300 "
    "-\n"
    "1: 100 +MPI_Irecv; 101 irecv_request 7; 102 -; 200 +MPI_Recv; 212 recv 0 bytes=4; 212 -;"
    "   240 +MPI_Wait; 246 irecv 0 bytes=0 request=7; 246 -;"
    "   260 +MPI_Bcast; 260 collective_begin; 300 collective_end bcast root=0 received=16; 300 -\n"
    "2: 100 +MPI_Isend; 101 isend 0 bytes=1025 request=1; 110 -;"
    "   295 +MPI_Bcast; 295 collective_begin; 300 collective_end bcast root=0 received=16; 300 -";

TEST(mpi_routines_have_their_time_and_bytes)
{
    const char *text = report_text(exchange, "report/mpi.txt");
    assert_lines(text, "Communication takes 19.2% of the time: 115 ns of 600 ns, summed over 3 "
                       "ranks.\nPoint to point, 4 messages carried 1.01 KiB.");
    assert_lines(text, "MPI_Init|1|-|100 ns|46.5%|0 s|33 ns|100 ns|0\n"
                       "MPI_Bcast|3|21|55 ns|25.6%|5 ns|18 ns|40 ns|1\n"
                       "MPI_Send|3|3|30 ns|14.0%|0 s|10 ns|30 ns|0\n"
                       "MPI_Recv|1|4|12 ns|5.6%|0 s|4 ns|12 ns|1\n"
                       "MPI_Isend|1|1,025|10 ns|4.7%|0 s|3 ns|10 ns|2\n"
                       "MPI_Wait|1|-|6 ns|2.8%|0 s|2 ns|6 ns|1\n"
                       "MPI_Irecv|1|0|2 ns|0.9%|0 s|1 ns|2 ns|1");
    assert_lines(text, "MPI_Bcast|5 ns|10 ns|40 ns");
    assert_lines(text, "1|60 ns|30.0%|0|0 B|2|4 B\n"
                       "0|40 ns|20.0%|3|9 B|1|1.00 KiB\n"
                       "2|15 ns|7.5%|1|1.00 KiB|1|5 B");
    assert_lines(text, "MPI_Bcast|collective|9|16|2|16|32 B\n"
                       "MPI_Bcast|collective|17|32|1|32|32 B\n"
                       "MPI_Irecv|received|0|0|1|0|0 B\n"
                       "MPI_Isend|sent|1,025|2,048|1|1,025|1.00 KiB\n"
                       "MPI_Recv|received|1|4|1|4|4 B\n"
                       "MPI_Send|sent|0|0|1|0|0 B\n"
                       "MPI_Send|sent|1|4|1|4|4 B\n"
                       "MPI_Send|sent|5|8|1|5|5 B");
}

TEST(the_matrix_resolves_communicators)
{
    assert_text(cat_view(make_trace(exchange), "report/matrix.csv"),
                "sender,receiver,messages,bytes\n0,1,2,4\n0,2,1,5\n2,0,1,1025\n");
}

TEST(parallel_regions_show_their_imbalance)
{
    const char *text = report_text(
        "region par paradigm=openmp role=parallel; region bar paradigm=openmp "
        "role=implicit_barrier\n"
        "0: 10 +par; 30 +bar; 70 -; 70 -; 100 +par; 120 +bar; 140 -; 140 -; 150 +bar; 160 -\n"
        "0.1: 10 +par; 20 +work; 70 -; 70 +bar; 70 -; 70 -; 100 +par; 140 -",
        "report/openmp.txt");
    assert_lines(text, "par takes the most time, with 30.0% waiting and 30.0% imbalance.");
    assert_lines(text, "par|2|2|200 ns|30.0%|70 ns|100 ns|0|1|30.0%");
    assert_lines(text, "bar|4|70 ns|70 ns|33.3%|70 ns|70 ns|70 ns|0");
}

static const char *const accelerators[] = {"cuda", "opencl", "hip"};

TEST_EACH(kernels_transfers_and_idle_time_fill_a_stream, G_N_ELEMENTS(accelerators))
{
    const char *api = accelerators[i];
    const char *text = report_text(
        format("process gpu0 type=accelerator creator=rank0;"
               "location 0.1 name=stream type=gpu process=gpu0;"
               "group all type=comm_locations paradigm=%s members=0,0.1;"
               "group both paradigm=%s members=0,1; comm devices both; window copies comm=devices;"
               "region stub name=k; region k paradigm=%s; region launch paradigm=%s role=wrapper;"
               "region 'COMPUTE IDLE' role=artificial\n"
               "0: 100 +stub; 100 +launch; 110 -; 110 -; 900 rma_get copies 1 bytes=50;"
               "   1100 rma_complete_blocking copies\n"
               "0.1: 100 +'COMPUTE IDLE'; 200 rma_get copies 0 bytes=1024;"
               "   300 rma_complete_blocking copies; 300 -; 300 +k; 400 -; 500 +k;"
               "   750 rma_put copies 0 bytes=100; 800 -; 850 rma_complete_blocking copies",
               api, api, api, api),
        "report/gpu.txt");
    assert_lines(text, "1 device, over 650 ns: 61.5% computing, 30.8% in copies, 15.4% idle.");
    assert_lines(text, "Copies run beside other work for 7.7% of that time.");
    assert_lines(text, "k|2|400 ns|100.0%|200 ns");
    assert_lines(text, "host to device|1|1.00 KiB|1.00 KiB|100 ns|9.54 GiB/s\n"
                       "device to host|2|150 B|75 B|300 ns|477 MiB/s");
    assert_lines(text, "0|gpu0|stream|400 ns|200 ns|100 ns|15.4%");
    assert_lines(text, "region|calls|time|mean\nlaunch|1|10 ns|10 ns");
}

TEST(io_adds_up_by_file)
{
    const char *text = report_text(
        "clock resolution=1000; handle a file=data; handle b file=data; handle c file=log\n"
        "0: 10 io_create a; 100 io_begin a write bytes=4096 matching=1;"
        "   200 io_begin a write bytes=1024 matching=2; 300 io_complete a bytes=1024 matching=2;"
        "   600 io_complete a bytes=2048 matching=1; 700 io_seek a;"
        "   800 io_begin c read bytes=99; 810 io_cancelled c; 900 io_begin c flush\n"
        "1: 10 io_create b; 100 io_begin b write bytes=1024; 500 io_complete b bytes=1024;"
        "   600 io_begin c read bytes=500; 690 io_complete c bytes=100; 700 io_complete c bytes=7",
        "report/io.txt");
    assert_lines(text, "POSIX|write|3|4.00 KiB|1.33 KiB|500 ms|1.00 s|4.00 KiB/s\n"
                       "POSIX|read|2|100 B|50 B|100 ms|100 ms|1000 B/s");
    assert_lines(text, "data|POSIX|write|3|4.00 KiB|1.33 KiB|500 ms|1.00 s|4.00 KiB/s\n"
                       "log|POSIX|read|2|100 B|50 B|100 ms|100 ms|1000 B/s\n"
                       "data|POSIX|open|2|0 B|-|0 s|0 s|-\ndata|POSIX|seek|1|0 B|-|0 s|0 s|-\n"
                       "log|POSIX|flush|1|0 B|-|0 s|0 s|-");
}

TEST(counters_go_to_the_innermost_call)
{
    const char *text = report_text(
        "clock resolution=10; member watts type=double mode=absolute_point unit=W exponent=-3;"
        "metric watts occurrence=asynchronous\n"
        "0: 10 metric cycles 1000; 10 +main; 20 metric cycles 1100; 20 +f; 25 metric watts 500;"
        "   30 metric cycles 1700; 30 -f; 40 metric cycles 1750; 40 -main; 50 metric watts 2000\n"
        "1: 10 metric cycles 5; 10 +f; 20 metric cycles 255; 20 -f",
        "report/counters.txt");
    assert_lines(text, "counter|unit|samples|total|highest\ncycles|6|1,000|1,750");
    assert_lines(text, "watts|W|2|0.5|1.25|2");
    assert_lines(text, "cycles|f|850|85.0%|425\ncycles|main|150|15.0%|75");
    assert_lacks(text, "Levels by region");
}

TEST(a_sensor_that_claims_to_accumulate_is_a_level)
{
    assert_lines(report_text("0: 10 metric heat 50; 20 metric heat 70; 30 metric heat 60",
                             "report/counters.txt"),
                 "heat|3|50|60|70");
}

TEST(an_accumulating_metric_is_a_running_total_whatever_its_timing)
{
    assert_lines(report_text("member energy mode=accumulated_last unit=J;"
                             "0: 10 metric energy 500; 20 metric energy 520; 30 metric energy 570",
                             "report/counters.txt"),
                 "energy|J|3|70|570");
}

TEST(only_what_a_trace_defines_is_listed)
{
    const char *listed =
        list_folder(export_folder(make_trace("without mpi; 0: 10 +f; 20 -"), "source/report"));
    assert_contains(listed, "profile.txt");
    for (const char *const *name =
             WORDS("mpi.txt", "matrix.csv", "openmp.txt", "gpu.txt", "io.txt", "counters.txt");
         *name; name++)
        assert_lacks(listed, *name);
}
