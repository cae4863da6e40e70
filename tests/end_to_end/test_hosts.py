"""One run over TCP between three hosts, each a network namespace with its own name."""

import re
import subprocess

from conftest import require

SUBNET = "192.0.2.0/24"


def test_three_hosts(
    network, panelboot, fusion_protocol, simulated_panel, fusion_run, contents, tmp_path
):
    require("unshare")
    switch = network("switch")

    def ip(inside, words):
        subprocess.run([*inside, "ip", *words.split()], check=True)

    ip(switch, "link add bridge0 up type bridge")
    hosts = {f"192.0.2.{i}": network(f"192.0.2.{i}") for i in (1, 2, 3)}
    for port, (address, inside) in enumerate(hosts.items()):
        ip(switch, f"link add port{port} up master bridge0 type veth peer eth0 netns {inside[-1]}")
        ip(inside, f"address add {address}/24 dev eth0")
        ip(inside, "link set eth0 up")

    # In place of ssh: agent HOST COMMAND...
    agent = tmp_path / "agent"
    agent.write_text(
        '#!/bin/sh\nhost=$1; shift\nexec ip netns exec "$NAMESPACE$host" unshare --uts '
        'sh -c "hostname host${host##*.}; $*"\n'
    )
    agent.chmod(0o755)
    first = hosts["192.0.2.1"]
    settings = {
        "NAMESPACE": first[-1].removesuffix("192.0.2.1"),
        "OMPI_MCA_plm_rsh_agent": str(agent),
        "OMPI_MCA_oob_tcp_if_include": SUBNET,
        "OMPI_MCA_btl_tcp_if_include": SUBNET,
        "OMPI_MCA_btl": "tcp,self",
        "OMPI_MCA_pml": "ob1",
    }
    mpirun = [*first, "mpirun", "--bind-to", "none", "--host", ",".join(hosts), "-np", "3"]

    out = tmp_path / "out"
    study = [fusion_protocol, "--data", simulated_panel, "--out", out]
    panelboot("run", *study, prefix=mpirun, env=settings)
    assert re.search(r"on 3 rank\(s\) of \S+ \S+ \S+\n", (out / "run.log").read_text())
    assert contents(out) == contents(fusion_run)
