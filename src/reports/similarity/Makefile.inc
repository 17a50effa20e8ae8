libfroomfs_a_SOURCES += \
	src/reports/similarity/family.c \
	src/reports/similarity/similar.c
