# Ends the process groups in $REAP_GROUPS (negative numbers) and every process whose mark starts with $REAP_MARK.
# With $REAP_LOGS set it is the watchdog: it first reads newer lists of groups until the harness is gone.
: "${REAP_MARK:?}"
trap '' HUP INT TERM

marked() {
    if [ -d /proc/self ]; then
        grep -lszF "BELAY_JOB=$REAP_MARK" /proc/[0-9]*/environ | cut -d/ -f3
    else
        ps -axwwE -o pid= -o command= | awk 'index($0, "BELAY_JOB=" ENVIRON["REAP_MARK"]) { print $1 }'
    fi
}

# Succeeds if anything was there to take the signal.
signal() {
    none=1
    for target in $REAP_GROUPS $(marked); do
        kill -s "$1" -- "$target" && none=0
    done
    return $none
}

# Repeats a signal until nothing takes it, for as long as the pauses last.
repeat() {
    name=$1
    shift
    for pause; do
        signal "$name" || return 0
        sleep "$pause"
    done
    return 1
}

if [ -n "$REAP_LOGS" ]; then
    while read -r groups; do REAP_GROUPS=$groups; done
fi

# Half a second lets programs remove their lock files and stop their containers.
if signal TERM; then
    repeat 0 0.01 0.04 0.15 0.3 || repeat KILL 0.01 0.04 0.15
fi

if [ -n "$REAP_LOGS" ]; then
    rm -rf -- "$REAP_LOGS"*
fi
