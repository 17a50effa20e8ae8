libfroomfs_a_SOURCES += \
	src/reports/registry.c \
	src/reports/registry.h
