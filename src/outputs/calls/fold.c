#include "outputs/calls/fold.h"

#include "base/text.h"

#include <inttypes.h>

enum { WINDOW = 1 << 17, LONGEST_BODY = 128, DEEPEST_INDENT = 40 };

/* A token is one of these, plus a routine or a number of rounds times TOKEN_KINDS. */
enum { CALL, RETURN, NO_RETURN, STRAY_RETURN, LOOP, LOOP_END, TOKEN_KINDS = 8 };

typedef struct {
    uint32_t slot; /* holds the routine */
    uint64_t start;
} FoldedCall;

static uint64_t position(const Folding *folding)
{
    return folding->printed + folding->tokens.count;
}

static uint64_t *token_at(const Folding *folding, uint64_t position)
{
    return &folding->tokens.at[position - folding->printed];
}

/* Are the tokens from `item` to the end those that lie between `from` and `to`? */
static bool repeats(const Folding *folding, const FoldItem *item, uint64_t from, uint64_t to)
{
    return position(folding) - item->start == to - from &&
           !memcmp(token_at(folding, from), token_at(folding, item->start),
                   (to - from) * sizeof(uint64_t));
}

static void cut_at(Folding *folding, const FoldItem *item)
{
    folding->tokens.count = item->start - folding->printed;
    folding->items.count = (size_t)(item - folding->items.at);
}

static void make_loop(Folding *folding, FoldItem *first, uint32_t length)
{
    cut_at(folding, first + length);
    size_t size = position(folding) - first->start;
    vec_extend(&folding->tokens, 2)[1] = LOOP_END;
    uint64_t *tokens = token_at(folding, first->start);
    memmove(tokens + 1, tokens, size * sizeof *tokens);
    first->head = *tokens = LOOP + 2 * TOKEN_KINDS;
    first->length = length;
    folding->items.count -= length - 1;
}

/* Folds the last items of the running call once, if they can be. */
static bool fold_once(Folding *folding, const FoldedCall *caller)
{
    uint64_t floor = caller->slot == NO_SLOT ? 0 : caller->start + 1;
    size_t count = folding->items.count;
    FoldItem *end = folding->items.at + count;
    for (uint32_t length = 1; length < count && length <= LONGEST_BODY; length++) {
        FoldItem *tail = end - length, *before = tail - 1;
        if (before->start < floor)
            break;
        if (before->length == length &&
            repeats(folding, tail, before->start + 1, tail->start - 1)) {
            before->head = *token_at(folding, before->start) += TOKEN_KINDS;
            cut_at(folding, tail);
            return true;
        }
        if (before->head == end[-1].head && 2 * (size_t)length <= count) {
            FoldItem *first = tail - length;
            if (first->start >= floor && repeats(folding, tail, first->start, tail->start)) {
                make_loop(folding, first, length);
                return true;
            }
        }
    }
    return false;
}

static void end_item(Folding *folding, const FoldedCall *caller, uint64_t start,
                     uint64_t last_token)
{
    vec_push(&folding->tokens, last_token);
    while (folding->items.count && vec_last(&folding->items)->start > start)
        folding->items.count--;
    if (start < folding->printed)
        return;
    vec_push(&folding->items, {start, *token_at(folding, start), 0});
    while (fold_once(folding, caller))
        continue;
}

INLINED void add_token(void *folding, CallTransition move)
{
    FoldedCall *top = move.top;
    uint64_t routine = (uint64_t)move.slot * TOKEN_KINDS;
    if (move.direction > 0) {
        top[1].start = position(folding);
        vec_push(&((Folding *)folding)->tokens, CALL + routine);
    } else if (move.direction < 0) {
        end_item(folding, top - 1, top->start, move.cause == CALL_RECORDED ? RETURN : NO_RETURN);
    } else {
        end_item(folding, top, position(folding), STRAY_RETURN + routine);
    }
}

/* Past some depth a number stands for the indent, or the text would grow with its square. */
static void print_indent(size_t indent, GString *text)
{
    size_t before = text->len, spaces = 2 * MIN(indent, DEEPEST_INDENT);
    memset(g_string_set_size(text, before + spaces)->str + before, ' ', spaces);
    if (indent > DEEPEST_INDENT)
        g_string_append_printf(text, "[%zu] ", indent);
}

static void print_token(Folding *folding, const Routines *routines, uint64_t token, GString *text)
{
    uint64_t kind = token % TOKEN_KINDS, value = token / TOKEN_KINDS;
    folding->indent -= kind == RETURN || kind == LOOP_END;
    if (kind == RETURN)
        return;
    print_indent(folding->indent, text);
    if (kind == LOOP) {
        g_string_append_printf(text, "repeat %" PRIu64 " {", value);
    } else if (kind == LOOP_END || kind == NO_RETURN) {
        g_string_append(text, kind == LOOP_END ? "}" : "(never returns)");
    } else {
        g_string_append(text, kind == CALL ? "" : "(returns without a call) ");
        text_append_plain(text, routines->all.at[value].name);
    }
    g_string_append_c(text, '\n');
    folding->indent += kind == CALL || kind == LOOP;
    folding->indent -= kind == NO_RETURN;
}

static void print(Folding *folding, const Routines *routines, size_t count, Bytes *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        print_token(folding, routines, folding->tokens.at[i], text);
    vec_append(out, text->str, text->len);
    vec_remove(&folding->tokens, 0, count);
    folding->printed += count;
    vec_remove(&folding->items, 0,
               vec_bisect(&folding->items, item, item->start < folding->printed));
}

void folding_feed(Folding *folding, const Routines *routines, const Batch *batch, bool is_last,
                  Bytes *out)
{
    g_auto(Batch) call = {0};
    batch_each (event, batch) {
        if (!event_enters(event) && !event_leaves(event))
            continue;
        /* As in a call stream, calls go by name and know no tasks. */
        batch_reset(&call);
        vec_push(&call.events, {.kind = event->kind, .slot = routines->of_slot.at[event->slot]});
        walk_calls(&folding->stack, FoldedCall, &call, add_token, folding);
        if (folding->tokens.count >= WINDOW + WINDOW / 4)
            print(folding, routines, folding->tokens.count - WINDOW, out);
    }
    if (!is_last)
        return;
    walk_calls_to_end(&folding->stack, FoldedCall, add_token, folding);
    print(folding, routines, folding->tokens.count, out);
}

void folding_visit(Visitor *visitor, Folding *folding)
{
    visit_vec(visitor, &folding->tokens);
    visit_vec(visitor, &folding->items);
    stack_visit(visitor, &folding->stack);
}
