#include "codec/mixer.h"

enum { FEWEST_COUNTERS = 1 << 8, MOST_COUNTERS = 1 << 18, SUREST = 22 * LOG_ONE };
enum { WEIGHT_ONE = 1 << 16, HEAVIEST = 16 * WEIGHT_ONE };

/* The initial weights of a hint, and of a context by its class. */
enum { HINT_WEIGHT = WEIGHT_ONE * 3 / 4 };
static const int32_t context_weights[MIXER_CLASSES] = {WEIGHT_ONE * 5 / 32, WEIGHT_ONE / 4,
                                                       WEIGHT_ONE * 5 / 32};

typedef struct {
    Log odds;
    int32_t initial, *learnt;
} MixerInput;

/* A table that doubles holds each counter twice; the copy that no context finds is soon taken. */
static void grow(Mixer *mixer)
{
    size_t count = mixer->counters.count;
    vec_pad(&mixer->counters, MAX(2 * count, FEWEST_COUNTERS));
    memcpy(mixer->counters.at + count, mixer->counters.at, count * sizeof(Counter));
}

static Counter *find_counter(Mixer *mixer, uint64_t hash)
{
    Counter *counter = &mixer->counters.at[hash & (mixer->counters.count - 1)];
    if (counter->check != hash >> 48) {
        *counter = (Counter){.check = (uint16_t)(hash >> 48)};
        mixer->claimed++;
    }
    return counter;
}

/* Has the context seen both answers, one answer a few times, or one answer often? */
static unsigned class_of(const Counter *counter)
{
    unsigned no = counter->answers[0], yes = counter->answers[1];
    return no && yes ? 0 : no + yes < 3 ? 1 : 2;
}

/* An answer also weakens the other one, since programs change their habits. */
static void count_answer(Counter *counter, bool answer)
{
    counter->answers[answer] += counter->answers[answer] < UINT8_MAX;
    counter->answers[!answer] -= counter->answers[!answer] / 4;
}

static Chance chance_of(int64_t odds)
{
    unsigned size = (unsigned)MIN(ABS(odds), SUREST);
    uint64_t ratio = (uint64_t)(LOG_ONE + size % LOG_ONE) << size / LOG_ONE;
    Chance smaller = (Chance)(((uint64_t)LOG_ONE << 32) / (ratio + LOG_ONE));
    return odds > 0 ? -smaller : smaller;
}

bool mixer_code(Mixer *mixer, Coder *coder, Question *question, bool answer)
{
    if (mixer->counters.count < MOST_COUNTERS && 8 * mixer->claimed >= mixer->counters.count)
        grow(mixer);
    MixerInput inputs[MIXER_HINTS + MIXER_CONTEXTS], *end = inputs;
    Counter *counters[MIXER_CONTEXTS];
    int32_t *weights = mixer->weights[question->kind];
    for (unsigned i = 0; i < MIXER_HINTS; i++)
        *end++ = (MixerInput){question->hints[i], HINT_WEIGHT, weights++};
    uint64_t subject = hash_pair(question->subject, question->kind);
    unsigned contexts = question->context_count;
    for (unsigned i = 0; i < contexts; i++, weights += MIXER_CLASSES) {
        counters[i] = find_counter(mixer, hash_pair(question->contexts[i], subject + i));
        const uint8_t *answers = counters[i]->answers;
        unsigned class = class_of(counters[i]);
        *end++ = (MixerInput){log_of(4 * answers[1] + 1) - log_of(4 * answers[0] + 1),
                              context_weights[class], weights + class};
    }

    int64_t sum = 0;
    for (const MixerInput *input = inputs; input < end; input++)
        sum += (int64_t)input->odds * (input->initial + *input->learnt);
    Chance of_yes = chance_of(sum / WEIGHT_ONE);
    answer = coder_bit(coder, of_yes, answer);

    Chance of_other = answer ? -of_yes : of_yes;
    int64_t error = answer ? (int64_t)of_other : -(int64_t)of_other;
    question->cost = 32 * LOG_ONE - log_of((Chance)-of_other);
    for (const MixerInput *input = inputs; input < end; input++) {
        int64_t weight = *input->learnt + error * input->odds * 3 / ((int64_t)1 << 31);
        *input->learnt = (int32_t)CLAMP(weight, -HEAVIEST, HEAVIEST);
    }
    for (unsigned i = 0; i < contexts; i++)
        count_answer(counters[i], answer);
    return answer;
}
