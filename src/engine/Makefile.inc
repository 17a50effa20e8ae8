libfroomfs_a_SOURCES += \
	src/engine/budget.c \
	src/engine/budget.h \
	src/engine/cache.c \
	src/engine/cache.h \
	src/engine/catalog.c \
	src/engine/catalog.h \
	src/engine/chain.c \
	src/engine/chain.h \
	src/engine/folder.c \
	src/engine/folder.h \
	src/engine/inputs.c \
	src/engine/inputs.h \
	src/engine/prefetch.c \
	src/engine/prefetch.h \
	src/engine/producer.c \
	src/engine/producer.h \
	src/engine/reading.c \
	src/engine/reading.h \
	src/engine/step.c \
	src/engine/step.h \
	src/engine/stream.c \
	src/engine/stream.h \
	src/engine/views.c \
	src/engine/views.h
