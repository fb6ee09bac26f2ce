# One Slurm node with one GPU. Clients need SLURM_CONF=$PWD/slurm.conf.
. "$(dirname "$0")/slurm-common.sh"
configure "$PWD" test Gres=gpu:h100:1
slurmctld
slurmd
until_true 'sinfo --noheader --format=%t | grep -x idle'
serve
