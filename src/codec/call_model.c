#include "codec/call_model.h"

enum { MOST_WAYS = 32, MODEL_LIMIT = 1 << 16, DEPTH_LIMIT = 1 << 17, RETURN_SEARCH = 16 };
enum { SMALLEST_RING = 1 << 8, LARGEST_RING = 1 << 18 };
/* Streaks at one site, and lengths of a repetition. */
enum { SETTLED = 8, LONG_STREAK = 256, FAIR_MATCH = 16, LONG_MATCH = 512 };
enum { MOST_CREDIT = 64 * LOG_ONE, REST = 4096 };
enum { NO_SYMBOL = SYMBOL_END + 1, SLOT_BITS = 24, SLOT_MASK = (1 << SLOT_BITS) - 1 };

/* What `novelties` is made of. */
enum { SAW_RETURN = 1, SAW_NEW, SAW_REGION };

/* The kinds of question. */
enum { ASK_AGAIN, ASK_FIRST_WAY, ASK_LATER_WAY, ASK_RETURN, ASK_NEW, ASK_KNOWN, ASK_DISTANCE };

static unsigned bit_length(uint32_t number)
{
    return number ? 32 - (unsigned)__builtin_clz(number) : 0;
}

/* Something that has held `times` times is taken to hold for 2^`trust` times as long. */
static inline bool code_holds(Coder *coder, uint32_t times, unsigned trust, bool holds)
{
    return !coder_bit(coder, (Chance)1 << (32 - MIN(bit_length(times) + trust, 30)), !holds);
}

/* Keeps about the last `order` values in a hash. */
static void shift_in(uint64_t *hash, unsigned order, uint64_t value)
{
    *hash = (*hash << (64 + order - 1) / order) + value;
}

/* Repetitions */

static const uint16_t *match_guess(const Match *match)
{
    return match->next ? &match->ring.at[match->next & (match->ring.count - 1)] : NULL;
}

static void match_add(Match *match, Symbol symbol, uint64_t context)
{
    const uint16_t *guess = match_guess(match);
    bool right = guess && *guess == (uint16_t)symbol;
    match->length = right ? MIN(match->length + 1, INT32_MAX) : 0;
    if (!match->ring.at || (match->made == match->ring.count && match->made < LARGEST_RING)) {
        size_t before = match->index.count;
        vec_pad(&match->ring, MAX(2 * match->ring.count, SMALLEST_RING));
        vec_pad(&match->index, match->ring.count);
        memcpy(match->index.at + before, match->index.at, before * sizeof *match->index.at);
    }
    match->ring.at[match->made++ & (match->ring.count - 1)] = (uint16_t)symbol;
    uint32_t *last_time = &match->index.at[hash_pair(context, 0) & (match->index.count - 1)];
    match->next = right ? match->next + 1 : *last_time;
    *last_time = match->made;
}

/* What a site has never done */

/* Questions about what is new have the same contexts. `prior` is the odds of a yes. */
static bool ask(CallModel *model, Coder *coder, unsigned kind, uint64_t subject, Log prior,
                bool answer)
{
    const uint64_t contexts[] = {0,
                                 model->callee,
                                 model->top.slot,
                                 model->novelties << 48,
                                 model->novelties << 32,
                                 model->novelties};
    Question question = {kind, subject, contexts, G_N_ELEMENTS(contexts), .hints = {prior}};
    return mixer_code(&model->mixer, coder, &question, answer);
}

static uint32_t code_plain(Coder *coder, unsigned bits, uint32_t number)
{
    uint32_t result = 0;
    while (bits--)
        result = result << 1 | coder_bit(coder, (Chance)1 << 31, number >> bits & 1);
    return result;
}

static uint32_t code_known_region(CallModel *model, Coder *coder, uint32_t slot)
{
    uint32_t count = (uint32_t)model->regions.count, found = 0;
    uint32_t place = (uint32_t)table_get(&model->region_index, (Key){slot, 0}) - 1;
    for (uint32_t bit = (1U << bit_length(count - 1)) / 2; bit; bit /= 2) {
        if (found + bit >= count)
            continue;
        Log prior = log_of(MIN(count - found - bit, bit)) - log_of(bit);
        if (ask(model, coder, ASK_KNOWN, found + bit, prior, place & bit))
            found += bit;
    }
    return model->regions.at[found];
}

