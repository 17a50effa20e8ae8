/* The report energy, on CSV logs and on metrics that a trace has. */
#include "../support/support.h"

#include <math.h>

#define SECONDS "clock resolution=1; "

static const char RUN[] = SECONDS "0: 10 +a; 14 -; 14 +b; 18 -; 19 +c; 20 -";

static Json *energy_of(const char *source, const char *table, const char *cut)
{
    return parse_json(cat_view(anchor_of(source), write_file("log.csv", table),
                               format("metrics=log/%sreport/energy.json", cut)));
}

static double region_joules(Json *report, const char *region)
{
    return report_sum(report, "regions", "energy_j", format("region=%s", region));
}

static const struct {
    const char *table;
    double joules;
    const char *warning;
} logs[] = {
    {"time,power [W]\n0,100\n10,200\n", 1500, NULL},
    {"time,power_mw\n0,100000\n10,100000\n", 1000, NULL},
    {"time,draw\n0,0.1 kW\n5,0.1 kW\n", 1000, NULL},
    {"time,power [W]\n-5,100\n15,100\n", 1000, NULL},
    {"time,energy [Wh]\n0,7\n10,8\n", 3600, NULL},
    {"time,energy_uj\n-10,1000000\n30,41000000\n", 10, NULL},
    {"time,energy [J]\n0,50\n2,48\n6,51\n10,49\n", 148, NULL},
    {"time,power [W]\n2,100\n3,100\n4,100\n", 200, "cover only 20.0%"},
    {"time,energy [J]\n0,100\n4,200\n5,10\n10,60\n", 150, "reset or wrap"},
    /* What overlaps counts once. */
    {"time,power.draw [W],power.limit [W]\n0,100,700\n10,100,700\n", 1000, NULL},
    {"time,gpu_power [W],gpu_energy [J]\n0,100,0\n10,100,990\n", 990, NULL},
    {"time,package [W],core [W],dram [W]\n0,100,80,5\n10,100,80,5\n", 1050, NULL},
    {"time,node [W],cpu [W],gpu [W]\n0,500,100,300\n10,500,100,300\n", 5000, NULL},
    {"time,package,power [W]\n0,-,30\n0,0,10\n0,1,20\n10,-,30\n10,0,10\n10,1,20\n", 300, NULL},
    {"time,psu1 [W],psu2 [W]\n0,200,100\n10,200,100\n", 3000, NULL},
};

TEST_EACH(a_log_gives_its_joules, G_N_ELEMENTS(logs))
{
    test_note("%s", logs[i].table);
    Json *report = energy_of(RUN, logs[i].table, "");

    assert_near(report_fact(report, "energy_j"), logs[i].joules, 1e-6);
    assert_near(report_sum(report, "regions", "energy_j", ""), logs[i].joules, 1e-6);
    if (logs[i].warning)
        assert_contains(report_sentences(report, "warnings"), logs[i].warning);
    else
        assert_text(report_sentences(report, "warnings"), "");
}

TEST(regions_get_the_energy_of_their_time)
{
    Json *report = energy_of(RUN, logs[0].table, "");

    assert_near(region_joules(report, "a"), 480, 1e-6);
    assert_near(region_joules(report, "b"), 640, 1e-6);
    assert_near(region_joules(report, "(outside calls)"), 185, 1e-6);
    assert_near(cell_number(report_row(report, "metrics", "metric=power"), "mean_w"), 150, 1e-9);
    assert_fits_terminal(cat_view(anchor_of(RUN), "log.csv", "metrics=log/report/energy.txt"));
}

TEST(the_threads_of_a_node_share_its_energy)
{
    const char *trace = SECONDS "process rank2 node=other\n"
                                "0: 10 +a; 20 -; 1: 10 +b; 14 -; 2: 10 +c; 20 -";
    const char *table = "time,host,power [W]\n0,node0,100\n10,node0,100\n0,other,7\n10,other,7\n";
    Json *all = energy_of(trace, table, ""), *one = energy_of(trace, table, "ranks=1/");

    assert_near(region_joules(all, "a"), 800, 1e-6);
    assert_near(region_joules(all, "b"), 200, 1e-6);
    assert_near(region_joules(all, "c"), 70, 1e-6);
    assert_near(report_fact(one, "energy_j"), 1000, 1e-6);
    assert_near(region_joules(one, "b"), 200, 1e-6);
    assert_near(region_joules(one, "(other work)"), 800, 1e-6);
}

