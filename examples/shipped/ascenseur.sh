#!/bin/sh
# Trains the Ascenseur bots that come with tricklab, into runs/ascenseur. After an interruption it goes on where it stopped.
set -eu
here=$(dirname "$0")

run() { tricklab "$@" --workers 1; }

run train ascenseur --from net@2 --deals 2500000 --seed 52 --config "$here/ascenseur.toml" --out runs/ascenseur-1
run exploit ascenseur runs/ascenseur-1 --minutes 2.5 --deals 10000 --seed 53 --out runs/ascenseur-response
run train ascenseur --from runs/ascenseur-1 --deals 4150000 --seed 54 --config "$here/ascenseur-2.toml" --out runs/ascenseur-2
run train ascenseur --from runs/ascenseur-2 --deals 18000000 --seed 58 --config "$here/ascenseur-3.toml" --out runs/ascenseur-3
run train ascenseur --from runs/ascenseur-3 --deals 4800000 --seed 61 --config "$here/ascenseur-4.toml" --out runs/ascenseur-4
run train ascenseur --from runs/ascenseur-4 --deals 5000000 --seed 63 --config "$here/ascenseur-5.toml" --out runs/ascenseur-5
run train ascenseur --from runs/ascenseur-5 --deals 1500000 --seed 65 --config "$here/ascenseur-6.toml" --out runs/ascenseur
tricklab calibrate runs/ascenseur --easy -0.85 --medium 0.8 --cards 10 --deals 3000 --worlds 192
