#!/bin/sh
# Trains the Skat bots that come with tricklab, into runs/skat. After an interruption it goes on where it stopped.
set -eu
here=$(dirname "$0")

run() { tricklab "$@" --rule scoring=seeger --workers 1; }

run train skat --from net@2 --deals 2000000 --seed 51 --config "$here/skat.toml" --out runs/skat-1
run exploit skat runs/skat-1 --minutes 3 --deals 6000 --seed 53 --out runs/skat-response
run train skat --from runs/skat-1 --deals 8570000 --seed 55 --config "$here/skat-2.toml" --out runs/skat-2
run train skat --from runs/skat-2 --deals 1290000 --seed 56 --config "$here/skat-3.toml" --out runs/skat-3
run train skat --from runs/skat-3 --deals 6000000 --seed 57 --config "$here/skat-4.toml" --out runs/skat-4
run train skat --from runs/skat-4 --deals 7500000 --seed 59 --config "$here/skat-5.toml" --out runs/skat-5
run train skat --from runs/skat-5 --deals 5000000 --seed 60 --config "$here/skat-6.toml" --out runs/skat-6
run train skat --from runs/skat-6 --deals 8000000 --seed 64 --config "$here/skat-7.toml" --out runs/skat-7
run train skat --from runs/skat-7 --deals 4400000 --seed 66 --config "$here/skat-8.toml" --out runs/skat-8
run train skat --from runs/skat-8 --deals 16000000 --seed 68 --config "$here/skat-8.toml" --out runs/skat
tricklab calibrate runs/skat --easy -6.0 --medium 5.5 --deals 4000
