libfroomfs_a_SOURCES += \
	src/base/assertions.h \
	src/base/error.c \
	src/base/error.h \
	src/base/escape.c \
	src/base/escape.h \
	src/base/file.c \
	src/base/file.h \
	src/base/lock.h \
	src/base/memory.c \
	src/base/memory.h \
	src/base/pool.c \
	src/base/pool.h \
	src/base/recent.c \
	src/base/recent.h \
	src/base/table.c \
	src/base/table.h \
	src/base/team.c \
	src/base/team.h \
	src/base/text.c \
	src/base/text.h \
	src/base/textfile.c \
	src/base/textfile.h \
	src/base/vec.c \
	src/base/vec.h \
	src/base/visit.c \
	src/base/visit.h
