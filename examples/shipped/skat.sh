#!/bin/sh
# Trains the Skat bots that come with tricklab, into runs/skat. After an interruption it goes on where it stopped.
set -eu
here=$(dirname "$0")

train() { tricklab train skat --rule scoring=seeger --workers 1 "$@"; }

train --from net@1 --observation extended --minutes 80 --seed 31 --config "$here/skat.toml" --out runs/skat-1
train --from runs/skat-1 --minutes 110 --seed 33 --config "$here/skat-2.toml" --out runs/skat-2
train --from runs/skat-2 --minutes 85 --seed 35 --config "$here/skat-2.toml" --out runs/skat-3
train --from runs/skat-3 --minutes 120 --seed 37 --config "$here/skat-3.toml" --workers 2 --out runs/skat-4
train --from runs/skat-4 --minutes 82 --seed 39 --config "$here/skat-3.toml" --workers 2 --out runs/skat-5
train --from runs/skat-5 --minutes 58 --seed 41 --config "$here/skat-4.toml" --out runs/skat
tricklab calibrate runs/skat --easy -6.0 --medium 5.5 --deals 4000
