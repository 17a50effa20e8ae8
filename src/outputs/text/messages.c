#include "outputs/text/messages.h"

#include "engine/producer.h"

bool messages_continue(Traffic *traffic, View *view, MessageFunc *write, void *data,
                       const Bytes *out, bool *ended, GError **error)
{
    if (!traffic->timeline.view) {
        traffic->timeline.view = view;
        traffic_begin(traffic);
    }
    while (out->count < BLOCK_SIZE && !*ended) {
        Transfer transfer;
        Moment now;
        if (traffic_take(traffic, &transfer)) {
            if (transfer.send.type == OP_SEND)
                write(data, &transfer);
        } else if (traffic->ended) {
            *ended = true;
        } else if (traffic_step(traffic, &now, error)) {
            traffic_feed(traffic, &now, 0);
        } else {
            return false;
        }
    }
    return true;
}
