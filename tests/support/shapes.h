/* Turns the shapes of kinds.h into C, for code that calls libotf2. For a shape S at slot n,
 * PARAMETER_S declares a callback's parameters, FORWARD_S passes them on to a writer, STORE_S
 * appends them to `slots`, and ARGUMENT_S passes the slots of `record` to a writer. */
#pragma once

#include <otf2/otf2.h>

#define SHAPES_1(m, a) m##a(0)
#define SHAPES_2(m, a, b) SHAPES_1(m, a) m##b(1)
#define SHAPES_3(m, a, b, c) SHAPES_2(m, a, b) m##c(2)
#define SHAPES_4(m, a, b, c, d) SHAPES_3(m, a, b, c) m##d(3)
#define SHAPES_5(m, a, b, c, d, e) SHAPES_4(m, a, b, c, d) m##e(4)
#define SHAPES_6(m, a, b, c, d, e, f) SHAPES_5(m, a, b, c, d, e) m##f(5)
#define SHAPES_7(m, a, b, c, d, e, f, g) SHAPES_6(m, a, b, c, d, e, f) m##g(6)
#define SHAPES_8(m, a, b, c, d, e, f, g, h) SHAPES_7(m, a, b, c, d, e, f, g) m##h(7)
#define SHAPES_9(m, a, b, c, d, e, f, g, h, i) SHAPES_8(m, a, b, c, d, e, f, g, h) m##i(8)
#define SHAPES_10(m, a, b, c, d, e, f, g, h, i, j) SHAPES_9(m, a, b, c, d, e, f, g, h, i) m##j(9)
#define SHAPES_PICK(a, b, c, d, e, f, g, h, i, j, count, ...) SHAPES_##count
#define SHAPES(m, ...) SHAPES_PICK(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(m, __VA_ARGS__)

#define LENGTH(n) (record->count - (n))

#define PARAMETER_NIL(n)
#define FORWARD_NIL(n)
#define STORE_NIL(n)
#define ARGUMENT_NIL(n)

#define PARAMETER_W8(n) , uint8_t p##n
#define FORWARD_W8(n) , p##n
#define STORE_W8(n) store(slots, p##n == UINT8_MAX ? NONE : p##n);
#define ARGUMENT_W8(n) , (uint8_t)record->field[n]

#define PARAMETER_W32(n) , uint32_t p##n
#define FORWARD_W32(n) , p##n
#define STORE_W32(n) store_words(slots, &p##n, 1);
#define ARGUMENT_W32(n) , (uint32_t)record->field[n]

#define PARAMETER_W64(n) , uint64_t p##n
#define FORWARD_W64(n) , p##n
#define STORE_W64(n) store(slots, p##n);
#define ARGUMENT_W64(n) , record->field[n]

#define PARAMETER_I64(n) , int64_t p##n
#define FORWARD_I64(n) , p##n
#define STORE_I64(n) store(slots, (uint64_t)p##n);
#define ARGUMENT_I64(n) , (int64_t)record->field[n]

#define PARAMETER_TEXT(n) , const char *text
#define FORWARD_TEXT(n) , text
#define STORE_TEXT(n) store(slots, g_quark_from_string(text));
#define ARGUMENT_TEXT(n) , slot_text(record->field[n])

/* Its type is the slot before it. */
#define PARAMETER_VALUE(n) , OTF2_AttributeValue value
#define FORWARD_VALUE(n) , value
#define STORE_VALUE(n) store(slots, value_bits(g_array_index(slots, uint64_t, (n)-1), value));
#define ARGUMENT_VALUE(n) , bits_value(record->field[(n)-1], record->field[n])

#define PARAMETER_LIST(n) , uint8_t count, const uint32_t *list
#define FORWARD_LIST(n) , count, list
#define STORE_LIST(n) store_words(slots, list, count);
#define ARGUMENT_LIST(n) , LENGTH(n), words(writer, record, n)

#define PARAMETER_LONG_LIST(n) , uint32_t count, const uint32_t *list
#define FORWARD_LONG_LIST(n) , count, list
#define STORE_LONG_LIST STORE_LIST
#define ARGUMENT_LONG_LIST ARGUMENT_LIST

#define PARAMETER_WIDE_LIST(n) , uint32_t count, const uint64_t *list
#define FORWARD_WIDE_LIST(n) , count, list
#define STORE_WIDE_LIST(n) g_array_append_vals(slots, list, count);
#define ARGUMENT_WIDE_LIST(n) , LENGTH(n), &record->field[n]

/* A metric class alone has fields after its list. In a record the list always comes last. */
#define PARAMETER_CLASS(n) PARAMETER_LIST(3) PARAMETER_W8(1) PARAMETER_W8(2)
#define FORWARD_CLASS(n) , count, list, p1, p2
#define STORE_CLASS(n) STORE_W8(1) STORE_W8(2) STORE_LIST(3)
#define ARGUMENT_CLASS(n) ARGUMENT_LIST(3) ARGUMENT_W8(1) ARGUMENT_W8(2)

#define PARAMETER_SAMPLES(n) , uint8_t count, const OTF2_Type *types, const OTF2_MetricValue *values
#define FORWARD_SAMPLES(n) , count, types, values
#define STORE_SAMPLES(n) store_samples(slots, count, types, values);
#define ARGUMENT_SAMPLES(n)                                                                        \
    , LENGTH(n) / 2, bytes(writer, record, n, 2), samples(writer, record, (n) + 1)

#define PARAMETER_PROPERTIES(n)                                                                    \
    , uint8_t count, const uint8_t *keys, const OTF2_Type *types, const OTF2_AttributeValue *values
#define FORWARD_PROPERTIES(n) , count, keys, types, values
#define STORE_PROPERTIES(n) store_properties(slots, count, keys, types, values);
#define ARGUMENT_PROPERTIES(n)                                                                     \
    , LENGTH(n) / 3, bytes(writer, record, n, 3), bytes(writer, record, (n) + 1, 3),               \
        values(writer, record, (n) + 2)

/* Fails the test with libotf2's own words unless a call succeeded. */
#define OTF2(call) require((call) == OTF2_SUCCESS, "%s: %s", #call, otf2_complaint())

/* Keeps libotf2 quiet from now on, and returns its first complaint since the last call. */
const char *otf2_complaint(void);

/* Between libotf2's union and a slot. */
uint64_t value_bits(uint64_t type, OTF2_AttributeValue value);
OTF2_AttributeValue bits_value(uint64_t type, uint64_t bits);
