libfroomfs_a_SOURCES += \
	src/sources/chrome/attributes.c \
	src/sources/chrome/chrome.c \
	src/sources/chrome/chrome.h \
	src/sources/chrome/collect.c \
	src/sources/chrome/devices.c \
	src/sources/chrome/elements.c \
	src/sources/chrome/elements.h \
	src/sources/chrome/format.h \
	src/sources/chrome/lanes.c \
	src/sources/chrome/links.c \
	src/sources/chrome/locations.c \
	src/sources/chrome/records.c \
	src/sources/chrome/records.h \
	src/sources/chrome/rounds.c
