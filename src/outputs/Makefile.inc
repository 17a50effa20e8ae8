libfroomfs_a_SOURCES += \
	src/outputs/archive.c \
	src/outputs/archive.h \
	src/outputs/events.c \
	src/outputs/formats.h \
	src/outputs/readme.c
