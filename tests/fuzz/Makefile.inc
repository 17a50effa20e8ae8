CHECKS += tests/fuzz.test
tests_fuzz_test_SOURCES = tests/fuzz/corpus.c tests/core/everything.c
tests_fuzz_test_LDADD = $(TEST_LDADD)

# These two link the library itself. The script `run` builds and runs the second.
check_PROGRAMS += tests/fuzz/replay
FUZZ_TARGETS = tests/fuzz/stored.c tests/fuzz/stored.h tests/fuzz/targets.c tests/fuzz/targets.h
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c $(FUZZ_TARGETS)

EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c $(FUZZ_TARGETS)
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer
EXTRA_DIST += tests/fuzz/run
