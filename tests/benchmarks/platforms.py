"""Building for every platform in one command."""

from building import Peer, functions_of
from measuring import build_time, forget, medians
from provisions import PLATFORMS_FOLDER


def platforms(bench):
    ours = bench.project("everywhere").make_catalogue("nvrtc", "cublas")
    ours.env["ORCHESTRATE_TOOLKITS_DIR"] = str(PLATFORMS_FOLDER)
    cython = Peer("Cython", bench.scratch / "one-platform", functions_of(ours, "cublas"), ours.env)
    everything = ["--platform", "all", "--cuda", "all"]
    times = medians(bench.runs, {"ours": lambda _: build_time(forget(ours), *everything), "Cython": cython.cold})
    peers = {"Cython, cublas on one": times["Cython"]}
    bench.report("cold nvrtc and cublas, four platforms and two majors", times["ours"], "s", peers)
