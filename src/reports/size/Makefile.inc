libfroomfs_a_SOURCES += \
	src/reports/size/family.c
