libfroomfs_a_SOURCES += \
	src/outputs/text/chrome.c \
	src/outputs/text/csv.c \
	src/outputs/text/digits.h \
	src/outputs/text/fields.c \
	src/outputs/text/fields.h \
	src/outputs/text/kineto.c \
	src/outputs/text/messages.c \
	src/outputs/text/messages.h \
	src/outputs/text/put.c \
	src/outputs/text/put.h \
	src/outputs/text/tau.c \
	src/outputs/text/text.c \
	src/outputs/text/thread_ids.c \
	src/outputs/text/thread_ids.h \
	src/outputs/text/trace_events.c \
	src/outputs/text/trace_events.h \
	src/outputs/text/traversal.c \
	src/outputs/text/traversal.h
