libfroomfs_a_SOURCES += \
	src/csv/cells.c \
	src/csv/cells.h \
	src/csv/header.c \
	src/csv/header.h \
	src/csv/rows.c \
	src/csv/rows.h \
	src/csv/sheet.c \
	src/csv/sheet.h
