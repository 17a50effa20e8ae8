#include "fuse/request.h"

#include "fuse/access.h"

#include <errno.h>

static void on_interrupt(fuse_req_t req G_GNUC_UNUSED, void *waiter)
{
    waiter_signalled(waiter);
}

bool request_is_refused(fuse_req_t req)
{
    bool refused = !access_allowed(server_of(req)->tree, req);
    if (refused)
        fuse_reply_err(req, EACCES);
    return refused;
}

void request_begin(Request *request, fuse_req_t req, fuse_ino_t inode)
{
    Server *server = server_of(req);
    *request = (Request){req, server, .node = inodes_get(server->inodes, inode)};
    job_enter(&request->job);
    request->waiter = (Waiter){.pid = fuse_req_ctx(req)->pid, .job = &request->job};
    fuse_req_interrupt_func(req, on_interrupt, &request->waiter);
}

int errno_for(const GError *error)
{
    static const int of_files[] = {[G_FILE_ERROR_ACCES] = EACCES,
                                   [G_FILE_ERROR_NAMETOOLONG] = ENAMETOOLONG,
                                   [G_FILE_ERROR_ROFS] = EROFS,
                                   [G_FILE_ERROR_NOSPC] = ENOSPC};
    if (error->domain == G_FILE_ERROR && (size_t)error->code < G_N_ELEMENTS(of_files) &&
        of_files[error->code])
        return of_files[error->code];
    if (error_is(error, ERROR_NOT_FOUND))
        return ENOENT;
    if (error_is(error, ERROR_USAGE) || error_is(error, ERROR_INVALID))
        return EINVAL;
    return error_is(error, ERROR_CANCELLED) ? EINTR : EIO;
}

/* Shells and viewers try many missing names, so only what looks like a slip is logged. */
static bool is_worth_logging(const Request *request, int code)
{
    if (code != ENOENT)
        return code != EINTR;
    return (request->name && strchr(request->name, '=')) ||
           strstr(request->error->message, "did you mean");
}

bool request_end(Request *request)
{
    fuse_req_interrupt_func(request->req, NULL, NULL);
    waiter_leave(&request->waiter);
    job_leave();
    g_autoptr(GError) error = request->error;
    g_autoptr(Node) node = request->node;
    if (!error)
        return true;
    int code = errno_for(error);
    if (code == EINTR && !request->job.cancelled)
        code = EIO; /* the mount is ending, and a reader would try again after EINTR */
    if (is_worth_logging(request, code)) {
        g_autofree char *path = node_path(node);
        g_autofree char *line = g_strconcat(path, *path ? ": " : "", error->message, NULL);
        tree_log(request->server->tree, line);
    }
    fuse_reply_err(request->req, code);
    return false;
}
