libfroomfs_a_SOURCES += \
	src/comm/build.h \
	src/comm/critical_path.c \
	src/comm/critical_path.h \
	src/comm/delays.c \
	src/comm/delays.h \
	src/comm/dependency.c \
	src/comm/dependency.h \
	src/comm/devices.c \
	src/comm/iterations.c \
	src/comm/iterations.h \
	src/comm/link.c \
	src/comm/merge.h \
	src/comm/model.c \
	src/comm/model.h \
	src/comm/pair.c \
	src/comm/queues.c \
	src/comm/queues.h \
	src/comm/record.c \
	src/comm/replay.c \
	src/comm/replay.h \
	src/comm/volumes.c \
	src/comm/volumes.h \
	src/comm/wait_states.c \
	src/comm/wait_states.h \
	src/comm/waits.c \
	src/comm/waits.h
