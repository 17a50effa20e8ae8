libfroomfs_a_SOURCES += \
	src/plugin/audit.c \
	src/plugin/audit.h \
	src/plugin/calls.c \
	src/plugin/calls.h \
	src/plugin/change.c \
	src/plugin/context.c \
	src/plugin/dispatch.c \
	src/plugin/editor.c \
	src/plugin/editor.h \
	src/plugin/host.h \
	src/plugin/introspect.c \
	src/plugin/load.c \
	src/plugin/load.h \
	src/plugin/parallel.c \
	src/plugin/parallel.h \
	src/plugin/pass.c \
	src/plugin/queries.c \
	src/plugin/report.c \
	src/plugin/setup.c \
	src/plugin/spool.c \
	src/plugin/spool.h \
	src/plugin/step.c

pkginclude_HEADERS = src/plugin/froomfs/plugin.h

# Plugins find the installed header's functions in the program, and nothing else of it.
AM_LDFLAGS = -Wl,--dynamic-list=$(srcdir)/src/plugin/exports.list
EXTRA_DIST += src/plugin/exports.list

pkgconfigdir = $(libdir)/pkgconfig

# The file is written where it goes, since the prefix may be given as late as `make install`.
.PHONY: install-pkgconfig
install-pkgconfig:
	$(MKDIR_P) "$(DESTDIR)$(pkgconfigdir)"
	printf '%s\n' 'includedir=$(includedir)' '' 'Name: froomfs' \
		'Description: The interface for plugins of froomfs' 'Version: $(PACKAGE_VERSION)' \
		'Cflags: -I$${includedir}' >"$(DESTDIR)$(pkgconfigdir)/froomfs.pc"
	chmod 644 "$(DESTDIR)$(pkgconfigdir)/froomfs.pc"

install-data-hook: install-pkgconfig

uninstall-hook:
	rm -f "$(DESTDIR)$(pkgconfigdir)/froomfs.pc"
