libfroomfs_a_SOURCES += \
	src/reports/tau/tau.c
