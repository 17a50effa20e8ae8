#include "outputs/text/messages.h"

#include "engine/producer.h"

bool messages_continue(MessageMatcher *matcher, View *view, MessageFunc *write, void *data,
                       const Bytes *out, bool *ended, GError **error)
{
    if (!matcher->timeline.view) {
        matcher->timeline.view = view;
        matcher_begin(matcher);
    }
    while (out->count < BLOCK_SIZE && !*ended) {
        MatchedOperation matched;
        MergedEvent now;
        if (matcher_take(matcher, &matched)) {
            if (matched.send.type == OP_SEND)
                write(data, &matched);
        } else if (matcher->ended) {
            *ended = true;
        } else if (matcher_step(matcher, &now, error)) {
            matcher_feed(matcher, &now, 0);
        } else {
            return false;
        }
    }
    return true;
}
