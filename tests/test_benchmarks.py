import importlib
import pkgutil
import re

import pytest

import benchmarks

MODULES = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
MODULES.remove("benchmarks.__main__")


@pytest.mark.full
@pytest.mark.parametrize("name", MODULES)
def test_a_benchmark_imports_and_so_do_the_programs_that_it_sends_to_an_instance(name):
    module = importlib.import_module(name)
    texts = [value for value in vars(module).values() if isinstance(value, str)]
    for line in re.findall(r"^from [\w.]+ import .+$", "\n".join(texts), re.MULTILINE):
        exec(line, {})
