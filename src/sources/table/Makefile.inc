libfroomfs_a_SOURCES += \
	src/sources/table/format.h \
	src/sources/table/intervals.c \
	src/sources/table/intervals.h \
	src/sources/table/locations.c \
	src/sources/table/source.c
