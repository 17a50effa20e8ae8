CHECKS += tests/fuzz.test
tests_fuzz_test_SOURCES = tests/fuzz/corpus.c tests/core/everything.c
tests_fuzz_test_LDADD = $(TEST_LDADD)

# These two link the library itself. The script `run` builds and runs the second.
check_PROGRAMS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c tests/fuzz/targets.c tests/fuzz/targets.h

EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/fuzz/targets.c
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer
EXTRA_DIST += tests/fuzz/run
