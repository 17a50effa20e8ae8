libfroomfs_a_SOURCES += \
	src/base/escape.c \
	src/base/escape.h \
	src/reports/grid.c \
	src/reports/grid.h \
	src/reports/registry.c \
	src/reports/registry.h
