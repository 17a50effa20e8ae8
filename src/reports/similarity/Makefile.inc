libfroomfs_a_SOURCES += \
	src/reports/similarity/family.c
