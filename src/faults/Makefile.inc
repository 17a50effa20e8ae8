libfroomfs_a_SOURCES += \
	src/faults/balance.c \
	src/faults/faults.c \
	src/faults/faults.h \
	src/faults/mend.c \
	src/faults/mend.h \
	src/faults/nesting.c \
	src/faults/nesting.h \
	src/faults/operations.c \
	src/faults/operations.h \
	src/faults/plan.c \
	src/faults/plan.h \
	src/faults/strays.c \
	src/faults/strays.h \
	src/faults/tasks.c
