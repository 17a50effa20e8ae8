libfroomfs_a_SOURCES += \
	src/reports/profile/calltree.c \
	src/reports/profile/census.c \
	src/reports/profile/census.h \
	src/reports/profile/counters.c \
	src/reports/profile/family.c \
	src/reports/profile/flat.c \
	src/reports/profile/gpu.c \
	src/reports/profile/io.c \
	src/reports/profile/messages.c \
	src/reports/profile/messages.h \
	src/reports/profile/mpi.c \
	src/reports/profile/openmp.c \
	src/reports/profile/operations.c \
	src/reports/profile/operations.h \
	src/reports/profile/profile.c \
	src/reports/profile/profile.h \
	src/reports/profile/summary.c \
	src/reports/profile/tree.c \
	src/reports/profile/tree.h
