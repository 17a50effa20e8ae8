#!/bin/bash
# Writes one view of a large trace from many nodes:
#
#     sbatch contrib/export.slurm SOURCE [INPUT...] CHAIN DEST
#
# The source and DEST must be on a file system that all nodes share.
#SBATCH --job-name=froomfs
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=16
#SBATCH --time=00:30:00
set -eu

cpus=${SLURM_CPUS_PER_TASK:-1}
exec srun --cpus-per-task="$cpus" --kill-on-bad-exit=1 froomfs-mpi export --threads="$cpus" "$@"
