from tellapart.photos import stamps
from tellapart.records.samples import Sample


def test_each_part_of_a_file_has_its_own_key(tmp_path, monkeypatch):
    monkeypatch.setattr(stamps, "_SETTLED_AFTER_S", 0)
    file = tmp_path / "photos.npz"
    file.touch()
    parts = [(row, crop) for row in (None, 0, 1) for crop in (None, (0, 0, 8, 8), (0, 0, 9, 9))]
    keys = {stamps.unchanged_key(Sample(locator="", file=file, row=row, crop=crop)) for row, crop in parts}
    assert len(keys - {None}) == len(parts)
