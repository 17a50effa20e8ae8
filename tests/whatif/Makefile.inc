CHECKS += tests/whatif.test
tests_whatif_test_SOURCES = \
	tests/whatif/efficiency.c \
	tests/whatif/program.c \
	tests/whatif/program.h \
	tests/whatif/step.c
tests_whatif_test_LDADD = $(TEST_LDADD)
