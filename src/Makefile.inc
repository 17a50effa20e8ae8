include src/base/Makefile.inc
include src/trace/Makefile.inc
include src/codec/Makefile.inc
include src/csv/Makefile.inc
include src/sources/Makefile.inc
include src/survey/Makefile.inc
include src/analysis/Makefile.inc
include src/comm/Makefile.inc
include src/faults/Makefile.inc
include src/engine/Makefile.inc
include src/steps/Makefile.inc
include src/steps/select/Makefile.inc
include src/steps/shrink/Makefile.inc
include src/steps/change/Makefile.inc
include src/steps/repair/Makefile.inc
include src/steps/combine/Makefile.inc
include src/steps/analyse/Makefile.inc
include src/outputs/Makefile.inc
include src/reports/Makefile.inc
include src/reports/check/Makefile.inc
include src/reports/compare/Makefile.inc
include src/reports/picture/Makefile.inc
include src/reports/render/Makefile.inc
include src/tree/Makefile.inc
include src/sources/chrome/Makefile.inc
include src/sources/calls/Makefile.inc
include src/sources/table/Makefile.inc
include src/outputs/text/Makefile.inc
include src/outputs/calls/Makefile.inc
include src/plugin/Makefile.inc

AM_CPPFLAGS += -DBUILD_DIR='"$(abs_builddir)"' -DSOURCE_VIEWS_DIR='"$(abs_srcdir)/views"' \
	-DVIEWS_DIR='"$(pkgdatadir)/views"'
libfroomfs_a_SOURCES += src/cli/options.c src/cli/options.h src/cli/watch.c src/cli/watch.h

bin_PROGRAMS += froomfs
froomfs_SOURCES = src/cli/main.c src/fuse/mount.h
froomfs_LDADD = $(LDADD) $(FUSE_LIBS)
if HAVE_FUSE
froomfs_SOURCES += \
	src/fuse/access.c \
	src/fuse/access.h \
	src/fuse/fill.c \
	src/fuse/fill.h \
	src/fuse/generated.c \
	src/fuse/handlers.c \
	src/fuse/handlers.h \
	src/fuse/inodes.c \
	src/fuse/inodes.h \
	src/fuse/kept.c \
	src/fuse/kept.h \
	src/fuse/mount.c \
	src/fuse/parked.c \
	src/fuse/parked.h \
	src/fuse/readdir.c \
	src/fuse/request.c \
	src/fuse/request.h \
	src/fuse/server.h \
	src/fuse/signals.c \
	src/fuse/signals.h \
	src/fuse/writes.c
else
froomfs_SOURCES += src/fuse/absent.c
endif

include src/mpi/Makefile.inc
