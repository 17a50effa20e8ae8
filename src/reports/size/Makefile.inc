libfroomfs_a_SOURCES += \
	src/reports/size/advice.c \
	src/reports/size/advice.h \
	src/reports/size/family.c \
	src/reports/size/filter.c \
	src/reports/size/size.c
