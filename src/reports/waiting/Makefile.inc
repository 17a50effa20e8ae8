libfroomfs_a_SOURCES += \
	src/reports/waiting/family.c \
	src/reports/waiting/peaks.c \
	src/reports/waiting/peaks.h \
	src/reports/waiting/queues.c \
	src/reports/waiting/waiting.c \
	src/reports/waiting/waiting.h \
	src/reports/waiting/waits.c
