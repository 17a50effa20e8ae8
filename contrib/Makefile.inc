EXTRA_DIST += .ci/toolchains .clang-tidy contrib/quickstart contrib/lint contrib/spack

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = contrib/froomfs.bash

noinst_PROGRAMS += contrib/demo/generate
contrib_demo_generate_SOURCES = contrib/demo/generate.c contrib/demo/archive.c contrib/demo/archive.h
contrib_demo_generate_LDADD = $(DEPS_LIBS) $(OTF2_LIBS)

# contrib/lint reads every C file with these flags. A folder whose files need more adds them here.
LINT_CPPFLAGS = $(MPI_INCLUDES)

.PHONY: lint-flags
lint-flags: $(BUILT_SOURCES)
	@printf '%s\n' $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(LINT_CPPFLAGS) $(AM_CFLAGS)

include contrib/example/Makefile.inc
include contrib/plugins/Makefile.inc
