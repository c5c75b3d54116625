import pytest
from shapes import command


@pytest.mark.parametrize(("name", "options", "lines"), [("predict", [], 2), ("search", ["--window", 96], 1)])
def test_a_job_that_reads_nothing_writes_its_table_and_fails(trained, photos, tmp_path, name, options, lines):
    broken, table = tmp_path / "broken.jpg", tmp_path / "table.csv"
    broken.write_bytes(b"not a photo")
    result = command(name, trained[0], broken, "--csv", table, *options)
    assert result.returncode == 1
    assert "No photo could be read" in result.stderr
    assert len(table.read_text("utf-8-sig").splitlines()) == lines
    assert command(name, trained[0], broken, photos / "circle/0.png", *options).returncode == 0
