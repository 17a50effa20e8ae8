/* Everything that a test needs. The library knows froomfs only by its command line and its files,
 * and OTF2 only through libotf2, so it can share no mistake with src/.
 *
 *     #include "../support/support.h"
 *
 *     TEST(drop_keeps_the_calls_below)
 *     {
 *         assert_view("0: 10 +main; 20 +solve; 30 +dot; 40 -dot; 50 -solve; 60 -main",
 * "drop=solve", "0: 10 +main; 30 +dot; 40 -dot; 60 -main");
 *     }
 *
 * tests/Makefile.inc says how to add a program, and test.h how to run a single test. */
#pragma once

#include "froomfs.h"  /* export, cat, mounts */
#include "notation.h" /* traces as text */
#include "process.h"  /* other programs */
#include "random.h"   /* seeded traces and chains */
#include "report.h"   /* the figures and text of reports */
#include "scratch.h"  /* files and folders */
#include "test.h"     /* TEST and assertions on text */
#include "trace.h"    /* traces as arrays */
#include "verify.h"   /* well formed, whole, equal */
