#include "everything.h"

#include "../support/support.h"

static const char definitions[] =
    "archive mapped=1 creator=maker machine=box description='all of it'; property MY::KEY value\n"
    "clock resolution=2500000000 date=1700000000123456789\n"
    "paradigm mpi MPI; paradigm_property mpi 0 'Comm ${id}'\n"
    "io_paradigm POSIX title='POSIX I/O' flags=1 version=2008\n"
    "node node0 class=blade; node_property node0 cores type=uint16 65535; node_domain node0 numa\n"
    "process_property rank0 pid type=int64 -1; location_property 0.1 speed type=double 2.5e9\n"
    "region unused; region r canonical=_Z1rv description=text role=loop paradigm=hip flags=3 "
    "file=r.c begin=1 end=4294967294; region future role=200 paradigm=201\n"
    "callsite r.c:3 entered=r left=unused; callpath unused/r; callpath_parameter unused/r p -7\n"
    "group g type=locations members=1,0.1; group some type=regions members=r,unused\n"
    "group counters type=members members=d,i; comm c 1,0 parent=world flags=1; comm alone self\n"
    "intercomm bridge 0 1 common=world; window w comm=c flags=1\n"
    "member i type=int64 mode=relative_last base=0 exponent=-10 unit=B; member d type=double\n"
    "metric u+i+d; recorder u+i+d 0; metric i occurrence=asynchronous; instance i@1 node node0\n"
    "instance i@0 location 0.1; instance i@0.1 process rank1\n"
    "parameter p; parameter parameter_int; parameter parameter_uint type=uint64\n"
    "parameter parameter_string type=string\n"
    "dimension x 2 periodic=1; dimension y 1; topology grid comm=c x,y\n"
    "coordinate grid 0 0,0; coordinate grid 1 1,0\n"
    "context unused/r source=r.c:2; context_property unused/r where type=region r\n"
    "generator timer mode=1 exponent=3 period=18446744073709551614\n"
    "directory tmp; file data scope=node0; file_property data size type=uint64 12\n"
    "handle parent file=data flags=1; handle_state parent mode=2 status=3\n"
    "handle h file=data comm=c parent=parent\n"
    "marker_class note group=tools severity=3; marker 10 duration=5 note text=everywhere\n"
    "marker 11 note scope=location of=0.1; marker 12 note scope=process of=rank1\n"
    "marker 13 note scope=node of=node0; marker 14 note scope=group of=g\n"
    "marker 15 note scope=comm of=c";

static const char *const targets[TYPE_TEXT] = {
    [TYPE_STRING] = "'gr\303\274n'",
    [TYPE_ATTRIBUTE] = "uint8",
    [TYPE_LOCATION] = "0.1",
    [TYPE_REGION] = "r",
    [TYPE_GROUP] = "world",
    [TYPE_METRIC] = "u+i+d",
    [TYPE_COMM] = "c",
    [TYPE_PARAMETER] = "p",
    [TYPE_WINDOW] = "w",
    [TYPE_SOURCE] = "r.c:2",
    [TYPE_CONTEXT] = "unused/r",
    [TYPE_GENERATOR] = "timer",
    [TYPE_FILE] = "data",
    [TYPE_HANDLE] = "h",
    [TYPE_PROCESS] = "rank1",
    [TYPE_IO_PARADIGM] = "POSIX",
};

/* A field that is narrower takes the low bits. */
static const char *const numbers[] = {"1",
                                      "0",
                                      "0x7f",
                                      "0xfe",
                                      "0xff",
                                      "0x100",
                                      "0xffff",
                                      "0x123456",
                                      "0x80000000",
                                      "0xfffffffe",
                                      "0xffffffff",
                                      "0x100000000",
                                      "0x123456789abc",
                                      "0x7fffffffffffffff",
                                      "0x8000000000000000",
                                      "-2",
                                      "-1"};
static const char *const reals[] = {"1.5", "0", "-0.0", "inf", "nan", "1e-310", "-1e38"};

static const char *value_of(Type type, unsigned round)
{
    /* Readers fail on an event whose metric or context is undefined, so views leave it out. */
    if (is_reference(type))
        return round == 2 && type != TYPE_METRIC && type != TYPE_CONTEXT ? "none" : targets[type];
    if (type == TYPE_FLOAT || type == TYPE_DOUBLE)
        return reals[round % G_N_ELEMENTS(reals)];
    return numbers[round % G_N_ELEMENTS(numbers)];
}

static void append_event(GString *text, Kind kind, unsigned round)
{
    const Layout *layout = layout_of(kind);

    g_string_append(text, layout->word);
    for (unsigned f = 0; f < layout->count; f++) {
        const Field *field = &layout->field[f];
        /* Neighbouring numbers differ, so that no two fields can change places unseen. */
        const char *value =
            value_of(field->type, round + (round && !is_reference(field->type)) * f);

        if (field->type == TYPE_PARAMETER) /* one of the event's type */
            value = layout->word;
        g_string_append_printf(text, " %s=%s", field->name, value);
        if (field->type == TYPE_SAMPLE)
            g_string_append_printf(text, ",%s,%s", value, value_of(TYPE_DOUBLE, round));
        /* In some rounds, longer than one byte can say. */
        for (unsigned more = 0; kind == KIND_ProgramBegin && f == 1 && more < 20 * round; more++)
            g_string_append_printf(text, ",word%u", more);
    }
    for (Type type = TYPE_UINT8; type <= TYPE_PROCESS; type++)
        if ((kind + type) % 8 == 0)
            g_string_append_printf(text, " @%s=%s", type_word(TYPE_TYPE, type),
                                   value_of(type, round));
}

const char *everything(bool extreme)
{
    GString *text = g_string_new(definitions);

    for (Type type = TYPE_UINT8; type <= TYPE_PROCESS; type++)
        g_string_append_printf(text, "\nattribute %s type=%s", type_word(TYPE_TYPE, type),
                               type_word(TYPE_TYPE, type));
    for (const char *const *label = WORDS("0", "0.1", "1"); *label; label++) {
        unsigned time = 10;

        g_string_append_printf(text, "\n%s:", *label);
        for (unsigned round = 0; round < (extreme ? G_N_ELEMENTS(numbers) : 1); round++)
            for (Kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
                g_string_append_printf(text, "\n%u ", time += kind % 2);
                append_event(text, kind, round);
            }
    }
    return test_keep(g_string_free(text, FALSE));
}
