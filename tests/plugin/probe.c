/* A plugin that uses every part of the interface, rightly and wrongly. */
#include <froomfs/plugin.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    FroomfsOrder order;
    FroomfsId metric, region, string;
    char fault[32];
} Settings;

static Settings *settings(Froomfs *fs)
{
    return froomfs_settings(fs, sizeof(Settings));
}

static FroomfsOrder order(Froomfs *fs)
{
    const char *number = froomfs_option(fs, "order");
    return settings(fs)->order = number ? (FroomfsOrder)(*number - '0') : FROOMFS_PARALLEL;
}

static FroomfsVerdict drop(Froomfs *fs, FroomfsEvent *event)
{
    (void)fs, (void)event;
    return FROOMFS_DROP;
}

static void hide(Froomfs *fs)
{
    froomfs_on_event(fs, order(fs), "Enter,Leave", froomfs_arguments(fs), drop);
}

static void lose(Froomfs *fs)
{
    froomfs_on_event(fs, order(fs), froomfs_arguments(fs), froomfs_option(fs, "in"), drop);
}

static FroomfsVerdict tally(Froomfs *fs, FroomfsEvent *event)
{
    uint64_t region = froomfs_event_region(event);
    *(uint64_t *)froomfs_local(fs, sizeof region) += region;
    return FROOMFS_KEEP;
}

/* For the benchmark. */
static void watch(Froomfs *fs)
{
    froomfs_on_event(fs, order(fs), "Enter,Leave", NULL, tally);
}

/* The count is on the heap, where no checkpoint could follow it. */
static void add_count(Froomfs *fs)
{
    uint64_t **count = (settings(fs)->order ? froomfs_shared : froomfs_local)(fs, sizeof *count);
    if (!*count)
        froomfs_defer(fs, free, *count = calloc(1, sizeof **count));
    froomfs_add_sample(fs, FROOMFS_AFTER, settings(fs)->metric, (double)++**count);
}

static void number(Froomfs *fs)
{
    settings(fs)->metric = froomfs_define_metric(fs, "n", "calls");
    froomfs_on_region(fs, order(fs), froomfs_arguments(fs), add_count);
    froomfs_print(fs, "Numbers\033 calls.");
}

static void add_depth(Froomfs *fs)
{
    froomfs_add_sample(fs, FROOMFS_BEFORE, settings(fs)->metric, (double)froomfs_depth(fs));
}

static void sound(Froomfs *fs)
{
    settings(fs)->metric = froomfs_define_metric(fs, "d", NULL);
    froomfs_on_interval(fs, order(fs), froomfs_argument(fs, 0), add_depth);
}

static void enter_all(Froomfs *fs)
{
    froomfs_add_enter(fs, FROOMFS_BEFORE, settings(fs)->region);
}

static void leave_all(Froomfs *fs)
{
    froomfs_add_leave(fs, FROOMFS_AFTER, settings(fs)->region);
}

static void frame(Froomfs *fs)
{
    settings(fs)->region = froomfs_define_region(fs, froomfs_argument(fs, 0));
    froomfs_on_begin(fs, order(fs), enter_all);
    froomfs_on_end(fs, FROOMFS_PARALLEL, leave_all);
}

static FroomfsVerdict change_message(Froomfs *fs, FroomfsEvent *event)
{
    FroomfsId tag = froomfs_field_find(froomfs_event_kind(event), "msgTag");
    froomfs_event_set(event, tag, froomfs_event_value(event, tag).as.u + 100);
    FroomfsEvent *note = froomfs_add(fs, FROOMFS_AFTER, froomfs_kind_find("MeasurementOnOff"));
    froomfs_event_set(note, 0, 1);
    return FROOMFS_KEEP;
}

static void retag(Froomfs *fs)
{
    froomfs_on_event(fs, order(fs), froomfs_arguments(fs), NULL, change_message);
}

static FroomfsVerdict change_call(Froomfs *fs, FroomfsEvent *event)
{
    froomfs_event_set(event, 0, settings(fs)->region);
    froomfs_event_set_time(event, froomfs_now(fs) + 1);
    return FROOMFS_KEEP;
}

static FroomfsVerdict change_value(Froomfs *fs, FroomfsEvent *event)
{
    if (froomfs_event_kind(event) == froomfs_kind_find("Metric"))
        froomfs_event_set_real(event, 2, 2 * froomfs_event_value(event, 2).as.real);
    else
        froomfs_event_set(event, 1, settings(fs)->string);
    return FROOMFS_KEEP;
}

static void alter(Froomfs *fs)
{
    settings(fs)->region = froomfs_define_region(fs, "other");
    settings(fs)->string = froomfs_define_string(fs, "secret");
    froomfs_on_event(fs, order(fs), "Enter,Leave", froomfs_arguments(fs), change_call);
    froomfs_on_event(fs, FROOMFS_PARALLEL, "Metric,ParameterString", NULL, change_value);
}

