libfroomfs_a_SOURCES += \
	src/sources/calls/calls.c \
	src/sources/calls/calls.h
