"""Resuming, growing and inspecting a run of the registered fusion study."""

import ctypes.util
import hashlib
import json
import platform
import re
import subprocess

import h5py
import pytest
from conftest import computed, on_rank, require, summary

x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 CPU")


@pytest.fixture
def out(fusion_copy):
    return fusion_copy


@pytest.fixture
def run(run_fusion):
    return run_fusion


def records(directory):
    with h5py.File(directory / "results.h5") as archive:
        return archive["replicates/records"][:]


def emulating(cpu):
    require("qemu-x86_64")
    return ["qemu-x86_64", "-cpu", cpu]


@pytest.mark.parametrize("ranks", [2, 8])
def test_bytes_and_screen_do_not_depend_on_ranks(run, out, contents, tmp_path, ranks):
    shared = run(tmp_path / "shared", ranks=ranks)
    assert contents(tmp_path / "shared") == contents(out)
    assert shared.stdout == run(out).stdout
    assert shared.stderr.count("Cohort:") == 1
    assert computed(out) == 0


def test_a_time_limit_and_a_partial_report(panelboot, run, fusion_run, contents, status, tmp_path):
    stopped = run(tmp_path, "--time-limit", "00:00:00", status=75)
    assert "Stopped by the time limit" in stopped.stderr
    assert status(tmp_path)["stages"]["point"]["complete"] == 1  # so that it never stalls
    assert (status(tmp_path)["planned"], status(tmp_path)["missing"]) == (199, 199)
    assert "no manifest yet" in panelboot("verify", tmp_path).stdout
    assert "Not yet" in panelboot("report", tmp_path).stdout
    assert (tmp_path / "replicates.csv").read_text().count(",missing,") >= 199
    run(tmp_path, "--time-limit", "00:00:00", status=75)
    assert "has gone on since" in panelboot("verify", tmp_path).stdout
    run(tmp_path, ranks=2)
    assert contents(tmp_path) == contents(fusion_run)


def test_growth_keeps_the_registered_draws(run, fusion_run, out, contents, tmp_path):
    grown = run(out, "--replicates", 2999, prefix=["time", "-f", "%M"])
    assert computed(out) == 2800
    peak_memory = int(grown.stderr.split()[-1]) * 1024
    assert peak_memory < (out / "results.h5").stat().st_size  # so the records are not held
    assert records(out)[:199].tobytes() == records(fusion_run).tobytes()
    for part in ("bootstrap", "gates"):
        assert summary(out)[part] == summary(fusion_run)[part]
    run(tmp_path / "fresh", "--replicates", 2999, ranks=2)
    assert contents(out) == contents(tmp_path / "fresh")
    run(out, "--replicates", 10)
    assert contents(out) == contents(tmp_path / "fresh")


def test_a_changed_study_is_refused(run, out, edited_fusion, simulated_panel, contents, tmp_path):
    lines = simulated_panel.read_text().splitlines()
    cells = lines[-1].split(",")
    outcome = lines[0].split(",").index(summary(out)["protocol"]["columns"]["count"])
    cells[outcome] = str(int(cells[outcome]) + 1)
    panel = tmp_path / "changed.csv"
    panel.write_text("\n".join([*lines[:-1], ",".join(cells)]))
    protocol = edited_fusion(lambda protocol: protocol["bootstrap"].update(seed=1))

    before = contents(out), (out / "run.log").read_text()
    assert "a different protocol." in run(out, protocol=protocol, status=2).stderr
    assert "a different panel." in run(out, panel=panel, status=2).stderr
    assert run(out, "--solver", "lbfgsb", ranks=2, status=2).stderr.count("different solver.") == 1
    assert (contents(out), (out / "run.log").read_text()) == before


@x86_64
def test_other_arithmetic_is_refused(run, out, contents):
    other_libm = "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2"
    before = contents(out)
    refusal = run(out, prefix=["env", other_libm], status=2).stderr
    assert "different arithmetic fingerprint" in refusal
    refusal = run(out, ranks=2, prefix=on_rank(1, f"export {other_libm}"), status=2).stderr
    assert re.search("rank 1 on .* different arithmetic fingerprint", refusal)
    assert contents(out) == before


@x86_64
def test_a_cpu_without_avx2_gets_a_message(panelboot):
    refusal = panelboot("--version", prefix=emulating("Nehalem"), status=1)
    assert "this CPU lacks avx2" in refusal.stderr


@x86_64
@pytest.mark.parametrize("cpu", ["Haswell", "EPYC"])
def test_a_cpu_without_avx512_and_with_other_caches_gives_the_same_bits(panelboot, fusion_run, cpu):
    """Both solvers take part, since replay first checks the fingerprint."""
    replayed = panelboot("replay", fusion_run, "--replicate", 5, prefix=emulating(cpu))
    assert "matches the archive" in replayed.stdout


def test_ranks_with_and_without_avx512_share_a_run(run, out, contents, tmp_path):
    run(tmp_path / "mixed", ranks=2, prefix=on_rank(1, "export PANELBOOT_NO_AVX512=1"))
    assert contents(tmp_path / "mixed") == contents(out)