static FroomfsVerdict commit_fault(Froomfs *fs, FroomfsEvent *send)
{
    const char *fault = settings(fs)->fault;
    if (!strcmp(fault, "early"))
        froomfs_event_set_time(send, froomfs_now(fs) - 5);
    if (!strcmp(fault, "late"))
        froomfs_event_set_time(send, froomfs_now(fs) + 5);
    if (!strcmp(fault, "beyond"))
        froomfs_event_set_time(send, 1000);
    if (!strcmp(fault, "rank"))
        froomfs_event_set(send, 0, 7);
    if (!strcmp(fault, "comm"))
        froomfs_event_set(send, 1, 99);
    if (!strcmp(fault, "tag"))
        froomfs_event_set(send, 2, UINT64_MAX);
    if (!strcmp(fault, "index"))
        froomfs_event_value(send, 4);
    if (!strcmp(fault, "unset"))
        froomfs_add(fs, FROOMFS_AFTER, froomfs_kind_find("ParameterInt"));
    if (!strcmp(fault, "metric"))
        froomfs_add_sample(fs, FROOMFS_AFTER, 0, 1);
    if (!strcmp(fault, "enter"))
        froomfs_add_enter(fs, FROOMFS_AFTER, 0);
    if (!strcmp(fault, "define"))
        froomfs_define_region(fs, "late");
    if (!strcmp(fault, "read"))
        froomfs_next(froomfs_open(fs, 0, NULL));
    if (!strcmp(fault, "words"))
        froomfs_fail(fs, "no %s today", "sends");
    return FROOMFS_KEEP;
}

static void misdo(Froomfs *fs)
{
    strncpy(settings(fs)->fault, froomfs_argument(fs, 0), sizeof settings(fs)->fault - 1);
    froomfs_on_event(fs, order(fs), "MpiSend", NULL, commit_fault);
}

static void list_kinds(Froomfs *fs)
{
    for (FroomfsId kind = 0; kind < froomfs_kind_count(); kind++) {
        froomfs_print(fs, "%s", froomfs_kind_name(kind));
        for (FroomfsId i = 0; i < froomfs_field_count(kind); i++) {
            FroomfsField field = froomfs_field(kind, i);
            froomfs_print(fs, " %s%s %s %s", field.name, field.repeats ? "[]" : "", field.type_name,
                          field.refers_to ? field.refers_to : "-");
        }
        froomfs_print(fs, "\n");
    }
}

static void print_time(Froomfs *fs, const FroomfsEvent *event)
{
    froomfs_print(fs, "%" PRIu64 "@%" PRIu32 " ", froomfs_event_time(event),
                  froomfs_event_location(event));
}

static FroomfsVerdict count_event(Froomfs *fs, FroomfsEvent *event)
{
    print_time(fs, event);
    ++*(unsigned *)froomfs_shared(fs, sizeof(unsigned));
    return FROOMFS_KEEP;
}

static void print_total(Froomfs *fs)
{
    froomfs_print(fs, "= %u\n", *(unsigned *)froomfs_shared(fs, sizeof(unsigned)));
}

/* Two readers take turns, and are left open. Then callbacks see the Leave events. */
static void pull(Froomfs *fs)
{
    FroomfsReader *all = froomfs_open(fs, FROOMFS_ALL_LOCATIONS, "Enter");
    FroomfsReader *one = froomfs_open(fs, 1, NULL);
    for (const FroomfsEvent *a, *b; (a = froomfs_next(all)) && (b = froomfs_next(one));) {
        print_time(fs, a);
        print_time(fs, b);
    }
    froomfs_print(fs, "\n");
    froomfs_on_event(fs, FROOMFS_ONE_AT_A_TIME, "Leave", NULL, count_event);
    froomfs_on_finish(fs, print_total);
}

static void list_dropped(Froomfs *fs)
{
    for (FroomfsId location = 0; location < froomfs_location_count(fs); location++)
        froomfs_print(fs, "%" PRIu64 " ", froomfs_dropped(fs, location));
}

static void share_wrongly(Froomfs *fs)
{
    froomfs_on_event(fs, FROOMFS_PARALLEL, NULL, NULL, count_event);
}

static FroomfsVerdict print_event(Froomfs *fs, FroomfsEvent *event)
{
    print_time(fs, event);
    return FROOMFS_KEEP;
}

static void print_end(Froomfs *fs)
{
    froomfs_print(fs, "end\n");
}

static void list_leaves(Froomfs *fs)
{
    froomfs_print(fs, "leaves ");
    froomfs_on_event(fs, FROOMFS_PARALLEL, "Leave", NULL, print_event);
    froomfs_on_finish(fs, print_end);
}

static void pull_and_list(Froomfs *fs)
{
    const FroomfsEvent *first = froomfs_next(froomfs_open(fs, 0, NULL));
    if (first)
        print_time(fs, first);
    list_leaves(fs);
}

static const char *const keys[] = {"order", "in", NULL};

#define STEP(function)                                                                             \
    {                                                                                              \
        .name = #function, .summary = "A probe.", .setup = (function), .keys = keys                \
    }

static const FroomfsStep steps[] = {STEP(hide),  STEP(lose),  STEP(number), STEP(sound),
                                    STEP(frame), STEP(retag), STEP(alter),  STEP(misdo),
                                    STEP(watch), {0}};

static const FroomfsReport reports[] = {{"kinds.txt", NULL, list_kinds},
                                        {"pull.txt", NULL, pull},
                                        {"dropped.txt", NULL, list_dropped},
                                        {"leaves.txt", NULL, list_leaves},
                                        {"both.txt", NULL, pull_and_list},
                                        {"racy.txt", NULL, share_wrongly},
                                        {0}};

const FroomfsPlugin froomfs_plugin = {FROOMFS_INTERFACE, steps, reports};
