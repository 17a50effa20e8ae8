/* VizTracer keeps its epoch among its own metadata. */
#include "sources/chrome/producers.h"

void viztracer_interpret(Collection *collection)
{
    collection_read_epoch(collection, member_of(collection->header, "viztracer_metadata"));
}
