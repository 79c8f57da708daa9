# Ends the process groups in $REAP_GROUPS (negative numbers) and every process whose mark starts with $REAP_MARK.
# With $REAP_LOGS set it is the watchdog: it first reads newer lists of groups until the harness is gone.
: "${REAP_MARK:?}"
trap '' HUP INT TERM

# Each one's id and group.
marked() {
    if [ -d /proc/self ]; then
        grep -lszF "BELAY_JOB=$REAP_MARK" /proc/[0-9]*/environ | cut -d/ -f3 | while read -r id; do
            read -r status <"/proc/$id/stat" && set -- ${status##*) } && echo "$id $3"
        done
    else
        ps -axwwE -o pid= -o pgid= -o command= | awk 'index($0, "BELAY_JOB=" ENVIRON["REAP_MARK"]) { print $1, $2 }'
    fi
}

# Those that a signal to the groups does not reach. Many programs take a second one as an order to skip their clean-up.
strays() {
    marked | while read -r id group; do
        case " $REAP_GROUPS " in *" -$group "*) ;; *) echo "$id" ;; esac
    done
}

# Succeeds if anything was there to take the signal.
signal() {
    none=1
    for target in $REAP_GROUPS $(strays); do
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
