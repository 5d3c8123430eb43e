import os
from pathlib import Path

import pytest

from programs import REPOSITORY, Hotseam, Spark


def missing(what: str) -> None:
    (pytest.fail if "CI" in os.environ else pytest.skip)(f"needs {what}")


def variable(name: str) -> str:
    if not os.environ.get(name):
        missing(f"the variable {name}, which scripts/test sets")
    return os.environ[name]


@pytest.fixture(scope="session")
def corpus() -> Path:
    folder = REPOSITORY.parent / "shared/data"
    if not folder.is_dir():
        missing(f"the corpus at {folder}")
    return folder


@pytest.fixture(scope="session")
def hotseam() -> Hotseam:
    return Hotseam(Path(variable("HOTSEAM")).absolute())


@pytest.fixture(scope="session")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Spark:
    home = Path(variable("HOTSEAM_TEST_ENGINES"), "pyspark-4.3.0/pyspark")
    return Spark(home, variable("JAVA_HOME"), tmp_path_factory.mktemp("libraries"))
