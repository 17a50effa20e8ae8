#include "survey/stay.h"

bool stay_of(const Exchange *exchange, const Transfer *transfer, Stay *stay)
{
    const Operation *send = &transfer->send, *receive = &transfer->receive;
    const LocationInfo *places = view_layout(exchange->view)->places.at;
    if (send->post.kind == EV_MPI_IRECV_REQUEST && send->done.kind == EV_MPI_REQUEST_CANCELLED) {
        *stay = (Stay){QUEUE_POSTED, places[send->post.location].rank, send->post.time,
                       send->done.time};
    } else if (send->post.kind && receive->done.kind) {
        Ref rank = places[receive->done.location].rank;
        uint64_t posted = exchange_posted(exchange, receive);
        /* Whatever the sender's clock says, the message had arrived when it was received. */
        uint64_t arrived = MIN(send->post.time, receive->done.time);
        *stay = posted <= arrived ? (Stay){QUEUE_POSTED, rank, posted, arrived}
                                  : (Stay){QUEUE_UNEXPECTED, rank, arrived, posted};
    } else {
        return false;
    }
    return stay->rank != NO_REF;
}
