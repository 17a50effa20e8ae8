libfroomfs_a_SOURCES += \
	src/steps/analyse/distinct.c \
	src/steps/analyse/family.c \
	src/steps/analyse/ledger.c \
	src/steps/analyse/ledger.h \
	src/steps/analyse/queues.c \
	src/survey/exchange.c \
	src/survey/exchange.h \
	src/survey/likeness.c \
	src/survey/likeness.h \
	src/survey/stay.c \
	src/survey/stay.h
