include contrib/plugins/Makefile.inc
