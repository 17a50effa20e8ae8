CHECKS += tests/chrome.test
tests_chrome_test_SOURCES = \
	tests/chrome/collectives.c \
	tests/chrome/devices.c \
	tests/chrome/events.c \
	tests/chrome/files.c \
	tests/chrome/jobs.c \
	tests/chrome/json.h \
	tests/chrome/producers.c \
	tests/chrome/random.c
tests_chrome_test_LDADD = $(TEST_LDADD)
EXTRA_DIST += tests/chrome/generate tests/chrome/generate-job
