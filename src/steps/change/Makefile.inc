libfroomfs_a_SOURCES += \
	src/steps/change/family.c
