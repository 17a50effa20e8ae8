libfroomfs_a_SOURCES += \
	src/steps/combine/family.c
