libfroomfs_a_SOURCES += \
	src/reports/profile/census.c \
	src/reports/profile/census.h \
	src/reports/profile/family.c \
	src/reports/profile/flat.c \
	src/reports/profile/profile.c \
	src/reports/profile/profile.h \
	src/reports/profile/summary.c
