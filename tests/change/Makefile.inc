CHECKS += tests/change.test
tests_change_test_SOURCES = \
	tests/change/anonymize.c \
	tests/change/rename.c \
	tests/change/retime.c \
	tests/change/sync.c
tests_change_test_LDADD = $(TEST_LDADD)
