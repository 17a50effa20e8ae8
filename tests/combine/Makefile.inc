
CHECKS += tests/combine.test
tests_combine_test_SOURCES = \
	tests/combine/compare.c \
	tests/combine/csv.c \
	tests/combine/energy.c \
	tests/combine/example.c \
	tests/combine/intervals.c \
	tests/combine/match.c \
	tests/combine/merge.c \
	tests/combine/metrics.c \
	tests/core/everything.c \
	tests/core/everything.h
tests_combine_test_LDADD = $(TEST_LDADD)
