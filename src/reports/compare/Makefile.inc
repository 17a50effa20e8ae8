libfroomfs_a_SOURCES += \
	src/reports/compare/compare.c \
	src/reports/compare/compare.h \
	src/reports/compare/join.c \
	src/reports/compare/scaling.c
