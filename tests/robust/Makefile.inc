CHECKS += tests/robust.test
tests_robust_test_SOURCES = \
	tests/robust/access.c \
	tests/robust/assertions.c \
	tests/robust/budget.c \
	tests/robust/common.h \
	tests/robust/faults.c \
	tests/robust/index.c \
	tests/robust/load.c \
	tests/robust/remote.c
tests_robust_test_LDADD = $(TEST_LDADD)
EXTRA_tests_robust_test_DEPENDENCIES = tests/robust/breach$(EXEEXT) $(REMOTEFS)
EXTRA_DIST += tests/robust/tsan.supp

check_PROGRAMS += tests/robust/breach
tests_robust_breach_SOURCES = tests/robust/breach.c src/base/vec.c src/base/visit.c src/trace/cursor.c
tests_robust_breach_CPPFLAGS = $(AM_CPPFLAGS) -DENABLE_ASSERTIONS=1
