libfroomfs_a_SOURCES += \
	src/steps/shrink/drop.c \
	src/steps/shrink/family.c \
	src/steps/shrink/prune.c \
	src/steps/shrink/prune.h
