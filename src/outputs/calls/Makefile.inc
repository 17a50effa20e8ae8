libfroomfs_a_SOURCES += \
	src/outputs/calls/calls.c \
	src/outputs/calls/calls.h \
	src/outputs/calls/fold.c \
	src/outputs/calls/fold.h
