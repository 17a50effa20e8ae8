AC_INIT([froomfs], [0.1.0])
AC_CONFIG_AUX_DIR([.build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PATH_PROG([POD2MAN], [pod2man])
AS_IF([test -z "$POD2MAN"], [AC_MSG_ERROR([pod2man, which comes with Perl, is needed])])

PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.56 liblz4 json-c zlib])
AC_SEARCH_LIBS([csv_init], [csv], [], [AC_MSG_ERROR([libcsv is needed])])
AC_SEARCH_LIBS([llrint], [m])
AC_SEARCH_LIBS([dlopen], [dl])

dnl Debian ships a pkg-config file for OTF2; other sites have only otf2-config.
PKG_CHECK_MODULES([OTF2], [otf2 >= 3.0], [], [
    AC_PATH_PROG([OTF2_CONFIG], [otf2-config])
    AS_IF([test -z "$OTF2_CONFIG"],
          [AC_MSG_ERROR([OTF2 3.0 or later is needed; put its otf2-config on the PATH])])
    OTF2_CFLAGS=$("$OTF2_CONFIG" --cflags)
    OTF2_LIBS="$("$OTF2_CONFIG" --ldflags) $("$OTF2_CONFIG" --libs)"])

AC_ARG_WITH([fuse], [AS_HELP_STRING([--without-fuse], [build only export and cat])])
have_fuse=no
AS_IF([test "$with_fuse" != no], [PKG_CHECK_MODULES([FUSE], [fuse3 >= 3.3], [have_fuse=yes], [:])])
AS_IF([test $have_fuse = yes], [
    dnl From 3.12 on, libfuse stops at ten threads unless it is told otherwise through its new API.
    PKG_CHECK_EXISTS([fuse3 >= 3.12], [fuse_api=312], [fuse_api=32])
    AC_DEFINE_UNQUOTED([FUSE_USE_VERSION], [$fuse_api], [The libfuse API in use.])])
AM_CONDITIONAL([HAVE_FUSE], [test $have_fuse = yes])

AC_ARG_VAR([MPICC], [the MPI compiler wrapper, for froomfs-mpi])
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do not build froomfs-mpi])])
AS_IF([test "$with_mpi" != no], [AC_PATH_PROG([MPICC], [mpicc])], [MPICC=])
AM_CONDITIONAL([HAVE_MPI], [test -n "$MPICC"])

AC_ARG_ENABLE([assertions],
    [AS_HELP_STRING([--enable-assertions], [check every batch of events and every saved state; slow])])
AS_IF([test "$enable_assertions" = yes],
      [AC_DEFINE([ENABLE_ASSERTIONS], [1], [Whether internal contracts are checked.])])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test $have_check = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test $have_fuse = no],
      [AC_MSG_WARN([building without libfuse3: "froomfs export" and "froomfs cat" work, mounting does not])])
