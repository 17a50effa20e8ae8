libfroomfs_a_SOURCES += \
	src/reports/waiting/family.c
