#include "fuse/access.h"

#include "base/recent.h"

#include <errno.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MOST_GROUPS = 1024, KEPT_VERDICTS = 256 };

typedef struct {
    uid_t uid;
    size_t group_count;
    gid_t groups[MOST_GROUPS];
} User;

/* Only the kernel can weigh an access list, and only for us; so one shuts out all but the owner. */
static bool may(const User *user, const char *path, const struct stat *status, mode_t wanted)
{
    if (status->st_uid == user->uid)
        return (status->st_mode >> 6 & wanted) == wanted;
    if (getxattr(path, "system.posix_acl_access", NULL, 0) > 0)
        return false;
    for (size_t i = 0; i < user->group_count; i++)
        if (user->groups[i] == status->st_gid)
            return (status->st_mode >> 3 & wanted) == wanted;
    return (status->st_mode & wanted) == wanted;
}

static bool may_reach(const User *user, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat status;
    return g_str_equal(folder, path) ||
           (stat(folder, &status) == 0 && may(user, folder, &status, S_IXOTH) &&
            may_reach(user, folder));
}

/* A folder counts with the files in it. What does not exist gives nothing away. */
static bool may_read(const User *user, const char *path, bool is_inner)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT;
    if (!is_inner || S_ISLNK(status.st_mode)) {
        g_autofree char *real = realpath(path, NULL);
        if (!real || stat(real, &status) != 0)
            return errno == ENOENT;
        if (!may_reach(user, real))
            return false;
    }
    if (!S_ISDIR(status.st_mode))
        return may(user, path, &status, S_IROTH);
    if (is_inner)
        return true;
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    bool ok = dir && may(user, path, &status, S_IXOTH);
    for (const char *name; ok && (name = g_dir_read_name(dir));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        ok = may_read(user, inner, true);
    }
    return ok;
}

static bool judge(Tree *tree, const User *user)
{
    g_autoptr(GPtrArray) paths = tree_private_paths(tree);
    for (size_t i = 0; i < paths->len; i++) {
        if (!may_read(user, paths->pdata[i], false)) {
            g_autofree char *line =
                g_strdup_printf("user %u is refused, having no right to read %s", user->uid,
                                (const char *)paths->pdata[i]);
            tree_log(tree, line);
            return false;
        }
    }
    return true;
}

typedef struct {
    int64_t expires;
    bool allowed;
} Verdict;

bool access_allowed(Tree *tree, fuse_req_t req)
{
    static Lock lock;
    static Recent *verdicts;
    const struct fuse_ctx *context = fuse_req_ctx(req);
    if (context->uid == getuid() || context->uid == 0)
        return true;
    User user = {context->uid, 1, {context->gid}};
    int others = fuse_req_getgroups(req, MOST_GROUPS - 1, user.groups + 1);
    if (others < 0 || others >= MOST_GROUPS)
        return false; /* a group can also take rights away */
    user.group_count += (size_t)others;
    g_autoptr(GString) key = g_string_new(NULL);
    for (size_t i = 0; i <= user.group_count; i++)
        g_string_append_printf(key, "%u ", i ? user.groups[i - 1] : user.uid);

    HOLD(&lock);
    verdicts = verdicts ? verdicts : recent_new(KEPT_VERDICTS, g_free);
    Verdict *verdict = recent_get(verdicts, key->str);
    if (!verdict || verdict->expires < g_get_monotonic_time()) {
        verdict = g_new(Verdict, 1);
        verdict->allowed = judge(tree, &user);
        verdict->expires = g_get_monotonic_time() + G_USEC_PER_SEC;
        recent_put(verdicts, key->str, verdict);
    }
    return verdict->allowed;
}
