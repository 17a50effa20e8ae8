# One Check program for each area, built on tests/support (start at support.h). To add one, write
# in the area's Makefile.inc:
#
#     CHECKS += tests/AREA.test
#     tests_AREA_test_SOURCES = tests/AREA/one.c tests/AREA/other.c
#     tests_AREA_test_LDADD = $(TEST_LDADD)

CHECKS =
TEST_LDADD = tests/libsupport.a $(CHECK_LIBS) $(DEPS_LIBS) $(OTF2_LIBS)
AM_CPPFLAGS += $(CHECK_CFLAGS)

if HAVE_CHECK
check_PROGRAMS += $(CHECKS)
TESTS += $(CHECKS)
check_LIBRARIES += tests/libsupport.a
endif

include tests/support/Makefile.inc
include tests/core/Makefile.inc
include tests/shrink/Makefile.inc
include tests/change/Makefile.inc
include tests/combine/Makefile.inc
include tests/chrome/Makefile.inc
include tests/reports/Makefile.inc
include tests/formats/Makefile.inc
include tests/repair/Makefile.inc
include tests/waiting/Makefile.inc
include tests/causes/Makefile.inc
include tests/calls/Makefile.inc
include tests/pictures/Makefile.inc
include tests/plugin/Makefile.inc
include tests/robust/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/manual/Makefile.inc
include tests/mpi/Makefile.inc
include tests/bench/Makefile.inc
