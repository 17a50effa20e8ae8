libfroomfs_a_SOURCES += \
	src/analysis/analysis.h \
	src/analysis/call_paths.c \
	src/analysis/call_paths.h \
	src/analysis/call_tree.c \
	src/analysis/call_tree.h \
	src/analysis/clustering.c \
	src/analysis/clustering.h \
	src/analysis/filterable.c \
	src/analysis/filterable.h \
	src/analysis/median.c \
	src/analysis/median.h \
	src/analysis/pass.c \
	src/analysis/pass.h \
	src/analysis/profile.c \
	src/analysis/profile.h \
	src/analysis/runs.h \
	src/analysis/scheduler.c \
	src/analysis/scope.c \
	src/analysis/scope.h \
	src/analysis/sizes.c \
	src/analysis/sizes.h \
	src/analysis/spread.h \
	src/analysis/tallies.c \
	src/analysis/tallies.h
