libfroomfs_a_SOURCES += \
	src/reports/picture/data.c \
	src/reports/picture/data.h \
	src/reports/picture/data_overlays.c \
	src/reports/picture/data_tables.c \
	src/reports/picture/data_timeline.c \
	src/reports/picture/findings.c \
	src/reports/picture/matrix.c \
	src/reports/picture/page.c \
	src/reports/picture/page.h \
	src/reports/picture/palette.c \
	src/reports/picture/palette.h \
	src/reports/picture/picture.h \
	src/reports/picture/raster.c \
	src/reports/picture/raster.h \
	src/reports/picture/svg.c \
	src/reports/picture/timeline.c \
	src/reports/picture/tracks.c \
	src/reports/picture/tracks.h

# They are joined in this order into one script, and so share their top-level names.
page_scripts = \
	src/reports/picture/page/format.js \
	src/reports/picture/page/dom.js \
	src/reports/picture/page/routines.js \
	src/reports/picture/page/address.js \
	src/reports/picture/page/loader.js \
	src/reports/picture/page/scene.js \
	src/reports/picture/page/state.js \
	src/reports/picture/page/layout.js \
	src/reports/picture/page/draw.js \
	src/reports/picture/page/overlays.js \
	src/reports/picture/page/tooltip.js \
	src/reports/picture/page/input.js \
	src/reports/picture/page/tables.js \
	src/reports/picture/page/matrix.js \
	src/reports/picture/page/panels.js \
	src/reports/picture/page/main.js
page_style = src/reports/picture/page/style.css

EXTRA_DIST += $(page_scripts) $(page_style) src/reports/picture/page/types.d.ts \
	src/reports/picture/page/tsconfig.json src/reports/picture/page/.eslintrc.json \
	src/reports/picture/page/.clang-format
nodist_libfroomfs_a_SOURCES = page_assets.c
CLEANFILES += page_assets.c

page_assets.c: $(page_scripts) $(page_style)
	$(AM_V_GEN)embed() { \
		echo "const unsigned char $$1[] = {" && shift && \
		(cd $(srcdir) && od -An -v -tu1 "$$@") | sed 's/[0-9][0-9]*/&,/g' && echo '0};'; \
	} && { embed page_script $(page_scripts) && embed page_style $(page_style); } >$@
