import hashlib

import tellapart


def test_a_model_knows_the_hash_of_its_file(trained):
    model = tellapart.load(trained[0])
    assert model.sha256 == hashlib.sha256(model.path.read_bytes()).hexdigest()
