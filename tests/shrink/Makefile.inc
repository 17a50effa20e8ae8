CHECKS += tests/shrink.test
tests_shrink_test_SOURCES = \
	tests/shrink/call.c \
	tests/shrink/contexts.c \
	tests/shrink/filter.c \
	tests/shrink/fit.c \
	tests/shrink/prune.c \
	tests/shrink/reference.c \
	tests/shrink/within.c
tests_shrink_test_LDADD = $(TEST_LDADD)
