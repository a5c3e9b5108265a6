# What each release's make.sh shares. It takes that script's arguments: BAKEOFF PYTHON
set -euo pipefail
bakeoff=$(realpath "$1") python=$2 out=$(realpath "$(dirname "$0")")
cd "$(mktemp -d)"
: >"$out/digests.txt"

# Runs NAME.toml, and stores its database.
store_finished() {
    "$bakeoff" run "$1.toml" --python "$python"
    store "$1"
}

# Runs one repetition of NAME.toml. A coordinator with no worker then takes up the whole campaign.
store_unfinished() {
    sed 's/^repetitions = .*/repetitions = 1/' "$1.toml" >first.toml
    "$bakeoff" run first.toml --db "$1.db"
    mkfifo log
    "$bakeoff" coordinator "$1.toml" --listen 127.0.0.1:0 2>log &
    { grep -q 'listening on' && kill -INT $! && cat; } <log
    wait $! || true
    rm log
    store "$1"
}

# Copies NAME.db beside the script, and records its digest, as it is and once it is finished.
store() {
    # The workers' table names the machine.
    "$python" -c "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript('''
        UPDATE workers SET name = 'worker-' || rowid, host = 'host';
        UPDATE outcomes SET worker = 'worker-1' WHERE worker IS NOT NULL; VACUUM''')" "$1.db"
    cp "$1.db" "$out"
    local stored
    stored=$(digest "$1.db")
    "$bakeoff" run "$1.db"
    echo "$1 $stored $(digest "$1.db")" >>"$out/digests.txt"
}

digest() { "$bakeoff" status "$1" | sed -n 's/^digest *//p'; }
