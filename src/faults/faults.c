#include "faults/faults.h"

const FaultInfo fault_infos[FAULT_COUNT] = {
    [FAULT_DAMAGED_FILE] = {"locations with a damaged file", "repair", NULL},
    [FAULT_STRAY_TIME] = {"locations with a far-off timestamp", "repair", NULL},
    [FAULT_DANGLING] = {"undefined references in definitions", "repair", NULL},
    [FAULT_UNDEFINED] = {"undefined references in events", "repair", NULL},
    [FAULT_LEFT_OUT] = {"records and attributes left out", "repair", NULL},
    [FAULT_UNKNOWN_KIND] = {"records of unknown kind, skipped", "-", NULL},
    [FAULT_STRAY_LEAVE] = {"Leave records without an Enter", "repair", "dropped"},
    [FAULT_MISSED_LEAVE] = {"calls not left before their caller", "repair", "left with the caller"},
    [FAULT_OPEN_CALL] = {"calls never left", "repair", "left with the last event"},
    [FAULT_MIGRATED_CALL] = {"calls that resume on another thread", "repair",
                             "left, and entered there"},
    [FAULT_OPEN_SCOPE] = {"forks, locks and the like never ended", "repair",
                          "ended with the last event"},
    [FAULT_STRAY_CLOSE] = {"joins, unlocks and the like never begun", "repair", "dropped"},
    [FAULT_LONE_SEND] = {"sends without a receive", "repair", "dropped"},
    [FAULT_LONE_RECEIVE] = {"receives without a send", "repair", "dropped"},
    [FAULT_NO_PEER] = {"messages whose peer is undefined", "repair", "dropped"},
    [FAULT_LONE_REQUEST] = {"unpaired requests", "repair", "dropped"},
    [FAULT_HALF_RECORDED] = {"transfers that lack a start or completion", "repair",
                             "given the missing record"},
    [FAULT_PARTIAL_COLLECTIVE] = {"parts of partial collectives", "repair", "dropped"},
    [FAULT_UNRECORDED_RECEIVE] = {"sends, where no receive was recorded", "-", "kept"},
    [FAULT_UNRECORDED_COMPLETION] = {"receive requests with no recorded end", "-", "kept"},
    [FAULT_EARLY_RECEIVE] = {"messages received before they are sent", "sync, align", NULL},
    [FAULT_EARLY_COLLECTIVE] = {"collectives that end before all begin", "sync, align", NULL},
};

void faults_add(FaultCounts *counts, Fault fault, uint64_t count, Ref location, uint64_t time)
{
    FaultCount *known = &counts->of[fault];
    if (count && (!known->count || time < known->time ||
                  (time == known->time && location < known->location))) {
        known->time = time;
        known->location = location;
    }
    known->count += count;
}

void faults_join(FaultCounts *counts, const FaultCounts *part)
{
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        faults_add(counts, fault, part->of[fault].count, part->of[fault].location,
                   part->of[fault].time);
}

void faults_add_call(FaultCounts *counts, const CallTransition *move, Ref location)
{
    if (move->cause == CALL_STRAY)
        faults_add(counts, FAULT_STRAY_LEAVE, 1, location, move->time);
    else if (move->cause == CALL_UNCLOSED)
        faults_add(counts, move->event ? FAULT_MISSED_LEAVE : FAULT_OPEN_CALL, 1, location,
                   move->time);
}
