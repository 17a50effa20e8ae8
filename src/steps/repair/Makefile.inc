libfroomfs_a_SOURCES += \
	src/steps/repair/family.c \
	src/steps/repair/repair.c
