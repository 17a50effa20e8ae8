libfroomfs_a_SOURCES += \
	src/base/escape.c \
	src/base/escape.h \
	src/trace/effects.c \
	src/trace/effects.h \
	src/trace/routines.c \
	src/trace/routines.h \
	src/reports/follow.h \
	src/reports/grid.c \
	src/reports/grid.h \
	src/reports/keyed.h \
	src/reports/moves.c \
	src/reports/moves.h \
	src/reports/pass.c \
	src/reports/pass.h \
	src/reports/registry.c \
	src/reports/registry.h \
	src/reports/sum.h \
	src/reports/tallies.c \
	src/reports/tallies.h
