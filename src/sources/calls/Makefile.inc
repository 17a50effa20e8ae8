libfroomfs_a_SOURCES += \
	src/codec/call_model.c \
	src/codec/call_model.h \
	src/codec/call_names.c \
	src/codec/call_names.h \
	src/codec/call_stream.c \
	src/codec/call_stream.h \
	src/codec/coder.h \
	src/codec/mixer.c \
	src/codec/mixer.h \
	src/sources/calls/calls.c \
	src/sources/calls/calls.h
