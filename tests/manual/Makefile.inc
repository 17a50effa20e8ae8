CHECKS += tests/manual.test
tests_manual_test_SOURCES = tests/manual/internals.c tests/manual/manual.c tests/manual/slips.c
tests_manual_test_LDADD = $(TEST_LDADD)
EXTRA_tests_manual_test_DEPENDENCIES = tests/manual/extended$(EXEEXT)

# froomfs with the examples of froomfs-internals(7), which are the indented lines of their sections.
check_PROGRAMS += tests/manual/extended
tests_manual_extended_SOURCES = src/cli/main.c src/fuse/absent.c tests/manual/extended.c
nodist_tests_manual_extended_SOURCES = tests/manual/examples.c
CLEANFILES += tests/manual/examples.c

tests/manual/examples.c: man/froomfs-internals.7.pod
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -n '/^=head1 ADDING A STEP/,/^=head1 TESTS/s/^    //p' \
		$(srcdir)/man/froomfs-internals.7.pod >$@
