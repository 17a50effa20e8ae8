AC_INIT([froomfs], [0.2.0])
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

dnl MISSING(WHAT, DEBIAN, RHEL, ELSEWHERE)
m4_define([MISSING], [AC_MSG_ERROR([$1 is needed.
Debian's package is $2, and RHEL's $3. Without root: $4.
contrib/quickstart lists all that is missing, and finds what Spack or conda has put on the paths.])])

dnl NEED_HEADER(WHAT, HEADER, CONDITION, DEBIAN, RHEL, ELSEWHERE)
m4_define([NEED_HEADER], [
    AC_MSG_CHECKING([for $1])
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <$2>
#if !($3)
#error too old
#endif]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); MISSING([$1], [$4], [$5], [$6])])])

dnl NEED_MODULE(MODULE, DEBIAN, RHEL, SPACK)
m4_define([NEED_MODULE], [
    PKG_CHECK_EXISTS([$1], [modules="$modules $1"], [MISSING([$1], [$2], [$3], [spack install $4])])])

NEED_HEADER([GCC 7 or later, or Clang,], [stdatomic.h], [__GNUC__ >= 7 || __clang__], [gcc], [gcc],
            [load a module that has one, and name it as CC])

PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
      [MISSING([pkg-config], [pkg-config], [pkgconf-pkg-config], [spack install pkgconf])])
modules=
NEED_MODULE([glib-2.0 >= 2.56], [libglib2.0-dev], [glib2-devel], [glib])
NEED_MODULE([json-c >= 0.13], [libjson-c-dev], [json-c-devel], [json-c])
NEED_MODULE([liblz4 >= 1.7], [liblz4-dev], [lz4-devel], [lz4])
NEED_MODULE([zlib], [zlib1g-dev], [zlib-devel], [zlib])
PKG_CHECK_MODULES([DEPS], [$modules])
NEED_HEADER([libcsv 3], [csv.h], [CSV_MAJOR >= 3], [libcsv-dev], [libcsv-devel (EPEL)],
            [spack install libcsv, with the recipe in contrib/spack])
AC_SEARCH_LIBS([csv_init], [csv], [], [AC_MSG_ERROR([libcsv does not link; name its folder in LDFLAGS])])
LIBS="$LIBS -lm"
AC_SEARCH_LIBS([dlopen], [dl])

dnl Debian ships a pkg-config file for OTF2; other sites have only otf2-config, which may be 2.3's.
PKG_CHECK_MODULES([OTF2], [otf2 >= 3.0], [], [
    AC_PATH_PROG([OTF2_CONFIG], [otf2-config])
    AS_IF([test -n "$OTF2_CONFIG"], [
        OTF2_CFLAGS=$("$OTF2_CONFIG" --cflags)
        OTF2_LIBS="$("$OTF2_CONFIG" --ldflags) $("$OTF2_CONFIG" --libs)"])])
user_cppflags=$CPPFLAGS
CPPFLAGS="$OTF2_CFLAGS $CPPFLAGS"
NEED_HEADER([OTF2 3.0 or later], [otf2/otf2.h], [OTF2_VERSION_MAJOR >= 3],
            [libopen-trace-format2-dev], [(otf2-devel in EPEL 8 and 9) is too old],
            [load a module of Score-P 8 or later, or spack install otf2; otf2-config must be on the PATH])
CPPFLAGS=$user_cppflags
AS_IF([test -z "$OTF2_LIBS"], [AC_MSG_ERROR([put the otf2-config of OTF2 3.0 or later on the PATH])])

AC_ARG_WITH([fuse], [AS_HELP_STRING([--without-fuse], [build only export and cat])])
have_fuse=no
AS_IF([test "$with_fuse" != no], [PKG_CHECK_MODULES([FUSE], [fuse3 >= 3.3], [have_fuse=yes], [:])])
AS_IF([test "$with_fuse:$have_fuse" = yes:no],
      [MISSING([libfuse 3.3 or later], [libfuse3-dev], [fuse3-devel], [spack install libfuse~utils])])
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

PKG_CHECK_MODULES([CHECK], [check >= 0.11], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test $have_check = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test $have_fuse = no],
      [AC_MSG_WARN([building without libfuse 3.3 or later: "froomfs export" and "froomfs cat" work, mounting does not])])
