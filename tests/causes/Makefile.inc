CHECKS += tests/causes.test
tests_causes_test_SOURCES = \
	tests/causes/causes.c \
	tests/causes/critical.c \
	tests/causes/findings.c \
	tests/causes/imbalance.c \
	tests/causes/iterations.c \
	tests/causes/oracle.c \
	tests/causes/runs.h
tests_causes_test_LDADD = $(TEST_LDADD)
EXTRA_tests_causes_test_DEPENDENCIES = contrib/example/job$(EXEEXT)
