CHECKS += tests/core.test
tests_core_test_SOURCES = \
	tests/core/bigendian.c \
	tests/core/cache.c \
	tests/core/chains.c \
	tests/core/cli.c \
	tests/core/drop.c \
	tests/core/everything.c \
	tests/core/everything.h \
	tests/core/figures.c \
	tests/core/hybrid.c \
	tests/core/inputs.c \
	tests/core/kept.c \
	tests/core/mount.c \
	tests/core/named.c \
	tests/core/names.c \
	tests/core/records.c \
	tests/core/select.c \
	tests/core/time.c \
	tests/core/versions.c
tests_core_test_LDADD = $(TEST_LDADD)
EXTRA_tests_core_test_DEPENDENCIES = contrib/demo/generate$(EXEEXT)
