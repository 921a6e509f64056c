"""`diff` between real toolkits, and over a project's history."""

from harness import changes_in, script
from provisions import toolkit


def test_what_changed_from_12_9_to_13_0(project, tmp_path):
    project.make_catalogue("driver", "runtime", "nvrtc")
    project.env["CXX"] = str(script(tmp_path / "never-compiles", 'case "$*" in *" -c "*) exit 1;; esac; exec c++ "$@"'))
    changes = changes_in(project.json("diff", "--cuda", 12, "--cuda", 13))

    def values(name, change):
        return changes[name, change]["before"], changes[name, change]["after"]

    def named(kind, change, library=None):
        return {
            each["name"]
            for each in changes.values()
            if (each["kind"], each["change"]) == (kind, change) and library in (None, each["library"])
        }

    counts = {"MemAdvise": (4, 4), "MemPrefetchAsync": (4, 5), "MemcpyBatchAsync": (9, 8), "Memcpy3DBatchAsync": (5, 4)}
    counts |= {"GraphAddNode": (5, 6), "GraphGetEdges": (4, 5), "StreamGetCaptureInfo": (6, 7)}
    counts |= dict.fromkeys(
        ["GraphAddDependencies", "GraphRemoveDependencies", "StreamUpdateCaptureDependencies"], (4, 5)
    )
    counts |= dict.fromkeys(["GraphNodeGetDependencies", "GraphNodeGetDependentNodes"], (3, 4))
    counts = {prefix + name: each for name, each in counts.items() for prefix in ("cu", "cuda")} | {
        "cuCtxCreate": (3, 4)
    }
    assert {name: tuple(text.count(",") + 1 for text in values(name, "signature")) for name in counts} == counts
    assert all(changes[name, "signature"]["breaks"] == ["python", "cimport"] for name in counts)

    assert values("cuCtxCreate", "symbol") == ("cuCtxCreate_v2", "cuCtxCreate_v4")
    assert values("cudaGetDeviceProperties", "symbol") == ("cudaGetDeviceProperties_v2", "cudaGetDeviceProperties")
    for name in ("cuDeviceGetUuid", "cuEventElapsedTime"):
        assert (values(name, "symbol"), (name, "signature") in changes) == ((name, name + "_v2"), False)
    removed = named("function", "removed")
    assert {"nvrtcGetNVVM", "nvrtcGetNVVMSize", "cudaSetDoubleForDevice", "cudaSetDoubleForHost"} <= removed
    assert {"cudaLaunchCooperativeKernelMultiDevice", "cudaMemAdvise_v2", "cuCtxCreate_v3"} <= removed
    assert sum(name.startswith("cudaThread") for name in removed) == 6
    assert [len(named("function", "added", library)) for library in ("driver", "runtime")] == [11, 13]
    assert {"cuMemGetMemPool", "cudaMemDiscardBatchAsync", "cudaLogsCurrent"} <= named("function", "added")

    sizes = {name: tuple(map(int, values(name, "size"))) for name in named("struct", "size") if "__" not in name}
    assert sizes == {
        "cudaDeviceProp": (1032, 1008),
        "cudaPointerAttributes": (24, 88),
        "cudaResourceDesc": (64, 144),
        "cudaResourceViewDesc": (48, 112),
        "CUdevSmResource": (4, 12),
        "cudaExternalMemoryHandleDesc": (40, 104),
        "cudaExternalMemoryBufferDesc": (24, 88),
        "cudaExternalMemoryMipmappedArrayDesc": (64, 128),
        "cudaExternalSemaphoreHandleDesc": (32, 96),
    }
    lost, gained = (
        {name for name in named("field", how) if name.startswith("cudaDeviceProp.")} for how in ("removed", "added")
    )
    assert (len(lost), len(gained), "cudaDeviceProp.clockRate" in lost) == (8, 7, True)
    assert values("cudaDeviceProp.multiProcessorCount", "offset") == ("388", "384")
    assert ("cudaDeviceProp.major", "offset") not in changes
    moved = {name.partition(".")[2] for name in named("enumerator", "value")}
    assert moved == {"CU_DEVICE_ATTRIBUTE_MAX", "cudaDevAttrMax", "CU_JIT_NUM_OPTIONS"}
    assert "CUjit_target.CU_TARGET_COMPUTE_101" in named("enumerator", "removed")

    text = project.run("diff").stdout
    assert "  ~ struct cudaDeviceProp: size 1032 -> 1008  [breaks cimport]\n" in text
    assert text.splitlines()[-1].startswith("CUDA 12.9 -> 13.0: ")


def test_two_toolkits_of_one_major(monorepo):
    # 12.2 is outside the project's pin, which is just when one wants to compare.
    result = monorepo.json("-C", "core", "diff", "--toolkit", toolkit("12.2"), "--toolkit", toolkit("12.9"))
    assert [result["comparisons"][0][side]["toolkit_version"] for side in ("before", "after")] == ["12.2", "12.9"]
    assert changes_in(result)["cudaMemcpyBatchAsync", "added"]["breaks"] == []
    monorepo.run("-C", "core", "diff", "--save", "api.json", "--cuda", 12)
    monorepo.env |= {"CUDA_PATH": str(toolkit("12.2")), "CUDA_HOME": monorepo.env.pop("ORCHESTRATE_CUDA12_HOME")}
    assert changes_in(monorepo.json("-C", "core", "diff", "--against", "api.json")) == {}
    assert "compares two things" in monorepo.fails("-C", "core", "diff", "--cuda", 12, status=2)


def test_a_saved_description_guards_a_history(monorepo):
    monorepo.run("-C", "core", "diff", "--save", "api.json")
    monorepo.commit()
    monorepo.edit("core/include/tally.h", "/** How", "int tallyNew(void);\n/** How")
    assert "  + function tallyNew\n" in monorepo.run("-C", "core", "diff", "--against", "api.json").stdout
    monorepo.edit("core/include/tally.h", "int items;", "long items;")
    assert (
        "size 8 -> 16  [breaks cimport]" in monorepo.run("-C", "core", "diff", "--against", "api.json", status=1).stdout
    )

    monorepo.run("-C", "core", "diff", "--save", "api.json", "--cuda", 12)
    monorepo.run("-C", "core", "diff", "--against", "api.json", "--cuda", 12)
    monorepo.run("-C", "core", "diff", "--against", "api.json", "--cuda", 13, status=1)
    monorepo.edit("core/pyproject.toml", "[13, ", "[")
    assert "- library tally" in monorepo.run("-C", "core", "diff", "--against", "api.json", status=1).stdout
