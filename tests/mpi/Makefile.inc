if HAVE_MPI
CHECKS += tests/mpi.test
endif
tests_mpi_test_SOURCES = tests/mpi/export.c
tests_mpi_test_LDADD = $(TEST_LDADD)
