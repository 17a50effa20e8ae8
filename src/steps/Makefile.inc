libfroomfs_a_SOURCES += \
	src/steps/params.c \
	src/steps/params.h \
	src/steps/patterns.c \
	src/steps/patterns.h \
	src/steps/registry.c \
	src/steps/registry.h
