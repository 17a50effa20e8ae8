libfroomfs_a_SOURCES += \
	src/sources/lanes.c \
	src/sources/lanes.h \
	src/sources/otf2.c \
	src/sources/otf2.h \
	src/sources/otf2_defs.c \
	src/sources/otf2_events.c \
	src/sources/otf2_placeholders.c \
	src/sources/otf2_salvage.c \
	src/sources/source.c \
	src/sources/source.h
