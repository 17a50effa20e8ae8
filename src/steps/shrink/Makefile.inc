libfroomfs_a_SOURCES += \
	src/steps/shrink/call.c \
	src/steps/shrink/contexts.c \
	src/steps/shrink/contexts.h \
	src/steps/shrink/depth.c \
	src/steps/shrink/drop.c \
	src/steps/shrink/family.c \
	src/steps/shrink/filter.c \
	src/steps/shrink/filterable.c \
	src/steps/shrink/filterable.h \
	src/steps/shrink/fit.c \
	src/steps/shrink/fit_search.c \
	src/steps/shrink/fit_search.h \
	src/steps/shrink/longer.c \
	src/steps/shrink/plan.c \
	src/steps/shrink/plan.h \
	src/steps/shrink/prune.c \
	src/steps/shrink/prune.h \
	src/steps/shrink/rules.c \
	src/steps/shrink/rules.h \
	src/steps/shrink/rules_scorep.c \
	src/steps/shrink/rules_tau.c \
	src/steps/shrink/sizes.c \
	src/steps/shrink/sizes.h \
	src/steps/shrink/span.c \
	src/steps/shrink/span.h \
	src/steps/shrink/throttle.c
