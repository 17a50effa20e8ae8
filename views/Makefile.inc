EXTRA_DIST += views

install-data-local:
	cd $(srcdir) && for view in views/*.view views/*/*.view; do \
		$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${view%/*}" && \
		$(INSTALL_DATA) "$$view" "$(DESTDIR)$(pkgdatadir)/$$view" || exit; \
	done

uninstall-local:
	cd $(srcdir) && for view in views/*.view views/*/*.view; do \
		rm -f "$(DESTDIR)$(pkgdatadir)/$$view"; \
	done
