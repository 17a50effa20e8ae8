CHECKS += tests/repair.test
tests_repair_test_SOURCES = \
	tests/core/everything.c \
	tests/core/everything.h \
	tests/repair/agreement.c \
	tests/repair/damage.c \
	tests/repair/files.c \
	tests/repair/inputs.c \
	tests/repair/producers.c \
	tests/repair/records.c \
	tests/repair/reports.c \
	tests/repair/times.c
tests_repair_test_LDADD = $(TEST_LDADD)
