libfroomfs_a_SOURCES += \
	src/reports/picture/family.c
