/* Running froomfs. Arguments are those of the command line, in its order. */
#pragma once

#include "process.h"
#include "test.h"

const char *froomfs_program(void);

/* Any command, whatever comes of it: assert_fails(froomfs("cat", source, "x"), 1, "x"). */
#define froomfs(...) run(froomfs_program(), __VA_ARGS__)

/* [OPTION...] SOURCE [INPUT...] CHAIN, to a new folder. Both require success. export_folder()
 * returns that folder, and export_view() the anchor in it. */
#define export_folder(...) export_folder_at(__FILE__, __LINE__, WORDS(__VA_ARGS__))
#define export_view(...) format("%s/traces.otf2", export_folder(__VA_ARGS__))

/* [OPTION...] SOURCE [INPUT...] PATH. Requires success, and returns the output. */
#define cat_view(...) assert_succeeds(froomfs("cat", __VA_ARGS__))

/* The path of a file or folder as it is; a trace in the notation is written first. */
const char *anchor_of(const char *source);

/* Exports a chain, and requires a well-formed archive with these events (see assert_events).
 * `source` is an anchor's path or a trace in the notation. Returns the view's anchor. */
#define assert_view(source, chain, events) assert_view_at(__FILE__, __LINE__, source, chain, events)

/* Whether this machine and this build can mount. MOUNT_TEST is skipped where they cannot; so is
 * TEST_EACH(name, can_mount() * count). */
bool can_mount(void);
#define MOUNT_TEST(name) TEST_EACH(name, can_mount())

/* [OPTION...] SOURCE [INPUT...], on a new folder, which it returns. Unmounting is optional. */
#define mount_trace(...) mount_at(__FILE__, __LINE__, WORDS(__VA_ARGS__))
void unmount(const char *mountpoint);

/* The same with -f, for tests that need the server's process. Returns once the mount answers;
 * run_wait() returns after unmount(). */
#define mount_foreground(mountpoint, ...) mount_foreground_words(mountpoint, WORDS(__VA_ARGS__))

/* The number after `key` in the mount's `status`, and the text of its `errors`. */
uint64_t mount_status(const char *mountpoint, const char *key);
const char *mount_errors(const char *mountpoint);

/* For the macros. */
const char *export_folder_at(const char *file, int line, const char *const *words);
const char *assert_view_at(const char *file, int line, const char *source, const char *chain,
                           const char *events);
const char *mount_at(const char *file, int line, const char *const *words);
Run *mount_foreground_words(const char *mountpoint, const char *const *words);
