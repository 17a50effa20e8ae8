libfroomfs_a_SOURCES += \
	src/steps/analyse/diagnose.c \
	src/steps/analyse/diagnose.h \
	src/steps/analyse/diagnose_events.c \
	src/steps/analyse/distinct.c \
	src/steps/analyse/family.c \
	src/steps/analyse/queues.c \
	src/steps/analyse/whatif.c
