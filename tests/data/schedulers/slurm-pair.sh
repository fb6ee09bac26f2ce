# Two clusters that share a slurmdbd. Clients with SLURM_CONF=$PWD/slurm.conf belong to `login`, whose
# only partition has no GPU, and reach `gpus` by --clusters.
. "$(dirname "$0")/slurm-common.sh"

mkdir database
mariadbd --no-defaults --user=root --datadir="$PWD/database" --socket="$PWD/database.socket" \
    --bind-address=127.0.0.1 --skip-grant-tables --innodb-flush-log-at-trx-commit=0 \
    --innodb-flush-method=nosync --innodb-log-file-size=8M >database.log 2>&1 &
until_true 'test -S database.socket'
cat >slurmdbd.conf <<CONF
AuthInfo=socket=$PWD/munge.socket
DbdHost=localhost
SlurmUser=root
PidFile=$PWD/slurmdbd.pid
LogFile=$PWD/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
CONF
chmod 600 slurmdbd.conf

# register FOLDER CLUSTER PORT GRES
register() {
    configure "$1" "$2" "$4"
    cat >>"$1/slurm.conf" <<CONF
SlurmctldPort=$3
SlurmdPort=$(($3 + 1))
AccountingStorageType=accounting_storage/slurmdbd
AccountingStoragePass=$PWD/munge.socket
CONF
}
register "$PWD" login 6817 ''
register "$PWD/gpus" gpus 6827 Gres=gpu:h100:1

slurmdbd
until_true 'sacctmgr list cluster'
slurmctld
SLURM_CONF=$PWD/gpus/slurm.conf slurmctld
SLURM_CONF=$PWD/gpus/slurm.conf slurmd
until_true 'sinfo --clusters=gpus --noheader --format=%t | grep -x idle'
serve
