# One non-recursive build. Each folder lists its own files in a Makefile.inc.

AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(DEPS_CFLAGS) $(OTF2_CFLAGS) $(FUSE_CFLAGS) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56
# Without errno, llrint() is one instruction; without contraction, every machine rounds alike.
# Packing the two words of a key or event into a vector stalls on the stores that made them.
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -pthread \
	-fno-math-errno -ffp-contract=off -fno-tree-slp-vectorize
LDADD = libfroomfs.a $(DEPS_LIBS) $(OTF2_LIBS)
ARFLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LIBRARIES = libfroomfs.a
libfroomfs_a_SOURCES =
check_LIBRARIES =
TESTS =
man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .clang-format

dist_doc_DATA = README NEWS

include views/Makefile.inc
include src/Makefile.inc
include man/Makefile.inc
include contrib/Makefile.inc
include tests/Makefile.inc