TEST(a_counter_that_every_rank_samples_counts_once)
{
    Json *report = read_report(SECONDS "member e unit=J exponent=-3\n"
                                       "0: 10 metric e 1000; 10 +a; 20 metric e 9000; 20 -\n"
                                       "1: 10 metric e 1000; 10 +a; 20 metric e 9000; 20 -",
                               "report/energy");
    assert_near(report_fact(report, "energy_j"), 8, 1e-9);
}

TEST(power_without_a_unit_is_not_guessed)
{
    Json *report = energy_of(RUN, "time,power\n0,100\n10,200\n", "");

    require(isnan(report_fact(report, "energy_j")), "the energy is known");
    assert_contains(report_sentences(report, "warnings"), "without a unit");
}

TEST_EACH(windows_add_up_to_the_whole, 4)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)i);
    g_autoptr(GString) table = g_string_new("time,cpu [W],dram [J]\n");
    double expected = 0, watts = 0, total = 0;
    for (int half = 0; half <= 20; half++) {
        double next = g_rand_int_range(random, 50, 300), gain = g_rand_int_range(random, 1, 9);
        expected += half ? (watts + next) / 4 + gain : 0;
        g_string_append_printf(table, "%g,%g,%g\n", half / 2.0, watts = next, total += gain);
    }
    const char *trace = make_trace("clock resolution=1000; 0: 1000 +a; 4321 +b; 8765 -; 11000 -");
    int cut = g_rand_int_range(random, 1, 10000);
    Json *whole = energy_of(trace, table->str, "");
    Json *early = energy_of(trace, table->str, format("time=..%dms/", cut));
    Json *late = energy_of(trace, table->str, format("time=%dms../", cut));

    assert_near(report_fact(whole, "energy_j"), expected, 1e-6);
    assert_near(report_fact(early, "energy_j") + report_fact(late, "energy_j"), expected, 1e-6);
    assert_near(region_joules(early, "b") + region_joules(late, "b"), region_joules(whole, "b"),
                1e-6);
}

#define SLICE(name, category, pid, tid, from, length, id)                                          \
    "{\"ph\":\"X\",\"name\":\"" name "\",\"cat\":\"" category "\",\"pid\":" #pid ",\"tid\":" #tid  \
    ",\"ts\":" #from "e6,\"dur\":" #length "e6,\"args\":{\"correlation\":" #id "}}"

/* The device lags: the kernel of the first step runs from 1 s to 6 s, and the next to 9 s. */
static void write_rank(int rank, int gpu)
{
    static const char *const slices[] = {
        SLICE("ProfilerStep#7", "user_annotation", 99, 99, 0, 4, 8),
        SLICE("ProfilerStep#8", "user_annotation", 99, 99, 4, 6, 9),
        SLICE("cudaLaunchKernel", "cuda_runtime", 99, 99, 0.5, 0.1, 1),
        SLICE("cudaLaunchKernel", "cuda_runtime", 99, 99, 4.5, 0.1, 2),
        SLICE("first", "kernel", 55, 7, 1, 5, 1),
        SLICE("second", "kernel", 55, 7, 6, 3, 2),
        NULL};
    g_autofree char *events = g_strjoinv(",", (char **)slices);
    write_file(
        format("job/rank-%d.json", rank),
        format("{\"distributedInfo\":{\"rank\":%d},\"traceEvents\":[%s,{\"ph\":\"M\",\"name\":"
               "\"process_labels\",\"pid\":55,\"args\":{\"labels\":\"GPU %d\"}}]}",
               rank, events, gpu));
}

