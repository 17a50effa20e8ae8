#include "notation.h"
#include "process.h"
#include "scratch.h"
#include "test.h"
#include "verify.h"

#include <inttypes.h>
#include <stdio.h>

/* Each check returns the first fault in words, or NULL. */

static const char *fault_in(const Trace *trace, const Record *record, const char *fault)
{
    g_autoptr(GString) text = g_string_new("");

    record_print(text, trace, record);
    return format("%s: %s", fault, text->str);
}

/* Ids are dense, so those below `defined[space]` are the ones defined so far. */
static bool is_known(const Trace *trace, const uint64_t *defined, uint64_t type, uint64_t id)
{
    if (!is_reference((Type)type) || id == NONE)
        return true;
    return type == TYPE_LOCATION ? trace_location(trace, id) != NULL : id < defined[type];
}

static const char *check_references(const Trace *trace, const uint64_t *defined,
                                    const Record *record)
{
    bool known = true;

    for (unsigned i = layout_of(record->kind)->space != TYPE_NONE; i < record->count; i++)
        known &=
            is_known(trace, defined, slot_type(record->kind, record->field, i), record->field[i]);
    for (unsigned i = 0; i < record->attribute_count; i++)
        known &= is_known(trace, defined, TYPE_ATTRIBUTE, record->attribute[i].id) &&
                 is_known(trace, defined, record->attribute[i].type, record->attribute[i].value);
    return known ? NULL : fault_in(trace, record, "a reference is not defined before its use");
}

static const char *check_definitions(const Trace *trace, uint64_t *defined)
{
    const char *fault = NULL;

    for (unsigned i = 0; !fault && i < trace->definitions->len; i++) {
        const Record *record = trace->definitions->pdata[i];
        Type space = layout_of(record->kind)->space;

        fault = check_references(trace, defined, record);
        if (space != TYPE_NONE && space != TYPE_LOCATION && record->field[0] != defined[space]++)
            return fault_in(trace, record, "ids are not dense and ascending");
        if (space == TYPE_STRING && !g_utf8_validate(slot_text(record->field[1]), -1, NULL))
            return fault_in(trace, record, "not UTF-8");
    }
    return fault;
}

static const char *check_location(const Trace *trace, const uint64_t *defined, const char *anchor,
                                  const Location *location)
{
    const char *fault = NULL;
    uint64_t time = 0;

    if (record_get(location->definition, "events") != location->events->len)
        return format("location %" PRIu64 " declares %" PRIu64 " events and has %u", location->id,
                      record_get(location->definition, "events"), location->events->len);
    if (!file_exists(archive_file(anchor, location->id, "def")))
        return format("location %" PRIu64 " has no .def", location->id);
    for (unsigned i = 0; !fault && i < location->events->len; i++) {
        const Record *event = location->events->pdata[i];

        if (event->time < time)
            return fault_in(trace, event, "time runs backwards");
        time = event->time;
        fault = check_references(trace, defined, event);
    }
    return fault;
}

static const char *check_clock(const Trace *trace)
{
    const Record *clock = trace_first(trace, KIND_ClockProperties);
    uint64_t first, last;

    if (trace_count(trace, KIND_ClockProperties) != 1)
        return "there is not exactly one clock";
    uint64_t start = record_get(clock, "start");
    if (trace_span(trace, &first, &last) &&
        (first < start || last - start > record_get(clock, "length")))
        return fault_in(trace, clock,
                        format("events run from %" PRIu64 " to %" PRIu64, first, last));
    return NULL;
}

void assert_well_formed_at(const char *file, int line, const char *anchor)
{
    Run *print = run_start(WORDS("otf2-print", "--silent", "-Werror", anchor));
    g_autoptr(Trace) trace = trace_read(anchor);
    uint64_t defined[TYPE_TEXT] = {0};
    const char *fault = check_definitions(trace, defined);

    for (unsigned i = 0; !fault && i < trace->locations->len; i++)
        fault = check_location(trace, defined, anchor, trace->locations->pdata[i]);
    if (!fault)
        fault = check_clock(trace);
    run_wait(print);
    if (!fault && (print->status != 0 || *print->err))
        fault = format("otf2-print ends with %d: %s", print->status, print->err);
    if (fault)
        test_fail(file, line, "%s is not well formed: %s", anchor, fault);
}

void assert_python_reads(const char *anchor)
{
    enum { NO_BINDINGS = 77 };
    static const char python[] = "/usr/bin/python3";
    const char *script = format("import importlib.util, sys\n"
                                "if not importlib.util.find_spec('otf2'): sys.exit(%d)\n"
                                "import otf2\n"
                                "with otf2.reader.open(sys.argv[1]) as trace:\n"
                                "    assert sum(1 for _ in trace.events) == len(trace.events)\n",
                                NO_BINDINGS);
    const Run *reader = file_exists(python) ? run(python, "-B", "-c", script, anchor) : NULL;

    if (reader && reader->status != NO_BINDINGS) {
        assert_succeeds(reader);
        return;
    }
    require(g_strcmp0(g_getenv("CI"), "true") != 0, "%s lacks OTF2's Python bindings", python);
    fprintf(stderr, "skipped: reading with OTF2's Python bindings, which %s lacks\n", python);
}
