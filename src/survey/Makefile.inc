libfroomfs_a_SOURCES += \
	src/survey/cut.c \
	src/survey/cut.h \
	src/survey/exclusion.c \
	src/survey/exclusion.h \
	src/survey/index.c \
	src/survey/index.h \
	src/survey/matcher.c \
	src/survey/matcher.h \
	src/survey/operations.c \
	src/survey/operations.h \
	src/survey/record_log.c \
	src/survey/record_log.h
