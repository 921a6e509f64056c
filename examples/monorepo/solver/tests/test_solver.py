from acme.solver import grid


def test_a_last_block_may_be_partial():
    assert grid.blocks_to_launch(257) == 2
