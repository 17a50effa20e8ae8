TREE_CPPFLAGS = -DTOP_SOURCE_DIR='"$(abs_top_srcdir)"' -DTOP_BUILD_DIR='"$(abs_top_builddir)"'
LINT_CPPFLAGS += $(TREE_CPPFLAGS)
tests_libsupport_a_CPPFLAGS = $(AM_CPPFLAGS) $(TREE_CPPFLAGS)
tests_libsupport_a_SOURCES = \
	tests/support/compare.c \
	tests/support/froomfs.c \
	tests/support/froomfs.h \
	tests/support/kinds.h \
	tests/support/label.c \
	tests/support/label.h \
	tests/support/main.c \
	tests/support/notation.h \
	tests/support/parse.c \
	tests/support/print.c \
	tests/support/process.c \
	tests/support/process.h \
	tests/support/random.c \
	tests/support/random.h \
	tests/support/read.c \
	tests/support/report.c \
	tests/support/report.h \
	tests/support/scratch.c \
	tests/support/scratch.h \
	tests/support/shapes.c \
	tests/support/shapes.h \
	tests/support/support.h \
	tests/support/test.c \
	tests/support/test.h \
	tests/support/trace.c \
	tests/support/trace.h \
	tests/support/types.c \
	tests/support/types.h \
	tests/support/verify.h \
	tests/support/wellformed.c \
	tests/support/whole.c \
	tests/support/write.c

CHECKS += tests/support.test
tests_support_test_SOURCES = tests/support/selftest.c
tests_support_test_LDADD = $(TEST_LDADD)
