# In the order of their pages.
steps_parts = \
	man/parts/head.pod \
	man/parts/select.pod \
	man/parts/shrink.pod \
	man/parts/change.pod \
	man/parts/repair.pod \
	man/parts/combine.pod \
	man/parts/analyse.pod \
	man/parts/outputs.pod \
	man/parts/calls-output.pod \
	man/parts/example.pod

reports_parts = \
	man/parts/reports-head.pod \
	man/parts/profile-reports.pod \
	man/parts/cause-reports.pod \
	man/parts/waiting-reports.pod \
	man/parts/trace-reports.pod \
	man/parts/reports-tail.pod

whole_pages = man/froomfs.1 man/froomfs-internals.7 man/froomfs-performance.7 man/froomfs-plugin.3 \
	man/froomfs-sources.7 man/froomfs-tutorial.7
joined_pages = man/froomfs-steps.7 man/froomfs-reports.7
man_MANS += $(whole_pages) $(joined_pages)
CLEANFILES += $(whole_pages) $(joined_pages)
EXTRA_DIST += $(whole_pages:=.pod) $(steps_parts) $(reports_parts)

# Reads POD, and writes the page that the target's name says.
MAKE_PAGE = page=$(@F) && $(MKDIR_P) man && $(POD2MAN) --utf8 --center=froomfs \
	--release='$(PACKAGE_STRING)' --name="$${page%.*}" --section="$$(expr $$page : '.*\.\(.*\)')" >$@

man/froomfs-steps.7: $(steps_parts)
	$(AM_V_GEN)(cd $(srcdir) && sed -s '$$G' $(steps_parts)) | { $(MAKE_PAGE); }

man/froomfs-reports.7: $(reports_parts)
	$(AM_V_GEN)(cd $(srcdir) && sed -s '$$G' $(reports_parts)) | { $(MAKE_PAGE); }

$(whole_pages): $(whole_pages:=.pod)
	$(AM_V_GEN){ $(MAKE_PAGE); } <$(srcdir)/$@.pod
