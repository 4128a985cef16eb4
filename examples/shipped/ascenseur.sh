#!/bin/sh
# Trains the Ascenseur bots that come with tricklab, into runs/ascenseur. After an interruption it goes on where it stopped.
set -eu
here=$(dirname "$0")

train() { tricklab train ascenseur --workers 1 "$@"; }

train --from net@1 --observation extended --minutes 45 --seed 32 --config "$here/ascenseur.toml" --out runs/ascenseur-1
train --from runs/ascenseur-1 --minutes 95 --seed 34 --config "$here/ascenseur-2.toml" --out runs/ascenseur-2
train --from runs/ascenseur-2 --minutes 58 --seed 36 --config "$here/ascenseur-3.toml" --out runs/ascenseur
tricklab calibrate runs/ascenseur --easy -0.85 --medium 0.8 --cards 10 --deals 3000 --worlds 192
