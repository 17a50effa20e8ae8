/*
 * A logger that knows no kind of event: all that it prints, it learns by introspection.
 *
 * report/log.txt has a line for each event, in time order.
 */
#include <froomfs/plugin.h>
#include <inttypes.h>

static void print_value(Froomfs *fs, const char *mark, FroomfsValue value)
{
    const char *name = froomfs_plain(fs, value.name);
    switch (value.type) {
    case FROOMFS_SIGNED:
        froomfs_print(fs, " %s%s=%" PRId64, mark, name, value.as.i);
        break;
    case FROOMFS_REAL:
        froomfs_print(fs, " %s%s=%g", mark, name, value.as.real);
        break;
    case FROOMFS_REFERENCE:
        froomfs_print(fs, " %s%s=\"%s\"", mark, name, froomfs_plain(fs, value.text));
        break;
    default:
        froomfs_print(fs, " %s%s=%" PRIu64, mark, name, value.as.u);
    }
}

static FroomfsVerdict print_event(Froomfs *fs, FroomfsEvent *event)
{
    froomfs_print(fs, "%" PRIu64 " %" PRIu64 " %s", froomfs_event_time(event),
                  froomfs_location(fs, froomfs_event_location(event)).id,
                  froomfs_kind_name(froomfs_event_kind(event)));
    for (FroomfsId i = 0; i < froomfs_event_value_count(event); i++)
        print_value(fs, "", froomfs_event_value(event, i));
    for (FroomfsId i = 0; i < froomfs_event_attribute_count(event); i++)
        print_value(fs, "@", froomfs_event_attribute(event, i));
    froomfs_print(fs, "\n");
    return FROOMFS_KEEP;
}

static void setup(Froomfs *fs)
{
    froomfs_print(fs, "# tick location kind field=value... @attribute=value...\n");
    froomfs_on_event(fs, FROOMFS_TIME_ORDER, NULL, NULL, print_event);
}

static const FroomfsReport reports[] = {
    {"log.txt", "Every event with all its values, in time order.", setup},
    {0},
};

const FroomfsPlugin froomfs_plugin = {FROOMFS_INTERFACE, .reports = reports};
