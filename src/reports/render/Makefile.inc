libfroomfs_a_SOURCES += \
	src/reports/render/data.c \
	src/reports/render/data.h \
	src/reports/render/grid.c \
	src/reports/render/grid.h \
	src/reports/render/names.c \
	src/reports/render/render.h \
	src/reports/render/text.c
