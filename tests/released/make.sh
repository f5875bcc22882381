#!/bin/sh
# How release 0.1.0 wrote the files here. Run it from this folder, and with that release alone.
set -eux
scratch=$(mktemp -d)
mkdir -p models results

for format in csv edf mdf; do
    drowsebench generate scenarios/moment.toml --set name=$format --split test --format $format --out drives
done

# A recording as another recorder might log it: the wheel alone, at 4 Hz.
drowsebench generate scenarios/logged.toml --set duration=8min --out "$scratch"
awk -F, 'NR == 1 { print "time_s,wheel" } NR % 15 == 2 { printf "%g,%.2f\n", $1, $2 }' \
    "$scratch/logged-000/vehicle.csv" > recording.csv
recording="recording.csv --column steering=wheel:deg --kss scenarios/ratings.csv"

for method in pca-cfnn pca-bpnn pca-svm pca-knn; do
    drowsebench train $method scenarios/lesson.toml --drivers 3 --out models/$method.json
done
drowsebench train steering-five scenarios/lesson.toml --personal --driver 2 --scoring warm_up=230s --out models/personal.json
drowsebench train steering-five $recording --personal --span :190s --scoring warm_up=100s --out models/recording.json

drowsebench generate scenarios/short.toml --drivers 3 --out "$scratch/people"
drowsebench calibrate "$scratch/people" --out population.toml
drowsebench calibrate "$scratch/people/short-000" --scenario "$scratch/participant.toml"
cp "$scratch/participant.toml" .

# Keeps results.json alone, without the folders of this machine in its tracebacks.
keep() {
    name=$1
    shift
    drowsebench "$@" --out "$scratch/$name" || [ $? -ne 2 ]
    sed -E 's#File \\"/[^"]*/#File \\"#g' "$scratch/$name/results.json" > "results/$name.json"
}
swing="--detector detectors.py:Swing"
keep direct run scenarios/suite.toml $swing --param limit_deg=1.5
keep compared run scenarios/suite.toml $swing --param limit_deg=3 --baseline results/direct.json
keep broken run scenarios/short.toml --set duration=11min drives/csv-000 --drivers 1 --detector detectors.py:Raises
keep faults run scenarios/short.toml --drivers 1 --faults scenarios/faults.toml $swing
keep hardware run scenarios/short.toml --drivers 1 --unit units/reference.toml --against physio
keep recording run $recording --span 10s:7min --faults scenarios/faults.toml --scoring warm_up=1min $swing
keep folders run drives $swing --param window_s=1 --param step_s=0.5
keep score score --kss scenarios/ratings.csv --alarms scenarios/alarms.csv --scoring warm_up=30s

python observe.py > expected.json
