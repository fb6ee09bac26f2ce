"""make_wheels.py FOLDER NAME==VERSION...: tiny wheels laid out as NVIDIA's are."""

import sys
import zipfile

folder, *requirements = sys.argv[1:]
for requirement in requirements:
    name, version = requirement.replace("-", "_").split("==")
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(f"{folder}/{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
        wheel.writestr(f"nvidia/cu13/lib/lib{name}.so.13", "")
        if name == "nvidia_cuda_nvcc":
            nvcc = zipfile.ZipInfo("nvidia/cu13/bin/nvcc")
            nvcc.external_attr = 0o100755 << 16
            wheel.writestr(nvcc, "#!/bin/sh\n")
