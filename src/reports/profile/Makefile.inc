libfroomfs_a_SOURCES += \
	src/reports/profile/family.c
