/* What several producers have in common. */
#include "sources/chrome/producers.h"

#include "trace/devices.h"

#include <otf2/otf2.h>

void collection_read_epoch(Collection *collection, json_object *object)
{
    int64_t epoch = json_object_get_int64(member_of(object, "baseTimeNanoseconds"));
    if (epoch > 0)
        collection->provenance.epoch = (uint64_t)epoch;
}

void collection_read_correlations(Collection *collection, const char *name)
{
    Ref number = attribute_named(collection, name, OTF2_TYPE_INT64, false);
    Ref text = attribute_named(collection, name, OTF2_TYPE_STRING, false);
    if (number == NO_REF && text == NO_REF)
        return;
    Bytes *store = &collection->attributes;
    Ref correlation = attribute_find(collection, defs_intern(collection->defs, CORRELATION_NAME),
                                     OTF2_TYPE_UINT64, false);
    vec_each (thread, &collection->threads) {
        vec_each (slice, &thread->slices) {
            uint64_t value;
            if (attributes_get(store, slice, number, &value) ||
                (attributes_get(store, slice, text, &value) &&
                 g_ascii_string_to_unsigned(defs_string(collection->defs, value), 10, 0, UINT64_MAX,
                                            &value, NULL)))
                attributes_add(store, slice, EV_ENTER, correlation, value);
        }
    }
}
