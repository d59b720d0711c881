"""The lit suite. After a build:  /usr/lib/llvm-22/bin/lit -sv test/lit[/folder or file]

Commands run in bash, with pipefail. A test's %t* files are removed before it starts. Files in a
folder named Inputs are not tests. LLVM's tools (opt, FileCheck, not, count, split-file) and
build/bin are on PATH.

A whole-program test, in programs/, is written once for the simulator and the GPU. Whatever needs a
compiler goes on BUILD: lines and writes to %t*, so that scripts/pack-gpu-tests can take the RUN:
lines to a GPU machine that has none. The source text in reports is missing there.

    // BUILD: %build %s -o %t
    // RUN: %run %t 2> %t.summary | FileCheck %s --check-prefix=STDOUT
    // RUN: %csv %t.json --columns kernel,line,global_load_sectors | FileCheck %s
    // CHECK: copy,[[@LINE+2]],4{{$}}

  %build        gpuinst build, for the target; it takes --policy P, --plain and clang's flags
  %run          runs a program under a time limit, with its profile at %t.json
  %csv          gpuinst report --format csv; see --columns and --by in its --help
  %validate     checks a profile against its JSON Schema
  %gpuinst, %gpuinst-nvcc, %plugin, %runtime     the build's outputs
  %clang        clang++ with the toolkit's path, and no other flag but one that quiets its version
  %device-ir    %clang that prints the IR of sm_90 device code;  %host-ir, of host code
  %trace-reader the flags of a program that reads traces
  %opt          opt with the plugin loaded
  %prefix, %root, %cuda, %python                 the build, source and toolkit folders; Python

Features: `simulator` or `gpu`, the target; `managed-memory`.

Parameters (-Dname=value): build=FOLDER; target=simulator|gpu; arch=sm_NN, which otherwise is the
GPU's own; managed-memory=0; stage=build|run.
"""

import os
import sys
from pathlib import Path

here = Path(__file__).resolve().parent
root = here.parents[1]
sys.path.insert(0, str(here))
from harness import StagedTest  # noqa: E402

params = lit_config.params
build = Path(params.get("build", root / "build")).resolve()
target = params.get("target", "simulator")
if target not in ("simulator", "gpu"):
    lit_config.fatal("target is simulator or gpu")
lit_config.load_config(config, str(build / "test/lit.paths.py"))

config.name = "gpuinst"
config.test_format = StagedTest(params.get("stage", "both"))
config.suffixes = [".cu", ".ll", ".td", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "test" / target)

# Tests that time a kernel or profile one need the GPU to themselves, and others make it fault.
if target == "gpu" and params.get("stage") != "build":
    lit_config.parallelism_groups["gpu"] = 1
    config.parallelism_group = "gpu"

config.available_features.add(target)
if params.get("managed-memory") != "0":
    config.available_features.add("managed-memory")

config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_bin, config.environment["PATH"]]
)
if "CUDA_VISIBLE_DEVICES" in os.environ:
    config.environment["CUDA_VISIBLE_DEVICES"] = os.environ["CUDA_VISIBLE_DEVICES"]
if params.get("stage") == "run":
    # The programs were built in another folder, and look for their libraries there.
    config.environment["GPUINST_RUNTIME"] = str(build / "lib/libgpuinst-rt.so")
    config.environment["LD_LIBRARY_PATH"] = os.pathsep.join(
        filter(None, [str(build / "lib"), os.environ.get("LD_LIBRARY_PATH")])
    )

gpuinst = build / "bin/gpuinst"
plugin = build / "lib/libgpuinst.so"
clang = f"{config.llvm_bin}/clang++ --cuda-path={config.cuda_root} -Wno-unknown-cuda-version"
compile_for_target = f"{gpuinst} build " + ("--simulate" if target == "simulator" else "")
if "arch" in params:
    compile_for_target += f" --cuda-gpu-arch={params['arch']}"

config.substitutions += [
    (rf"%{name}(?![\w-])", str(value))
    for name, value in {
        "build": compile_for_target,
        "run": "timeout 120 env GPUINST_OUTPUT=%t.json",
        "csv": f"{gpuinst} report --format csv",
        "validate": f"{sys.executable} -m jsonschema {root}/docs/profile.schema.json --instance",
        "gpuinst": gpuinst,
        "gpuinst-nvcc": build / "bin/gpuinst-nvcc",
        "plugin": plugin,
        "runtime": build / "lib/libgpuinst-rt.so",
        "clang": clang,
        "device-ir": f"{clang} --cuda-gpu-arch=sm_90 --cuda-device-only -S -emit-llvm -o -",
        "host-ir": f"{clang} --cuda-gpu-arch=sm_90 --cuda-host-only -S -emit-llvm -o -",
        "opt": f"opt -load-pass-plugin={plugin}",
        "trace-reader": f"-I{root}/include -L{build}/lib -lgpuinst-trace -lzstd",
        "prefix": build,
        "root": root,
        "cuda": config.cuda_root,
        "python": sys.executable,
    }.items()
]