def test_replay_shows_every_fit_and_changes_nothing(panelboot, out, contents):
    before = contents(out)
    shown = panelboot("replay", out, "--replicate", 198).stdout
    assert shown.count("Fold ") == len(summary(out)["protocol"]["assessment_years"])
    assert shown.endswith("It matches the archive, bit for bit.\n")
    assert "0 to 198, not 199" in panelboot("replay", out, "--replicate", 199, status=2).stderr
    refusal = panelboot("replay", out, "--replicate", 0, "--stage", "exact", status=2).stderr
    assert "--stage can be point, replicates" in refusal
    assert contents(out) == before


def test_a_library_run_can_be_reported(panelboot, toy_run, contents, tmp_path):
    (tmp_path / "results.h5").write_bytes((toy_run / "results.h5").read_bytes())
    panelboot("report", tmp_path)
    assert contents(tmp_path) == contents(toy_run)


def test_the_manifest_and_report(panelboot, fusion_run, out, contents):
    manifest = json.loads((out / "manifest.json").read_text())
    assert set(manifest) == set(contents(out)) - {"manifest.json", "run.lock"}
    for name, digest in manifest.items():
        assert hashlib.sha256((out / name).read_bytes()).hexdigest() == digest
    assert panelboot("verify", out).stdout.count("matches the manifest") == len(manifest)
    for path in out.iterdir():
        if path.name != "results.h5":
            path.unlink()
    panelboot("report", out)
    assert contents(out) == contents(fusion_run)


def test_check_foresees_disk_and_memory(panelboot, root, simulated_panel, tmp_path):
    for protocol in (root / "protocols").glob("*.json"):
        study = [protocol, "--data", simulated_panel, "--out", tmp_path / protocol.stem]
        shown = panelboot("check", *study).stdout
        assert not (tmp_path / protocol.stem).exists()
        assert re.search(r"--ntasks=1\n#SBATCH --time=00:0\d:00\n#SBATCH --mem-per-cpu=", shown)
        peak = panelboot("run", *study, prefix=["time", "-f", "%M"]).stderr.split()[-1]
        disk = sum(path.stat().st_size for path in (tmp_path / protocol.stem).iterdir())
        for name, actual in {"disk": disk, "memory": int(peak) * 1024}.items():
            assert 0.5 < float(re.search(name + r" +([\d.]+) MB", shown)[1]) * 1e6 / actual < 2


@pytest.mark.parametrize(
    ("language", "program"), [("python", ["/usr/bin/python3", "-"]), ("r", ["Rscript", "-"])]
)
def test_the_documented_readers(root, fusion_run, language, program):
    require(program[0])
    page = (root / "docs" / "archive.md").read_text()
    example = re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]
    assert example.count("\n") <= 10
    printed = subprocess.check_output(program, input=example, cwd=fusion_run, text=True)
    numbers = [float(number) for number in re.findall(r"-?\d+\.\d+", printed)]
    interval = summary(fusion_run)["bootstrap"]["gain_percent"]["B"]
    assert numbers == pytest.approx(2 * interval, abs=1e-5)


def test_the_documented_checksums(fusion_run):
    """Archives outlive builds, so this may change only with the format."""
    if not (library := ctypes.util.find_library("xxhash")):
        pytest.skip("needs libxxhash")
    signature = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64)
    function = signature(("XXH3_64bits_withSeed", ctypes.CDLL(library)))

    def xxh3(data, seed=0):
        return function(data, len(data), seed)

    with h5py.File(fusion_run / "results.h5") as archive:
        parts = zip(archive["run/identity_parts"], archive["run/identity"], strict=True)
        seed = xxh3(b"".join(b"%s=%s\n" % part for part in parts) + b"replicates")
    for task, row in enumerate(records(fusion_run)):
        assert divmod(xxh3(row[:-2].tobytes(), seed + task), 2**32) == tuple(row[-2:])

    data = (fusion_run / "results.h5").read_bytes()
    title, *lines = data[:4096].rstrip(b"\0").decode().splitlines()
    fields = dict(line.split() for line in lines)
    assert (title, fields["format"], int(fields["bytes"])) == ("panelboot archive", "2", len(data))
    assert xxh3(data[4096 : int(fields["sealed"])]) == int(fields["checksum"], 16)


def test_h5dump_reads_every_dataset(fusion_run):
    subprocess.run(["h5dump", "-b", "-o", "/dev/null", fusion_run / "results.h5"], check=True)


def test_help_and_usage(panelboot, tmp_path):
    assert re.fullmatch(r"panelboot \d+\.\d+\.\d+\n", panelboot("--version").stdout)
    commands = re.findall(r"^  ([a-z][a-z-]+)  ", panelboot("--help").stdout, re.MULTILINE)
    assert len(commands) == 12
    for command in commands:
        assert f"panelboot {command} " in panelboot(command, "--help").stdout.split("Example")[1]
        assert "required" in panelboot(command, status=2).stderr
    assert panelboot("run", ranks=3, status=2).stderr.count("required") == 1
    assert "required" in panelboot("predict", env={"SLURM_PROCID": "3"}, status=2).stderr
    assert "1h is not HH:MM:SS" in panelboot("run", "--time-limit", "1h", status=2).stderr
    assert "has no results.h5" in panelboot("status", tmp_path, status=2).stderr


def test_check_gives_up_on_a_long_task(panelboot, slow_study, tmp_path):
    shown = panelboot("check", *slow_study(tmp_path / "out", 600), timeout=60).stdout
    assert "the run takes more than this" in shown
    assert float(re.search(r"time +([\d.]+) s", shown)[1]) > 20
