CHECKS += tests/manual.test
tests_manual_test_SOURCES = tests/manual/manual.c tests/manual/slips.c
tests_manual_test_LDADD = $(TEST_LDADD)
