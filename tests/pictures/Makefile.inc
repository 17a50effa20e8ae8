CHECKS += tests/pictures.test
tests_pictures_test_SOURCES = \
	tests/pictures/browser.c \
	tests/pictures/browser.h \
	tests/pictures/page.c \
	tests/pictures/pictures.c
tests_pictures_test_LDADD = $(TEST_LDADD)
EXTRA_tests_pictures_test_DEPENDENCIES = contrib/demo/generate$(EXEEXT)
