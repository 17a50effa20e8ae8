libfroomfs_a_SOURCES += \
	src/reports/check/family.c
