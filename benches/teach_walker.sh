#!/usr/bin/env bash
# Makes the built-in library of the model `learned` from the default model's walking.
# The seed differs from those that `compare_models.py` measures with.
set -euo pipefail
cd "$(dirname "$0")/.."
throng=${THRONG_BIN:-throng}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for scene in benches/scenes/*.toml scenarios/circle.toml; do
    "$throng" run "$scene" --seed 100 --set profile=adults --trajectories sqlite --out "$scratch/$(basename "$scene" .toml)"
done
"$throng" learn "$scratch"/*/trajectories.sqlite --samples 3000 --out src/models/learned/walker.csv
