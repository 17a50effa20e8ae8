# make bench [ROWS='large export'] [BENCH_FLAGS='--repeat=1 --threads=4']
# The file `rows` says what is measured. Inputs are kept in the folder that FROOMFS_BENCH names.

EXTRA_PROGRAMS += tests/bench/baseline
tests_bench_baseline_SOURCES = tests/bench/baseline.c contrib/demo/archive.c
tests_bench_baseline_LDADD = $(DEPS_LIBS) $(OTF2_LIBS)
CLEANFILES += tests/bench/baseline

EXTRA_PROGRAMS += tests/bench/crowd
tests_bench_crowd_SOURCES = tests/bench/crowd.c contrib/demo/archive.c
tests_bench_crowd_LDADD = $(DEPS_LIBS) $(OTF2_LIBS)
CLEANFILES += tests/bench/crowd

EXTRA_DIST += tests/bench/run tests/bench/rows tests/bench/shapes tests/bench/record-hpcc

# The tests of remote storage use it too.
if HAVE_FUSE
REMOTEFS = tests/bench/remotefs$(EXEEXT)
check_PROGRAMS += tests/bench/remotefs
tests_bench_remotefs_SOURCES = tests/bench/remotefs.c
tests_bench_remotefs_LDADD = $(DEPS_LIBS) $(FUSE_LIBS)
endif

.PHONY: bench
bench: tests/bench/crowd
bench: $(REMOTEFS) $(bin_PROGRAMS) contrib/demo/generate contrib/example/job$(EXEEXT) tests/bench/baseline
	@$(srcdir)/tests/bench/run $(BENCH_FLAGS) '$(ROWS)'
