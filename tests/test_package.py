import os
import subprocess
import sys
import zipfile

from tests.builders import COMPLEX, ROOT


def test_the_wheel_holds_everything(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site" / "gcnviz" / "views" / "vendor" / "LICENSE").exists()
    script = (
        "import gcnviz, gcnviz.server; from gcnviz.views.catalogue import VIEWS;"
        f"w = gcnviz.explore({str(COMPLEX)!r}, views=list(VIEWS)); gcnviz.lesson('molecules');"
        "print(gcnviz.__file__, w.prediction.model.path, w.state.error)"
    )
    offline = {
        "PYTHONPATH": str(tmp_path / "site"),
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path),
    }
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | offline, text=True
    )
    package = (tmp_path / "site" / "gcnviz").resolve()
    assert output.split() == [
        str(package / "__init__.py"),
        str(package / "models" / "gcnviz-structure.safetensors"),
    ]
