# The examples are installed as source. Each builds against the installed header alone.
examplesdir = $(docdir)/plugins
dist_examples_DATA = \
	contrib/plugins/balance.c \
	contrib/plugins/logger.c \
	contrib/plugins/selective.c \
	contrib/plugins/snapshots.c
LINT_CPPFLAGS += -I$(srcdir)/src/plugin

# Plugins for the tests and the benchmark.
SUFFIXES = .so
.c.so:
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
		$(CC) -shared -fPIC -I$(srcdir)/src/plugin $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $<

contrib/plugins/selective.so tests/plugin/probe.so: src/plugin/froomfs/plugin.h
bench: contrib/plugins/selective.so tests/plugin/probe.so
CLEANFILES += contrib/plugins/selective.so tests/plugin/probe.so
