# The inputs of the manual's worked example.
EXTRA_DIST += contrib/example/power.csv contrib/example/pytorch.json

noinst_PROGRAMS += contrib/example/job
contrib_example_job_SOURCES = contrib/example/job.c contrib/demo/archive.c contrib/demo/archive.h
contrib_example_job_LDADD = $(DEPS_LIBS) $(OTF2_LIBS)
