libfroomfs_a_SOURCES += \
	src/reports/picture/matrix.c \
	src/reports/picture/page.c \
	src/reports/picture/page.h \
	src/reports/picture/picture.h \
	src/reports/picture/raster.c \
	src/reports/picture/raster.h \
	src/reports/picture/svg.c \
	src/reports/picture/timeline.c
