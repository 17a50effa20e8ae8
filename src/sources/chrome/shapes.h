/*
 * A cache in front of json-c. A profiler prints a few thousand events over and over, with other
 * numbers in them. An element's shape is its text without the numbers of its members and arguments.
 * json-c parses the first element of each shape, and the others copy its record.
 */
#pragma once

#include "base/table.h"
#include "sources/chrome/records.h"

typedef struct Shape Shape;
typedef VEC(Shape *) ShapeList;

/* A zeroed one is empty. Many threads may read it while none adds to it. */
typedef struct {
    ShapeList all;
    Table by_hash;
    size_t bytes;
} Shapes;

typedef struct {
    const char *digits;
    size_t length;
    bool is_integer;
} Numeral;

/* One thread's work area. A zeroed one is ready. */
typedef struct {
    Bytes skeleton; /* these four are of the latest element */
    VEC(Numeral) numerals;
    size_t members;
    Key hash;
    ShapeList proposed;
    Table is_proposed;
} ShapeFinder;

/* Adds the record of an element if its shape is known. */
bool shapes_recall(const Shapes *shapes, ShapeFinder *finder, const Element *element,
                   Records *records);
/* Notes the shape that shapes_recall has just missed, with what json-c has made of the element. */
void shapes_propose(const Shapes *shapes, ShapeFinder *finder, json_object *event);
void shapes_adopt(Shapes *shapes, ShapeFinder *finder);

void shape_finder_clear(ShapeFinder *finder);
void shapes_clear(Shapes *shapes);
