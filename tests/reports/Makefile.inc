CHECKS += tests/reports.test
tests_reports_test_SOURCES = \
	tests/reports/agreement.c \
	tests/reports/counters.c \
	tests/reports/devices.c \
	tests/reports/formats.c \
	tests/reports/oracle.c \
	tests/reports/paradigms.c \
	tests/reports/profile.c \
	tests/reports/properties.c \
	tests/reports/threads.c
tests_reports_test_LDADD = $(TEST_LDADD)
EXTRA_tests_reports_test_DEPENDENCIES = contrib/demo/generate$(EXEEXT)
