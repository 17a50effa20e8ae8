libfroomfs_a_SOURCES += \
	src/steps/analyse/distinct.c \
	src/steps/analyse/family.c \
	src/steps/analyse/queues.c \
	src/steps/analyse/whatif.c
