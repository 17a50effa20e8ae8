libfroomfs_a_SOURCES += \
	src/tree/copy.c \
	src/tree/copy.h \
	src/tree/files.c \
	src/tree/folders.c \
	src/tree/formats.c \
	src/tree/formats.h \
	src/tree/keep.c \
	src/tree/keep.h \
	src/tree/manual.c \
	src/tree/mount_files.c \
	src/tree/nodes.h \
	src/tree/saved.c \
	src/tree/saved.h \
	src/tree/tree.c \
	src/tree/tree.h \
	src/tree/versions.c
