libfroomfs_a_SOURCES += \
	src/steps/change/addresses.c \
	src/steps/change/addresses.h \
	src/steps/change/align.c \
	src/steps/change/anonymize.c \
	src/steps/change/family.c \
	src/steps/change/logical_clock.c \
	src/steps/change/logical_clock.h \
	src/steps/change/rename.c \
	src/steps/change/scale.c \
	src/steps/change/shift.c \
	src/steps/change/sync.c \
	src/steps/change/taut.c \
	src/steps/change/taut.h
