# Sourced by the scripts that start Slurm.
. "$(dirname "$0")/network.sh"
export SLURM_CONF="$PWD/slurm.conf"
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
munged --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \
    --pid-file="$PWD/munged.pid" --log-file="$PWD/munged.log" --seed-file="$PWD/munged.seed" >&2

# configure FOLDER CLUSTER GRES: one with one node.
configure() {
    mkdir -p "$1/state" "$1/spool"
    cat >"$1/slurm.conf" <<CONF
ClusterName=$2
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
SlurmctldLogFile=$1/slurmctld.log
SlurmdLogFile=$1/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost CPUs=4 $3
PartitionName=gpu Nodes=localhost Default=YES MaxTime=120
CONF
    echo 'Name=gpu Type=h100 File=/dev/zero' >"$1/gres.conf"
}
