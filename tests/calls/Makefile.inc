CHECKS += tests/calls.test
tests_calls_test_SOURCES = \
	tests/calls/outline.c \
	tests/calls/similar.c \
	tests/calls/stored.c \
	tests/calls/streams.c \
	tests/calls/workload.c \
	tests/calls/workload.h
tests_calls_test_LDADD = $(TEST_LDADD)
