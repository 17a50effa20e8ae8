/* Small runs whose critical paths and causes can be worked out by hand. */
#pragma once

#include "../support/support.h"

/* clang-format off */
#define WORK(from, name, to) #from " +" name "; " #to " -;"
#define SEND(time, peer) #time " +MPI_Send; " #time " send " #peer "; " #time " -;"
#define RECV(from, peer, to) #from " +MPI_Recv; " #to " recv " #peer "; " #to " -;"
#define BARRIER(from, to) \
    #from " +MPI_Barrier; " #from " collective_begin; " #to " collective_end barrier; " #to " -;"

/* Rank 0 makes rank 1 wait for 40, and so rank 2 for 40 more; rank 1 adds 20 of its own. */
#define CHAIN \
    "0: 10 +main;" WORK(10, "solve", 60) SEND(60, 1) "61 -\n" \
    "1: 10 +main;" WORK(10, "solve", 20) RECV(20, 0, 60) WORK(60, "pack", 80) SEND(80, 2) "81 -\n" \
    "2: 10 +main;" WORK(10, "solve", 20) RECV(20, 1, 80) WORK(80, "write", 110) "110 -"

/* The worker of rank 0 holds up its master, for which rank 1 waits. */
#define HYBRID \
    "group threads type=comm_locations paradigm=openmp members=0,0.1\n" \
    "group both paradigm=openmp members=0,1; comm team both\n" \
    "region bar paradigm=openmp role=barrier\n" \
    "0: 10 +main;" WORK(10, "setup", 30) "30 fork 2; 30 team_begin team;" WORK(30, "loop", 50) \
        WORK(50, "bar", 90) "90 team_end team; 90 join;" SEND(90, 1) "95 -\n" \
    "0.1: 30 team_begin team;" WORK(30, "loop", 90) WORK(90, "bar", 90) "90 team_end team\n" \
    "1: 10 +main;" WORK(10, "setup", 30) WORK(30, "loop", 50) RECV(50, 0, 90) "100 -"
/* clang-format on */
