# One Slurm node with one GPU. Clients need SLURM_CONF=$PWD/slurm.conf.
. "$(dirname "$0")/network.sh"
export SLURM_CONF="$PWD/slurm.conf"
mkdir state spool
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost CPUs=4 Gres=gpu:h100:1
PartitionName=gpu Nodes=localhost Default=YES MaxTime=120
CONF
echo 'Name=gpu Type=h100 File=/dev/zero' >gres.conf
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
munged --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \
    --pid-file="$PWD/munged.pid" --log-file="$PWD/munged.log" --seed-file="$PWD/munged.seed" >&2
slurmctld
slurmd
until_true 'sinfo --noheader --format=%t | grep -x idle'
serve
