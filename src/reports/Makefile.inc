libfroomfs_a_SOURCES += \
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
