# Only world.c sees MPI. It is compiled, and the program is linked, by MPI's own wrapper.
EXTRA_DIST += src/mpi/world.c contrib/export.slurm

if HAVE_MPI
bin_PROGRAMS += froomfs-mpi
froomfs_mpi_SOURCES = src/mpi/main.c src/mpi/world.h
froomfs_mpi_LDADD = src/mpi/world.$(OBJEXT) $(LDADD)
froomfs_mpi_LINK = $(MPICC) $(AM_CFLAGS) $(CFLAGS) $(AM_LDFLAGS) $(LDFLAGS) -o $@
CLEANFILES += src/mpi/world.$(OBJEXT)

src/mpi/world.$(OBJEXT): src/mpi/world.c src/mpi/main.$(OBJEXT)
	$(AM_V_CC)$(MPICC) $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) \
		-c -o $@ $(srcdir)/src/mpi/world.c
endif

MPI_INCLUDES = $$($(MPICC) -show 2>/dev/null | tr ' ' '\n' | sed -n 's/^-I/-isystem/p')
