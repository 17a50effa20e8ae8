CHECKS += tests/robust.test
tests_robust_test_SOURCES = \
	tests/robust/access.c \
	tests/robust/common.h \
	tests/robust/faults.c \
	tests/robust/index.c \
	tests/robust/load.c \
	tests/robust/remote.c
tests_robust_test_LDADD = $(TEST_LDADD)
EXTRA_tests_robust_test_DEPENDENCIES = $(REMOTEFS)
