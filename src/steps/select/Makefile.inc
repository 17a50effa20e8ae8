libfroomfs_a_SOURCES += \
	src/steps/select/dropevents.c \
	src/steps/select/family.c \
	src/steps/select/locations.c \
	src/steps/select/subset.h \
	src/steps/select/subset_defs.c \
	src/steps/select/subset_events.c \
	src/steps/select/time.c \
	src/steps/select/window.c \
	src/steps/select/window.h \
	src/steps/select/window_metrics.c \
	src/steps/select/window_plan.c
