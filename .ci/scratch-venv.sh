# Sourced by the trials: makes a clean venv in a temporary folder, and enters that folder.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"
"$root/.venv/bin/python" -m venv venv
site=$(echo "$scratch"/venv/lib/*/site-packages)

# torch is huge, so borrow that of .venv. Outside the new venv, pip cannot remove it.
mkdir borrowed
ln -s "$root"/.venv/lib/*/site-packages/{torch,torchgen,functorch,torch-*.dist-info} borrowed
echo "$scratch/borrowed" >"$site/borrowed.pth"

# A trial starts with nothing compiled, as a new user does.
export NUMBA_CACHE_DIR=$scratch/compiled OMP_NUM_THREADS=1
unset PYTHONPATH
