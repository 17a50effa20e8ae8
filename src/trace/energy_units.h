/* Which metrics measure power or energy, and in which unit. */
#pragma once

#include <stdbool.h>

typedef enum { QUANTITY_OTHER, QUANTITY_POWER, QUANTITY_ENERGY } Quantity;

typedef struct {
    Quantity quantity;
    double factor; /* to watts or joules; 0 if the name tells the quantity, but nothing the unit */
} EnergyUnit;

/* Where the unit is empty or "#", the name may tell. A limit on power measures none. */
EnergyUnit energy_unit(const char *name, const char *unit);

/* The words of a name in lower case, with a space before and after each: " gpu 0 power ". */
char *name_words(const char *name);
/* Has it one of these, which have a space where a word must begin or end? */
#define WORDS_HAVE(words, ...) words_have(words, (const char *const[]){__VA_ARGS__, NULL})
bool words_have(const char *words, const char *const *parts);
