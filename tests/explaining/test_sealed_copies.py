from shapes import located

import tellapart
from tellapart.workflows.behind import SEALED_WARNING


def test_explain_knows_a_resized_copy_of_a_sealed_photo(trained, photos, new_photos, tmp_path):
    for side in ("test", "train"):
        smaller = tellapart.read_photo(photos / located(trained[0], side)[0]).resize((84, 72))
        smaller.save(tmp_path / f"{side}.jpg", quality=90)
    result = tellapart.explain(trained[0], [tmp_path, new_photos / "circle/0.png"])
    assert [one.prediction.path for one in result.photos] == [
        str(tmp_path / "train.jpg"),
        str(new_photos / "circle/0.png"),
    ]
    assert SEALED_WARNING in tellapart.crops(trained[0], tmp_path / "test.jpg").notes
    assert SEALED_WARNING in tellapart.explain(trained[0], tellapart.read_photo(tmp_path / "test.jpg")).notes
