/* Running programs, with no shell between unless one is asked for. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* A list of strings ended by NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *command; /* for messages */
    pid_t pid;
    /* Once it has ended: */
    int status; /* the exit status, or 128 plus the signal */
    const char *out, *err;
    size_t out_size;
    size_t peak_bytes; /* of resident memory */
    int out_file, err_file;
} Run;

/* Runs a program from the PATH to its end, with nothing on its input: run("ls", "-l", folder). */
#define run(...) run_wait(run_start(WORDS(__VA_ARGS__)))
#define run_shell(...) run("sh", "-c", format(__VA_ARGS__))

/* To begin a shell command with: it limits memory to 1 GB, unless a sanitizer needs terabytes. */
const char *memory_limit(void);

/* The two halves, for tests that act or send a signal meanwhile. */
Run *run_start(const char *const *words);
const Run *run_wait(Run *run);

/* Requires exit status 0, and returns the output. */
#define assert_succeeds(run) assert_exit_at(__FILE__, __LINE__, run, 0, WORDS(""))

/* Requires this exit status, and each of the given strings in the error output. */
#define assert_fails(run, status, ...)                                                             \
    assert_exit_at(__FILE__, __LINE__, run, status, WORDS(__VA_ARGS__))

/* One list after the other. */
const char *const *words_join(const char *const *first, const char *const *second);

const char *assert_exit_at(const char *file, int line, const Run *run, int status,
                           const char *const *parts);
