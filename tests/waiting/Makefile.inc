CHECKS += tests/waiting.test
tests_waiting_test_SOURCES = \
	tests/waiting/causes.c \
	tests/waiting/cuts.c \
	tests/waiting/diagnose.c \
	tests/waiting/queues.c \
	tests/waiting/random.c \
	tests/waiting/waits.c
tests_waiting_test_LDADD = $(TEST_LDADD)
