libfroomfs_a_SOURCES += \
	src/reports/calltree.c \
	src/reports/counters.c \
	src/reports/files.c \
	src/reports/files.h \
	src/reports/folded.c \
	src/reports/gpu.c \
	src/reports/io.c \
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
	src/reports/waits.c \
	src/reports/warnings.c \
	src/reports/warnings.h
