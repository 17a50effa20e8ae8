CHECKS += tests/formats.test
tests_formats_test_SOURCES = \
	tests/core/everything.c \
	tests/formats/events.c \
	tests/formats/streams.c \
	tests/formats/values.c
tests_formats_test_LDADD = $(TEST_LDADD)
