libfroomfs_a_SOURCES += \
	src/steps/landmark.c \
	src/steps/landmark.h \
	src/steps/params.c \
	src/steps/params.h \
	src/steps/patterns.c \
	src/steps/patterns.h \
	src/steps/registry.c \
	src/steps/registry.h \
	src/steps/retime.c \
	src/steps/retime.h
