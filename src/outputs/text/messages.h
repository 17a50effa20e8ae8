/* The messages of a view, one after another, for a file that is made in blocks. */
#pragma once

#include "survey/matcher.h"

/* One of a message's two ends may be missing: see MatchedOperation. */
typedef void MessageFunc(void *data, const MatchedOperation *message);

/* Goes on until `out`, which `write` fills, has a block. `matcher` starts zeroed. */
bool messages_continue(MessageMatcher *matcher, View *view, MessageFunc *write, void *data,
                       const Bytes *out, bool *ended, GError **error);

static inline bool message_was_sent(const MatchedOperation *message)
{
    return operation_first(&message->send)->kind != 0;
}

static inline bool message_was_received(const MatchedOperation *message)
{
    return message->receive.type == OP_RECEIVE;
}
