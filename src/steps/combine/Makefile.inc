libfroomfs_a_SOURCES += \
	src/steps/combine/compare.c \
	src/steps/combine/family.c \
	src/steps/combine/keys.c \
	src/steps/combine/keys.h \
	src/steps/combine/match.c \
	src/steps/combine/match.h \
	src/steps/combine/match_pairs.c \
	src/steps/combine/merge.c \
	src/steps/combine/merge.h \
	src/steps/combine/merge_clock.c \
	src/steps/combine/merge_defs.c \
	src/steps/combine/metrics.c \
	src/steps/combine/metrics.h \
	src/steps/combine/metrics_defs.c \
	src/steps/combine/readings.c \
	src/steps/combine/readings.h \
	src/steps/combine/series.c \
	src/steps/combine/turns.c \
	src/steps/combine/turns.h \
	src/steps/combine/world.c \
	src/steps/combine/world.h