TEST(a_gpus_column_goes_with_its_device_and_the_work_that_a_step_launched)
{
    const char *table = "time,index,power.draw [W]\n0,0,100\n0,1,300\n10,0,100\n10,1,300\n";
    write_rank(0, 1);
    write_rank(1, 0);
    Json *all = energy_of("job", table, "");
    Json *first = energy_of("job", table, "within=ProfilerStep#7/");

    assert_text(report_rows(all, "metrics", "metric rank"), "power.draw[0] 1\npower.draw[1] 0\n");
    assert_near(region_joules(all, "first"), 5 * 400, 1e-6);
    assert_near(region_joules(all, "(idle)"), 2 * 400, 1e-6);
    assert_near(report_fact(energy_of("job", table, "ranks=0/"), "energy_j"), 3000, 1e-6);
    assert_near(report_fact(first, "energy_j"), 6 * 400, 1e-6);
    assert_near(region_joules(first, "second"), 0, 0);
    assert_near(report_fact(energy_of("job", table, "within=ProfilerStep#8/"), "energy_j"), 4 * 400,
                1e-6);
    assert_near(report_sum(all, "iterations", "energy_j", "region=ProfilerStep#7"), 6 * 400, 1e-6);
    assert_near(report_sum(all, "iterations", "energy_j", "region=ProfilerStep#8"), 4 * 400, 1e-6);

    /* A GPU that the job does not use goes by the threads' time. */
    table = "time,index,power.draw [W]\n0,5,60\n10,5,60\n";
    assert_near(region_joules(energy_of("job", table, "within=ProfilerStep#7/"), "(other work)"),
                4 * 60, 1e-6);
}

/* As Score-P describes devices. The second has 300 W in each log, and a third is not in use. */
static const char DESCRIBED[] = SECONDS
    "node 0 parent=node0; node 1 parent=node0; region k paradigm=hip; region j paradigm=hip\n"
    "node_property 0 UUID value=GPU-00000000000000aa\n"
    "node_property 1 UUID value=GPU-0123456789abcdef0123456789abcdef\n"
    "node_property 0 'PCI Bus ID' value='2'; node_property 1 'PCI Bus ID' value='15'\n"
    "node_property 1 'PCI Domain ID' value='1'\n"
    "process a type=accelerator creator=rank0 node=0; location 0.1 type=gpu process=a\n"
    "process b type=accelerator creator=rank0 node=1; location 0.2 type=gpu process=b\n"
    "0: 10 +main; 20 -; 0.1: 10 +k; 20 -; 0.2: 10 +j; 20 -";

static const struct {
    const char *heading, *keys[3];
    bool is_tied;
} gpu_keys[] = {
    {"uuid",
     {"0x00000000000000AA", "GPU-01234567-89ab-cdef-0123-456789abcdef", "0x00000000000000bb"},
     true},
    {"pci.bus_id", {"00000000:02:00.0", "00000001:0F:00.0", "00000000:0F:00.0"}, true},
    {"bdf", {"02:00.0", "0001:0f:00.0", "03:00.0"}, true},
    {"index,uuid",
     {"4,GPU-00000000000000aa", "0,GPU-0123456789abcdef0123456789abcdef", "1,GPU-00000000000000bb"},
     true},
    {"pci.bus_id", {"00000000:07:00.0", "00000000:08:00.0", "00000000:09:00.0"}, false},
};

TEST_EACH(a_uuid_or_bus_id_ties_a_series_to_its_device, G_N_ELEMENTS(gpu_keys))
{
    static const int watts[] = {100, 300, 50};
    const char *table = format("time,%s,power [W]\n", gpu_keys[i].heading);
    for (int row = 0; row < 9; row++)
        table =
            format("%s%d,%s,%d\n", table, row / 3 * 5, gpu_keys[i].keys[row % 3], watts[row % 3]);
    Json *report = energy_of(DESCRIBED, table, "");

    assert_near(region_joules(report, "k"), gpu_keys[i].is_tied ? 1000 : 2250, 1e-6);
    assert_near(region_joules(report, "j"), gpu_keys[i].is_tied ? 3000 : 2250, 1e-6);
    assert_matches(report_sentences(report, "warnings"),
                   gpu_keys[i].is_tied ? "\\A\\z" : "^Cannot tell which device");
}
