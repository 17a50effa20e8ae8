libfroomfs_a_SOURCES += \
	src/codec/call_model.c \
	src/codec/call_model.h \
	src/codec/call_names.c \
	src/codec/call_names.h \
	src/codec/call_stream.c \
	src/codec/call_stream.h \
	src/codec/coder.h \
	src/codec/decode.c \
	src/codec/decode.h \
	src/codec/encode.c \
	src/codec/encode.h \
	src/codec/frames.c \
	src/codec/frames.h \
	src/codec/idmap.h \
	src/codec/library.h \
	src/codec/library_callbacks.c \
	src/codec/library_read.c \
	src/codec/library_records.c \
	src/codec/library_write.c \
	src/codec/locals.c \
	src/codec/locals.h \
	src/codec/mixer.c \
	src/codec/mixer.h \
	src/codec/shuffle.c \
	src/codec/shuffle.h \
	src/codec/wire.h
