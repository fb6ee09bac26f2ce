# One Grid Engine node with one GPU, from Debian's packages. Clients need SGE_ROOT=$PWD.
. "$(dirname "$0")/network.sh"
export SGE_ROOT="$PWD" SGE_CELL=default
share=/usr/share/gridengine
mkdir -p default/common spooldb qmaster execd
ln -s /var/lib/gridengine/bin /var/lib/gridengine/lib /var/lib/gridengine/util /var/lib/gridengine/utilbin .
echo localhost >default/common/act_qmaster
sed -e "s|/var/spool/gridengine|$PWD|" -e 's/^admin_user.*/admin_user none/' \
    $share/default-bootstrap >default/common/bootstrap
sed -E -e "s|/var/spool/gridengine|$PWD|" -e 's/^(min_[ug]id).*/\1 0/' \
    -e 's/^((qlogin|rlogin|rsh)_(command|daemon)).*/\1 builtin/' $share/default-configuration >configuration
tools=/usr/lib/gridengine
{
    $tools/spoolinit berkeleydb libspoolb "$PWD/spooldb" init
    $tools/spooldefaults configuration configuration
    $tools/spooldefaults complexes $share/util/resources/centry
    $tools/spooldefaults usersets $share/util/resources/usersets
    $tools/spooldefaults managers root
    $tools/sge_qmaster
    until_true 'qconf -sh'
    qconf -as localhost
    { qconf -sc; echo 'gpus gpus INT <= YES YES 0 0'; } >complexes
    qconf -Mc complexes
    qconf -ssconf | sed -E 's/^(flush_(submit|finish)_sec).*/\1 1/; s/^(schedd_job_info).*/\1 true/' >scheduler
    qconf -Msconf scheduler
    $tools/sge_execd
    qconf -sq | sed -E -e 's/^(qname).*/\1 gpu/; s/^(hostlist).*/\1 localhost/; s/^(slots).*/\1 4/' \
        -e "s|^(tmpdir).*|\1 $PWD|" \
        -e 's/^(load_thresholds|pe_list).*/\1 NONE/; s/^(complex_values).*/\1 gpus=1/' >queue
    qconf -Aq queue
} >setup.log 2>&1 || { cat setup.log >&2; exit 1; }
until_true 'qstat -f | grep gpu@ | grep -v NA'
serve
