/*
 * Pseudonyms for addresses, which tell how a program and its machine are laid out.
 *
 * No trace marks its addresses, so a number is taken for one by its name or by its size.
 */
#pragma once

#include "trace/view.h"

typedef struct {
    View *input;
    Bytes attributes, parameters; /* for each definition, which of its values are hidden */
    Table numbers;                /* of addresses */
    Once numbered;                /* those of the events too */
} AddressBook;

/* Fills a zeroed book, and hides the addresses in the view's definitions. */
void addresses_define(AddressBook *book, View *view);
void addresses_clear(AddressBook *book);

/* The first address that is met takes a pass over the view's input, to number them all. */
bool addresses_hide(AddressBook *book, Batch *batch, GError **error);
