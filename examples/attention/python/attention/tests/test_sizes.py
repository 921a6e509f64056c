"""These need no GPU, and do not ship."""

import attention


def test_wide_heads_come_with_their_feature():
    assert attention.flash.supports(64)
    assert attention.flash.supports(128) == ("wide" in attention.FEATURES)


def test_a_last_tile_counts_whole():
    assert attention.blocks_for(65, heads=3) == 6
