CHECKS += tests/chrome.test
tests_chrome_test_SOURCES = \
	tests/chrome/devices.c \
	tests/chrome/events.c \
	tests/chrome/files.c \
	tests/chrome/json.h \
	tests/chrome/random.c
tests_chrome_test_LDADD = $(TEST_LDADD)
EXTRA_DIST += tests/chrome/generate
