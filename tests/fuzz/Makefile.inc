# These two link the library itself. The script `run` builds and runs the second.
CHECKS += tests/fuzz.test
tests_fuzz_test_SOURCES = tests/fuzz/replay.c tests/fuzz/targets.c tests/fuzz/targets.h tests/core/everything.c
tests_fuzz_test_LDADD = libfroomfs.a $(TEST_LDADD)

EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c tests/fuzz/targets.c
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer
EXTRA_DIST += tests/fuzz/run