static uint32_t distance(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

/* Producers number regions as they meet them, so a new one is mostly close to a recent one. */
static uint32_t code_new_region(CallModel *model, Coder *coder, uint32_t slot)
{
    enum { WHICH = SLOT_BITS + 1, BELOW, NEAR_BITS = 4 };
    static const Log length_priors[] = {0, -192, -512, -512, -512, -512, -512, 0};
    uint32_t *anchors = model->anchors;
    bool second =
        anchors[0] != anchors[1] && ask(model, coder, ASK_DISTANCE, WHICH, -LOG_ONE,
                                        distance(slot, anchors[1]) < distance(slot, anchors[0]));
    uint32_t anchor = anchors[second], gap = distance(slot, anchor);
    unsigned bits = 1;
    /* A distance of 0, to the undefined region at the start, has a length of its own. */
    while (bits <= SLOT_BITS && !ask(model, coder, ASK_DISTANCE, bits, length_priors[MIN(bits, 7)],
                                     bit_length(gap) == bits))
        bits++;
    gap = bits > SLOT_BITS ? 0 : 1U << (bits - 1) | code_plain(coder, bits - 1, gap);
    bool below = gap <= anchor && ask(model, coder, ASK_DISTANCE, BELOW + (gap == 1),
                                      gap == 1 ? -3 * LOG_ONE : 0, slot < anchor);
    slot = (below ? anchor - gap : anchor + gap) & SLOT_MASK;
    if (second || bits > NEAR_BITS)
        anchors[1] = anchors[0];
    anchors[0] = slot;
    vec_push(&model->regions, slot);
    table_set(&model->region_index, (Key){slot, 0}, model->regions.count);
    return slot;
}

static Way *find_way(const Site *site, Symbol symbol)
{
    vec_each (way, &site->ways)
        if (way->symbol == symbol)
            return way;
    return NULL;
}

static Symbol code_novelty(CallModel *model, Coder *coder, const Site *site, Symbol symbol)
{
    enum { IS_ODD, IS_END, IS_NEW };
    /* Inside a call or outside all; before its first callee or after. */
    static const Log back_priors[2][2] = {{LOG_ONE, -LOG_ONE / 2}, {-4 * LOG_ONE, 0}};
    Symbol back = model->callers.count ? model->top.slot << 1 | 1 : SYMBOL_END;
    uint64_t situation = (site->ways.count ? 2 : !!model->callee) + 3 * (back == SYMBOL_END);
    if (!find_way(site, back) &&
        ask(model, coder, ASK_RETURN, situation,
            back_priors[back == SYMBOL_END][model->callee != 0], symbol == back)) {
        shift_in(&model->novelties, 8, SAW_RETURN);
        return back;
    }
    bool odd = ask(model, coder, ASK_NEW, IS_ODD, -8 * LOG_ONE, symbol & 1 || symbol == SYMBOL_END);
    if (odd && ask(model, coder, ASK_NEW, IS_END, 0, symbol == SYMBOL_END))
        return SYMBOL_END;
    uint32_t slot = symbol >> 1;
    bool is_new =
        !model->regions.count || ask(model, coder, ASK_NEW, IS_NEW + situation, LOG_ONE * 5 / 4,
                                     !table_get(&model->region_index, (Key){slot, 0}));
    slot = is_new ? code_new_region(model, coder, slot) : code_known_region(model, coder, slot);
    shift_in(&model->novelties, 8, is_new ? SAW_NEW : SAW_REGION + slot);
    return slot << 1 | odd;
}

/* Choices among the ways of a site */

static Log match_hint(const Match *match, Symbol symbol)
{
    const uint16_t *guess = match_guess(match);
    Log trust = guess ? log_of(match->length + 1) / 4 : 0;
    return guess && *guess == (uint16_t)symbol ? trust : -trust;
}

/* `no` is the count of the ways that are left. The site is credited with what mixing saves. */
static bool mix_way(CallModel *model, Coder *coder, Site *site, const Way *way, uint32_t no,
                    bool taken)
{
    const uint64_t contexts[] = {
        model->top.path,
        model->top.callees,
        (uint64_t)site->streak << 32 | site->latest.symbol,
        site->choices,
        model->choices[0],
        model->choices[1],
        model->choices[2],
        model->turns[0] + model->since_turn,
        model->turns[1] + model->since_turn,
    };
    Question question = {
        way == site->ways.at ? ASK_FIRST_WAY : ASK_LATER_WAY,
        (uint64_t)model->site << 32 | way->symbol, contexts, G_N_ELEMENTS(contexts),
        .hints = {(log_of(way->count) - log_of(no)) / 2, match_hint(&model->match, way->symbol)}};
    taken = mixer_code(&model->mixer, coder, &question, taken);
    Log by_counts = log_of(way->count + no) - log_of(taken ? way->count : no);
    site->credit = MIN(site->credit + by_counts - question.cost * 9 / 8, MOST_CREDIT);
    return taken;
}

static Chance share_of(uint32_t yes, uint32_t no)
{
    return (yes << 15) / (yes + no) << 17 | 1 << 16;
}

/* A site at which mixing gains nothing goes by its counts for a while, which is much faster. */
static Symbol code_choice(CallModel *model, Coder *coder, Site *site, Symbol refused, Symbol symbol)
{
    if (site->credit < -MOST_CREDIT && !site->rest)
        site->rest = REST;
    bool mixes = !site->rest || model->match.length >= FAIR_MATCH;
    if (site->rest && !--site->rest)
        site->credit = -MOST_CREDIT * 3 / 4;
    const Way *skipped = refused == NO_SYMBOL ? NULL : find_way(site, refused);
    uint32_t others = site->total - (skipped ? skipped->count : 0) + 1;
    vec_each (way, &site->ways) {
        if (way == skipped)
            continue;
        bool taken = way->symbol == symbol;
        others -= way->count;
        if (mixes ? mix_way(model, coder, site, way, others, taken)
                  : coder_bit(coder, share_of(way->count, others), taken))
            return way->symbol;
    }
    return code_novelty(model, coder, site, symbol);
}

static const Way *way_of_long_match(const CallModel *model, const Site *site)
{
    const uint16_t *guess = model->match.length < LONG_MATCH ? NULL : match_guess(&model->match);
    for (size_t i = 0; guess && i < site->ways.count; i++)
        if ((uint16_t)site->ways.at[i].symbol == *guess)
            return &site->ways.at[i];
    return NULL;
}

/* `refused` is a symbol that it is known not to be. */
static Symbol code_slowly(CallModel *model, Coder *coder, Site *site, Symbol refused, Symbol symbol)
{
    if (site->ways.count < 2) {
        Symbol only = site->latest.symbol;
        if (site->ways.count && refused == NO_SYMBOL &&
            ask(model, coder, ASK_AGAIN, 2 * bit_length(site->streak) + (only & 1),
                log_of(site->streak) + 2 * LOG_ONE, symbol == only)) {
            shift_in(&model->novelties, 8, only & 1 ? SAW_RETURN : SAW_REGION + (only >> 1));
            return only;
        }
        return code_novelty(model, coder, site, symbol);
    }
    const Way *guess = refused == NO_SYMBOL ? way_of_long_match(model, site) : NULL;
    if (guess && code_holds(coder, model->match.length, 1, symbol == guess->symbol))
        return guess->symbol;
    return code_choice(model, coder, site, guess ? guess->symbol : refused, symbol);
}

/* Learning */

static uint32_t site_of(CallModel *model, uint32_t slot, uint32_t callee)
{
    Key key = {slot, callee};
    if (!table_get(&model->site_index, key)) {
        vec_push(&model->sites, {0});
        table_set(&model->site_index, key, model->sites.count);
    }
    return (uint32_t)table_get(&model->site_index, key) - 1;
}

/* Pointers to sites lapse. */
static Way *add_way(CallModel *model, Symbol symbol)
{
    Way way = {.symbol = symbol};
    if (!(symbol & 1)) {
        way.inside = site_of(model, symbol >> 1, 0);
        way.after = site_of(model, model->top.slot, (symbol >> 1) + 1);
    }
    Site *site = &model->sites.at[model->site];
    if (site->ways.count == MOST_WAYS)
        site->forgotten += site->ways.at[--site->ways.count].count;
    model->way_count++;
    vec_push(&site->ways, way);
    return vec_last(&site->ways);
}

static void count_way(Site *site, Way *way)
{
    enum { STEP = 4, MOST = 1 << 14 };
    way->count += STEP;
    site->total += STEP;
    site->latest = *way;
    for (; way > site->ways.at && way[-1].count < site->latest.count; way--)
        way[0] = way[-1];
    *way = site->latest;
    if (site->total < MOST)
        return;
    site->total = site->forgotten /= 2;
    vec_each (each, &site->ways)
        site->total += each->count = (each->count + 1) / 2;
}

/* A turn is a choice that differs from the last one at its site; loops hardly show in turns. */
static void note_choice(CallModel *model, Site *site, Symbol symbol, bool turns)
{
    uint64_t hash = hash_pair(model->site, symbol);
    shift_in(&site->choices, 6, hash);
    shift_in(&model->choices[0], 2, hash);
    shift_in(&model->choices[1], 6, hash);
    shift_in(&model->choices[2], 16, hash);
    match_add(&model->match, symbol, model->choices[2]);
    model->since_turn++;
    if (turns) {
        hash = hash_pair(hash, model->since_turn);
        shift_in(&model->turns[0], 2, hash);
        shift_in(&model->turns[1], 8, hash);
        model->since_turn = 0;
    }
}

static Site *learn(CallModel *model, Symbol symbol)
{
    Way *way = find_way(&model->sites.at[model->site], symbol);
    if (!way)
        way = add_way(model, symbol);
    Site *site = &model->sites.at[model->site];
    bool turns = symbol != site->latest.symbol;
    if (site->ways.count > 1)
        note_choice(model, site, symbol, turns);
    if (turns && site->streak >= LONG_STREAK && site->streak != site->streaks[0]) {
        site->streaks[1] = site->streaks[0];
        site->streaks[0] = site->streak;
    }
    site->streak = turns ? 1 : site->streak + 1;
    count_way(site, way);
    return site;
}

/* The call stack */

static inline void pop(CallModel *model)
{
    model->site = model->top.after;
    model->callee = model->top.slot + 1;
    model->top = model->callers.at[--model->callers.count];
}

/* A return from a call further out ends those inside it. Any other changes nothing. */
static void unwind(CallModel *model, uint32_t slot)
{
    size_t depth = model->callers.count;
    for (size_t up = 1; up < MIN(depth, RETURN_SEARCH); up++) {
        if (model->callers.at[depth - up].slot == slot) {
            while (model->callers.count >= depth - up)
                pop(model);
            return;
        }
    }
}

static inline void follow(CallModel *model, const Way *way)
{
    uint32_t slot = way->symbol >> 1;
    if (!(way->symbol & 1)) {
        uint32_t path = (model->top.path + slot + 1) * 0x9e3779b1;
        model->top.callees = (model->top.callees + slot + 1) * 0x85ebca6b;
        vec_push(&model->callers, model->top);
        model->top = (ModelFrame){slot, way->after, path, path};
        model->site = way->inside;
        model->callee = 0;
    } else if (LIKELY(model->callers.count && slot == model->top.slot)) {
        pop(model);
    } else {
        unwind(model, slot);
    }
}

/* Has the site gone one way for long, and not just as long as an earlier loop lasted? */
static inline bool is_steady(const Site *site)
{
    if (site->ways.count == 1)
        return site->streak >= SETTLED;
    return site->streak >= LONG_STREAK && site->streak != site->streaks[0] &&
           site->streak != site->streaks[1];
}

Symbol call_model_code(CallModel *model, Coder *coder, Symbol symbol)
{
    if (UNLIKELY(model->way_count >= MODEL_LIMIT || model->regions.count >= MODEL_LIMIT ||
                 model->callers.count >= DEPTH_LIMIT))
        state_clear(model, sizeof *model, call_model_visit);
    if (UNLIKELY(!model->sites.count))
        site_of(model, 0, 0);
    Site *site = &model->sites.at[model->site];
    Symbol latest = site->latest.symbol;
    bool steady = is_steady(site);
    if (steady &&
        code_holds(coder, site->streak, site->ways.count == 1 ? 4 : 1, symbol == latest)) {
        site->streak += site->streak < UINT32_MAX;
        symbol = latest;
    } else {
        symbol = code_slowly(model, coder, site, steady ? latest : NO_SYMBOL, symbol);
        if (symbol == SYMBOL_END)
            return symbol;
        site = learn(model, symbol);
    }
    follow(model, &site->latest);
    return symbol;
}

static void visit_site(Visitor *visitor, Site *site)
{
    visit_vec(visitor, &site->ways);
}

void call_model_visit(Visitor *visitor, void *state)
{
    CallModel *model = state;
    visit_nested(visitor, &model->sites, visit_site);
    table_visit(visitor, &model->site_index);
    visit_vec(visitor, &model->callers);
    visit_vec(visitor, &model->regions);
    table_visit(visitor, &model->region_index);
    visit_vec(visitor, &model->match.ring);
    visit_vec(visitor, &model->match.index);
    visit_vec(visitor, &model->mixer.counters);
}
