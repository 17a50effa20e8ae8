libfroomfs_a_SOURCES += \
	src/steps/repair/balance.c \
	src/steps/repair/totals.c \
	src/steps/repair/family.c \
	src/steps/repair/faults.c \
	src/steps/repair/faults.h \
	src/steps/repair/plan.c \
	src/steps/repair/repair.c \
	src/steps/repair/repair.h \
	src/steps/repair/salvage.c \
	src/steps/repair/strays.c \
	src/steps/repair/strays.h \
	src/steps/repair/tasks.c
