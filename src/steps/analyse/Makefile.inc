libfroomfs_a_SOURCES += \
	src/steps/analyse/family.c
