libfroomfs_a_SOURCES += \
	src/steps/change/family.c \
	src/steps/retime.c \
	src/steps/retime.h
