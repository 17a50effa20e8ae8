CHECKS += tests/plugin.test
tests_plugin_test_SOURCES = \
	tests/plugin/examples.c \
	tests/plugin/install.c \
	tests/plugin/install.h \
	tests/plugin/loading.c \
	tests/plugin/steps.c
tests_plugin_test_LDADD = $(TEST_LDADD)
EXTRA_tests_plugin_test_DEPENDENCIES = tests/plugin/probe.so
EXTRA_DIST += tests/plugin/probe.c
