# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: pyverbs_suite.py DEVICE LEAST_PASSES [FILE...]

Runs the generic tests of rdma-core, unchanged, as Debian ships them with python3-pyverbs. Any
failure fails the run, and so do too few passes: a test skips itself when a verb says EOPNOTSUPP.
"""

import collections
import gc
import gzip
import importlib
import multiprocessing
import random
import sys
import tempfile
import types
import unittest
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SHIPPED = Path("/usr/share/doc/rdma-core/tests")
OTHER_HARDWARE = ("test_mlx5", "test_efa", "test_cuda")


def unpack(directory):
    for path in SHIPPED.glob("*.py*"):
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rb") as file:
            (directory / path.name.removesuffix(".gz")).write_bytes(file.read())
    # The package's own __init__.py would import the tests of every vendor.
    sys.path.insert(0, str(directory))
    sys.modules["tests"] = package = types.ModuleType("tests")
    package.__path__ = [str(directory)]


def run_file(name):
    # Collecting the cycles of a skipped test, pyverbs closes a device and then uses it again.
    gc.disable()
    module = importlib.import_module(f"tests.{name}")
    outcomes = collections.Counter()
    for suite in unittest.defaultTestLoader.loadTestsFromModule(module):
        for test in suite:
            outcome, detail = run_test(test)
            print(outcome, test.id().removeprefix("tests."), detail, flush=True)
            outcomes[outcome] += 1
    return outcomes


def run_test(test):
    random.seed(1)
    result = unittest.TestResult()
    unittest.TestSuite([test]).run(result)
    if problems := result.errors + result.failures:
        return "failed", problems[0][1]
    return ("skipped", result.skipped[0][1]) if result.skipped else ("passed", "")


def main(directory, device, least_passes, *names):
    unpack(directory)
    sys.argv[1:] = ["--dev", device]
    importlib.import_module("args_parser").parser.parse_args()
    importlib.import_module("tests.base")

    outcomes = collections.Counter()
    for name in names or sorted(path.stem for path in directory.glob("test_*.py")):
        if not name.startswith(OTHER_HARDWARE):
            # Some tests depend on being the first in their process.
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
                outcomes += process.submit(run_file, name).result()
    print(dict(outcomes))
    return outcomes["failed"] > 0 or outcomes["passed"] < int(least_passes)


with tempfile.TemporaryDirectory() as scratch:
    sys.exit(main(Path(scratch), *sys.argv[1:]))
