libfroomfs_a_SOURCES += \
	src/reports/calltree.c \
	src/reports/causes.c \
	src/reports/counters.c \
	src/reports/critical.c \
	src/reports/folded.c \
	src/reports/gpu.c \
	src/reports/imbalance.c \
	src/reports/io.c \
	src/reports/iterations.c \
	src/reports/mpi.c \
	src/reports/openmp.c \
	src/reports/profile.c \
	src/reports/profile.h \
	src/reports/queues.c \
	src/reports/registry.c \
	src/reports/registry.h \
	src/reports/report.c \
	src/reports/report.h \
	src/reports/similar.c \
	src/reports/size.c \
	src/reports/steps.c \
	src/reports/summary.c \
	src/reports/wait_states.c \
	src/reports/wait_states.h \
	src/reports/waits.c \
	src/reports/warnings.c \
	src/reports/warnings.h
