libfroomfs_a_SOURCES += \
	src/reports/check/check.c \
	src/reports/check/check.h \
	src/reports/check/lenient.c
